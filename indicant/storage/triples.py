"""Facts as people keep them: TSV, CSV, `|`-separated text, xlsx or N-Triples, gzipped or not."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from indicant.errors import InputError, Place, raise_all
from indicant.storage import workbook
from indicant.storage.cells import fold_name
from indicant.storage.delimited import split_rows
from indicant.storage.files import decode, unzipped

Triple = tuple[str, str, str]
_Rows = Iterator[tuple[list[str], int]]

_HEADINGS = (
    {"subject", "subj", "s", "head", "h", "source", "from", "entity", "entity1", "entity 1", "head entity"},
    {
        "relation",
        "rel",
        "r",
        "predicate",
        "pred",
        "p",
        "property",
        "attribute",
        "relationship",
        "edge",
        "type",
        "label",
    },
    {"object", "obj", "o", "tail", "t", "target", "to", "value", "entity2", "entity 2", "tail entity"},
)
_VAGUE = {"source", "from", "to", "type", "label", "value"}  # these give way to a plainer heading
_OPENING_ROWS = 50
_MAX_FAULTS = 20
_IRI, _BLANK = r"<([^<>\s]+)>", r"(_:\S*[^\s.])"
_LITERAL = r'"((?:[^"\\]|\\.)*)"(?:@[a-zA-Z0-9-]+|\^\^<[^<>\s]+>)?'
_STATEMENT = re.compile(rf"\s*(?:{_IRI}|{_BLANK})\s*{_IRI}\s*(?:{_IRI}|{_BLANK}|{_LITERAL})\s*\.\s*(?:#.*)?")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5}|0010[0-9a-fA-F]{4})|(.))")
_CONTROLS = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"').fullmatch


def parse_triples(data: bytes, file: str, header: bool | None = None) -> list[Triple]:
    """The facts in a file's content. A header is known by its usual words, unless `header` says if there is one."""
    data = unzipped(data, file)
    if workbook.is_workbook(data):
        sheets = [rows for _, rows in workbook.worksheets(data, file, None) if any(map(any, rows))]
        if len(sheets) > 1:
            raise InputError("this workbook has several worksheets; save the one with the facts alone", Place(file))
        triples = _from_rows(((row, n) for rows in sheets for n, row in enumerate(rows, 1)), file, header)
    else:
        text = decode(data, file)[0]
        lines = text.split("\n")
        opening = list(islice((line for line in lines if _has_content(line)), _OPENING_ROWS))
        if file.lower().removesuffix(".gz").endswith(".nt") or any(map(_STATEMENT.fullmatch, opening)):
            triples = _from_statements(lines, file)
        else:
            delimiter = max("\t|;,", key=lambda d: _agreement(opening, d))
            rows = split_rows(text, delimiter, file) if delimiter in ";," else _split_plainly(lines, delimiter)
            triples = _from_rows(rows, file, header)
    if not triples:
        raise InputError("there are no facts here; a fact is a subject, a relation and an object", Place(file))
    return triples


def _has_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _agreement(lines: list[str], delimiter: str) -> tuple[int, int]:
    widths = [len(row) for line in lines for row in csv.reader([line[:10_000]], delimiter=delimiter)]
    return sum(width >= 3 for width in widths), sum(width > 1 for width in widths)


def _split_plainly(lines: Iterable[str], delimiter: str) -> _Rows:
    """Tabs and bars seldom come with quoting, and a name such as `"Crocodile" Dundee` must keep its quotes."""
    cell = re.compile(rf' *("(?:[^"]|"")*"(?= *(?:[{delimiter}]|$))|[^{delimiter}]*) *[{delimiter}]')
    for number, line in enumerate(lines, 1):
        if '"' in line:
            yield [c[1:-1].replace('""', '"') if _QUOTED(c) else c for c in cell.findall(line + delimiter)], number
        else:
            yield line.split(delimiter), number


def _named_columns(row: list[str]) -> list[int]:
    """Where a header has the subject, the relation and the object; nothing if the row is no header."""
    folded = [fold_name(cell).lstrip("#?: ") for cell in row]
    ranked = [
        sorted((i for i, name in enumerate(folded) if name in words), key=lambda i: folded[i] in _VAGUE)
        for words in _HEADINGS
    ]
    return [columns[0] for columns in ranked] if all(ranked) else []


def _from_rows(rows: _Rows, file: str, header: bool | None) -> list[Triple]:
    opening = list(islice(rows, _OPENING_ROWS))
    widths = [sum(bool(cell.strip()) for cell in row) for row, _ in opening]
    # Above the first full row, a lone cell is a title; above a header, anything is.
    full = next((i for i, width in enumerate(widths) if width >= 3 and not opening[i][0][0].startswith("# ")), None)
    columns = _named_columns(opening[full][0]) if full is not None and header is not False else []
    if full is not None and (columns or header):
        start = full + 1
    else:
        start = next((i for i, width in enumerate(widths) if width > 1), 0)
    margin = min(
        (next(i for i, c in enumerate(row) if c.strip()) for row, _ in opening[start:] if "".join(row).strip()),
        default=0,
    )
    subject, relation, thing = columns or range(margin, margin + 3)
    needed = max(subject, relation, thing) + 1
    triples: list[Triple] = []
    faults: list[InputError] = []
    for row, number in chain(opening[start:], rows):
        if len(row) == needed or (len(row) > needed and (columns or not "".join(row[needed:]).strip())):
            triple = row[subject].strip(), row[relation].strip(), row[thing].strip()
            if all(triple) and not row[0].startswith("# "):
                triples.append(triple)
                continue
        filled = [cell.strip() for cell in row if cell.strip()]
        if filled and not (filled[0].startswith("#") and (len(filled) == 1 or row[0].startswith("# "))):
            cause = f"a fact is a subject, a relation and an object, but this row fills {len(filled)} of its cells"
            hint = "; a header with those three words picks them from a wider table" * (len(filled) > 3 and not columns)
            faults.append(InputError(cause + hint, Place(file, number, 0, " | ".join(row))))
            if len(faults) == _MAX_FAULTS:
                break
    raise_all(faults)
    return triples


def _unescaped(match: re.Match[str]) -> str:
    return _CONTROLS.get(match[3], match[3]) if match[3] else chr(int(match[1] or match[2], 16))


def _from_statements(lines: list[str], file: str) -> list[Triple]:
    """N-Triples. A literal is its text, without language or type; the empty one is named `""`."""
    triples: list[Triple] = []
    for number, line in enumerate(lines, 1):
        if found := _STATEMENT.fullmatch(line):
            subject, relation, thing = (_ESCAPE.sub(_unescaped, term) for term in found.groups() if term is not None)
            triples.append((subject, relation, thing if thing.strip() else f'"{thing}"'))
        elif _has_content(line):
            raise InputError("expected N-Triples: <subject> <relation> <object> .", Place(file, number, 0, line))
    return triples
