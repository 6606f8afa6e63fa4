"""`.bench`: a combinational circuit in the ISCAS format. Read-only."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import PurePath

from indicant.dialects.netlist import Gate, Netlist
from indicant.dialects.options import Options
from indicant.errors import InputError, Place
from indicant.forms.form import MARK, VOID, Form, call, conjunction, opposite, parity
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Comment
from indicant.storage.files import decode

_PORT = re.compile(r"\s*(input|output)\s*\(\s*([^\s(),]+)\s*\)\s*", re.IGNORECASE)
_GATE = re.compile(r"\s*([^\s=]+)\s*=\s*(\w+)\s*(?:\((.*)\))?\s*")
_ANY = -1
_GATES: dict[str, tuple[int, Callable[[list[Form]], Form]]] = {
    "AND": (_ANY, conjunction),
    "NAND": (_ANY, lambda inputs: opposite(conjunction(inputs))),
    "OR": (_ANY, call),
    "NOR": (_ANY, lambda inputs: opposite(call(inputs))),
    "XOR": (_ANY, parity),
    "XNOR": (_ANY, lambda inputs: opposite(parity(inputs))),
    "NOT": (1, lambda inputs: opposite(inputs[0])),
    "BUF": (1, call),
    "BUFF": (1, call),
    "VDD": (0, lambda inputs: MARK),
    "GND": (0, lambda inputs: VOID),
}


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    netlist = Netlist()
    text, encoding = decode(data, origin.file, options.encoding)
    for number, line in enumerate(text.split("\n"), 1):
        code, mark, comment = line.partition("#")
        place = Place(origin.file, number, 1, line)
        if mark:
            netlist.items.append(Comment(mark + comment))
        if port := _PORT.fullmatch(code):
            netlist.declare(port[1].lower(), port[2], place)
        elif gate := _GATE.fullmatch(code):
            kind, inputs = gate[2].upper(), (gate[3] or "").replace(",", " ").split()
            if kind not in _GATES:
                cause = "the circuit must be combinational" if kind == "DFF" else f"the gates are {', '.join(_GATES)}"
                raise InputError(f"{gate[2]} is not supported: {cause}", place.at(line, gate.start(2)))
            count, function = _GATES[kind]
            if not inputs if count == _ANY else len(inputs) != count:
                raise InputError(f"{kind} cannot take {len(inputs)} inputs", place.at(line, gate.start(2)))
            netlist.items.append(Gate(gate[1], inputs, function, place))
        elif code.strip():
            raise InputError("expected INPUT(name), OUTPUT(name) or 'name = GATE(inputs)'", place)
    return netlist.rule_set(origin._replace(model=PurePath(origin.file).stem, encoding=encoding))
