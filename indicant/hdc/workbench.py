"""Named hypervectors, and the expressions that define them. The REPL's `:vec` works here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from indicant import grammars
from indicant.dialects import parsing
from indicant.errors import NOWHERE, InputError, Place
from indicant.forms.form import Form
from indicant.forms.names import unquote
from indicant.hdc.items import ItemMemory, Match
from indicant.hdc.space import Hypervector, Space
from indicant.hdc.structures import FormCodec, Scale
from indicant.names import typed_number

_MAX_DEPTH = 100
_FUNCTIONS = {
    "permute": ("permute(VECTOR) or permute(VECTOR, STEPS)", (0, 1)),
    "inverse": ("inverse(VECTOR)", (0,)),
    "level": ("level(NAME, VALUE) from 0 to 1, or level(NAME, VALUE, LOW, HIGH)", (1, 3)),
    "corrupt": ("corrupt(VECTOR, SHARE)", (1,)),
}


@cache
def _parser() -> Any:
    return grammars.load("vectors", None)


class Value(NamedTuple):
    vector: Hypervector
    name: str | None
    """If the expression was just a name."""


@dataclass(frozen=True)
class Workbench:
    """Immutable. A name that has no definition stands for its own random vector."""

    space: Space = field(default_factory=Space)
    definitions: tuple[tuple[str, str], ...] = ()
    """Every name and expression so far, from which all is made again in another space."""
    vectors: Mapping[str, Hypervector] = field(default_factory=dict)
    symbols: tuple[str, ...] = ()
    leaves: tuple[Form, ...] = ()
    scales: tuple[Scale, ...] = ()

    def operands(self, text: str, place: Place = NOWHERE) -> tuple[list[Value], Workbench]:
        """The values of some expressions, and a workbench that knows the names in them."""
        try:
            trees = _parser().parse(text).children
        except grammars.syntax_error() as error:
            offset = grammars.error_offset(error, text)
            raise InputError("expected vectors, as in color*red + shape*round", place.at(text, offset)) from None
        reader = _Reader(self, text, place)
        values = [Value(reader.vector(tree, 0), _name(tree)) for tree in trees]
        return values, reader.bench

    def defining(self, name: str, text: str, place: Place = NOWHERE) -> Workbench:
        values, bench = self.operands(text, place)
        if name in self.symbols and name not in self.vectors:
            raise InputError(f"earlier vectors use '{name}' as a plain symbol; give this one another name", place)
        if len(values) > 1:
            raise InputError("put * or + between vectors; a name with spaces goes in backticks", place)
        vectors = {**self.vectors, name: values[0].vector}
        return replace(bench, definitions=(*self.definitions, (name, text)), vectors=vectors)

    def in_space(self, space: Space) -> Workbench:
        bench = Workbench(space)
        for name, text in self.definitions:
            bench = bench.defining(name, text)
        return bench

    @cached_property
    def items(self) -> ItemMemory:
        """All that has a name."""
        items = ItemMemory(self.space, (name for name in self.symbols if name not in self.vectors))
        items.add(self.vectors)
        return items

    def interpretations(self, vector: Hypervector) -> list[Match]:
        """The graded values and the form that a vector holds, if any."""
        found = []
        for scale in self.scales:
            if (value := scale.decode(vector)) is not None:
                found.append(Match(f"{scale.name} {float(f'{value:.4g}'):g}", vector.similarity(scale.encode(value))))
        codec = FormCodec(self.space, self.leaves)
        if codec.max_nodes >= 0 and (form := codec.decode(vector)) is not None:
            found.append(Match(f"{{{form}}}", vector.similarity(codec.encode(form))))
        return found

    def holding(self, filler: Hypervector) -> list[Value]:
        """The defined vectors in which this one is bound to something that has a name."""
        return [Value(vector, name) for name, vector in self.vectors.items() if self.items.clean_up(vector / filler)]

    def analogy(self, example: Hypervector, source: Hypervector, target: Hypervector) -> Hypervector:
        """What is to `target` as `example` is to `source`. The role is cleaned up on the way, if it has a name."""
        role = source / example
        return target / (self.items[match.name] if (match := self.items.clean_up(role)) else role)


def _name(tree: Any) -> str | None:
    if tree.data != "name":
        return None
    return unquote(str(tree.children[0]))


class _Reader:
    def __init__(self, bench: Workbench, text: str, place: Place) -> None:
        self.bench, self.space, self.text, self.place = bench, bench.space, text, place

    def _note(self, kind: str, *things: object) -> None:
        known = getattr(self.bench, kind)
        # A workbench that stays the same object keeps its packed items.
        if fresh := [thing for thing in dict.fromkeys(things) if thing not in known]:
            changes: dict[str, Any] = {kind: (*known, *fresh)}
            self.bench = replace(self.bench, **changes)

    def vector(self, tree: Any, depth: int) -> Hypervector:
        if depth > _MAX_DEPTH:
            raise InputError(f"an expression may nest {_MAX_DEPTH} deep", self.place)
        if name := _name(tree):
            if name in self.bench.vectors:
                return self.bench.vectors[name]
            self._note("symbols", name)
            return self.space[name]
        tokens = [child for child in tree.children if isinstance(child, str)]
        try:
            if tree.data == "form":
                start = self.place.at(self.text, tree.children[0].start_pos + 1)
                form = parsing.read(tokens[0][1:-1], "lof", start).form
                self._note("leaves", *form.leaves)
                return FormCodec(self.space).encode(form)
            if tree.data == "function":
                return self._function(tokens[0][:-1], tree.children[1], list(map(typed_number, tokens[1:])), depth)
            parts = [self.vector(child, depth + 1) for child in tree.children if not isinstance(child, str)]
            if tree.data == "shift":
                return parts[0] >> _whole(typed_number(tokens[1])) * (1 if tokens[0] == ">>" else -1)
        except InputError as error:
            if error.place != NOWHERE or not tokens:
                raise
            raise InputError(error.cause, self.place.at(self.text, tokens[0].start_pos)) from None  # type: ignore[attr-defined]
        if tree.data in ("bundle", "sequence"):
            return self.space.bundle(parts) if tree.data == "bundle" else self.space.sequence(parts)
        return ~parts[0] if tree.data == "inverse" else parts[0] * (parts[1] if tree.data == "bind" else ~parts[1])

    def _function(self, function: str, operand: Any, numbers: list[float], depth: int) -> Hypervector:
        usage, counts = _FUNCTIONS[function]
        if len(numbers) not in counts or (function == "level" and not _name(operand)):
            raise InputError(f"expected {usage}")
        if function == "level":
            self._note("scales", scale := Scale(self.space, str(_name(operand)), *numbers[1:]))
            return scale.encode(numbers[0])
        vector = self.vector(operand, depth + 1)
        if function == "corrupt":
            return vector.corrupted(numbers[0])
        return ~vector if function == "inverse" else vector >> _whole(numbers[0] if numbers else 1)


def _whole(steps: float) -> int:
    if not steps.is_integer():
        raise InputError(f"a permutation takes whole steps, not {steps:g}")
    return int(steps)
