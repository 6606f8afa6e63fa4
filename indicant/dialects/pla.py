"""`.pla`: a Berkeley two-level truth table, with don't-cares. Read-only."""

from __future__ import annotations

import re
from pathlib import PurePath

from indicant.dialects.blif import cube
from indicant.dialects.options import Options
from indicant.errors import InputError, Place
from indicant.forms.form import MARK, Form, atom, call, cross
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Comment, Rule
from indicant.storage.files import decode

MAX_COLUMNS = 100_000
_SYNONYMS = str.maketrans("243", "-1~", " \t|")
_Row = tuple[str, str, Place]


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    settings: dict[str, tuple[list[str], Place]] = {}
    comments: list[Comment] = []
    rows: list[_Row] = []
    cells, width, start, command = "", 0, Place(origin.file, 1, 1), ""
    text, encoding = decode(data, origin.file, options.encoding)
    for number, line in enumerate(text.split("\n"), 1):
        code, mark, comment = line.partition("#")
        place, words = Place(origin.file, number, 1, line), code.split()
        if mark:
            comments.append(Comment(mark + comment))
        if not words:
            continue
        if words[0].startswith("."):
            command = words[0].lower()
            if cells or command in (".e", ".end"):
                break
            if command not in (".i", ".o", ".p", ".ilb", ".ob", ".type", ".model"):
                raise InputError(f"{words[0]} is not supported", place)
            if command in settings or (rows and command in (".i", ".o")):
                raise InputError(f"{words[0]} is given twice; a file holds one table", place)
            settings[command] = words[1:], place
        elif command in (".ilb", ".ob") and len(settings[command][0]) < _count(settings, command[:2], place):
            settings[command][0].extend(words)  # labels wrap too
        elif not settings and re.search(r"[^-~0-4\s|]", code):
            comments.append(Comment("# " + code))  # a title
        else:
            inputs = _count(settings, ".i", place)
            width = inputs + _count(settings, ".o", place)
            if stray := re.search(r"[^-~0-4 \t|]", code):
                raise InputError(f"'{stray[0]}' is not 0, 1, - or ~", place.at(line, stray.start()))
            more = code.translate(_SYNONYMS)
            if cells and len(cells) + len(more) > width:
                break
            cells, start = cells + more, start if cells else place
            if len(cells) > width:
                break
            if len(cells) == width:
                if "~" in cells[:inputs]:
                    raise InputError("an input must be 0, 1 or -", start)
                rows.append((cells[:inputs], cells[inputs:], start))
                cells = ""
    if cells:
        raise InputError(f"this row has the wrong width: {len(cells)} columns, where .i and .o make {width}", start)
    promised, place = settings.get(".p", ([], start))
    if command not in (".e", ".end") and promised and promised[0].isdecimal() and int(promised[0][:12]) > len(rows):
        raise InputError(
            f"the file ends after {len(rows)} of its {promised[0]} rows, without .e; is it cut short?", place
        )
    names, outputs = _labels(settings, ".ilb", "x", start), _labels(settings, ".ob", "y", start)
    if len({*names, *outputs}) < len(names) + len(outputs):
        labels = names + outputs
        twice = next(name for i, name in enumerate(labels) if name in labels[:i])
        raise InputError(f"duplicate name: {twice}", (settings.get(".ob") or settings[".ilb"])[1])
    rules = _rules(rows, names, outputs, _type(settings), options.ignore_dont_cares)
    origin = origin._replace(inputs=tuple(names), outputs=tuple(outputs), model=PurePath(origin.file).stem)
    return RuleSet.of([*comments, *rules], origin._replace(encoding=encoding))


def _count(settings: dict[str, tuple[list[str], Place]], command: str, needed_at: Place) -> int:
    if command not in settings:
        raise InputError(
            f"{command} must give the number of {'inputs' if command == '.i' else 'outputs'} first", needed_at
        )
    words, place = settings[command]
    if len(words) != 1 or not re.fullmatch(r"[0-9]{1,9}", words[0]) or int(words[0]) > MAX_COLUMNS:
        raise InputError(f"{command} takes one whole number, up to {MAX_COLUMNS:,}", place)
    return int(words[0])


def _labels(settings: dict[str, tuple[list[str], Place]], command: str, stem: str, needed_at: Place) -> list[str]:
    count = _count(settings, command[:2], needed_at)
    labels, place = settings.get(command) or ([f"{stem}{i}" for i in range(count)], needed_at)
    if len(labels) != count:
        raise InputError(f"{command} has {len(labels)} labels, but {command[:2]} says {count}", place)
    return labels


def _type(settings: dict[str, tuple[list[str], Place]]) -> str:
    words, place = settings.get(".type", (["fd"], Place()))
    if (kind := " ".join(words).lower()) not in ("f", "fd", "fr", "fdr"):
        raise InputError(".type must be f, fd, fr or fdr", place)
    return kind


def _rules(rows: list[_Row], names: list[str], outputs: list[str], kind: str, ignore_dont_cares: bool) -> list[Rule]:
    inputs = [atom(name) for name in names]
    cubes = [cube(pattern, inputs) for pattern, _, _ in rows]
    if "r" in kind:
        _refuse_conflicts(rows, outputs)
    rules = []
    for column, name in enumerate(outputs):
        sets: dict[str, list[Form]] = {value: [] for value in "10-~"}
        for form, (_, values, _) in zip(cubes, rows, strict=True):
            sets[values[column]].append(form)
        on, care = call(sets["1"]), MARK
        if "r" in kind and not ignore_dont_cares:
            care = call([on, *sets["0"]])
        if "d" in kind and sets["-"] and not ignore_dont_cares:
            # As in espresso(5), a minterm that is also in the on-set is a don't-care all the same.
            specified = cross(call(sets["-"]))
            care = specified if care is MARK else care & specified
        place = next((place for _, values, place in rows if values[column] == "1"), Place())
        rules.append(Rule(head=atom(name), form=on, care=care, place=place))
    return rules


def _refuse_conflicts(rows: list[_Row], outputs: list[str]) -> None:
    def having(part: int, column: int, values: str) -> int:
        return sum(1 << i for i, row in enumerate(rows) if str(row[part])[column] in values)

    allow = [{bit: having(0, column, bit + "-") for bit in "01"} for column in range(len(rows[0][0]) if rows else 0)]
    off = [having(1, column, "0") for column in range(len(outputs))]
    for pattern, values, place in rows:
        overlapping = -1
        for allowed, bit in zip(allow, pattern, strict=True):
            overlapping &= allowed.get(bit, -1)
        for name, value, zeros in zip(outputs, values, off, strict=True):
            if value == "1" and overlapping & zeros:
                other = rows[(overlapping & zeros).bit_length() - 1][2].line
                raise InputError(f"this row makes {name} 1 where line {other} makes it 0", place)
