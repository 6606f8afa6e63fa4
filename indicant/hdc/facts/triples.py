"""Facts as people keep them: TSV, CSV, `|`-separated text, xlsx, Parquet, JSON Lines or N-Triples, gzipped or not."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from typing import NamedTuple

from indicant.errors import InputError, Place, raise_all
from indicant.hdc.facts.doubts import doubt_about
from indicant.storage.files import decode, unzipped
from indicant.storage.streams import Content
from indicant.tables import workbook
from indicant.tables.cells import fold_name
from indicant.tables.delimited import find_delimiter, is_fence, split_rows
from indicant.tables.headers import SEARCHED_ROWS, find_header
from indicant.tables.reading import open_typed
from indicant.tables.table import Table

Triple = tuple[str, str, str]
_Rows = Iterator[tuple[list[str], int]]

# Of two headings for one part, the earlier wins.
_HEADINGS = [
    "subject subj head s h entity1 node1 src source from entity",
    "relation predicate rel pred relationship property attribute r p edge label type",
    "object obj tail o t entity2 node2 dst dest destination target to value",
]
_HEADING = re.compile(r"(.*?)(?:(?<=\w) (id|name|label|type|uri|iri|entity|node))?", re.DOTALL)
_MAX_FAULTS = 20
_NO_FACTS = "there are no facts here; a fact is a subject, a relation and an object"
_IRI, _BLANK = r"<([^<>\s]+)>", r"(_:\S*[^\s.])"
_LITERAL = r'"((?:[^"\\]|\\.)*)"(?:@[a-zA-Z0-9-]+|\^\^<[^<>\s]+>)?'
_STATEMENT = re.compile(rf"\s*(?:{_IRI}|{_BLANK})\s*{_IRI}\s*(?:{_IRI}|{_BLANK}|{_LITERAL})\s*\.\s*(?:#.*)?")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\U(?P<code>000[0-9a-fA-F]{5}|0010[0-9a-fA-F]{4})|\\(?P<character>.)")
_CONTROLS = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"').fullmatch


def read_triples(content: Content, header: bool | None = None, encoding: str | None = None) -> list[Triple]:
    """The facts in a file of any format."""
    if typed := open_typed(content, encoding):
        return table_triples(typed.whole())
    return parse_triples(content.whole(), content.file, header, encoding)


def table_triples(table: Table) -> list[Triple]:
    """The facts in the columns that are named for their parts; or else in the only three, in their order."""
    names = [column.name for column in table.columns]
    named = named_columns(names)
    if not named and len(names) != 3:
        cause = f"expected the columns subject, relation and object, but there are {', '.join(names[:20]) or 'none'}"
        raise InputError(cause, Place(table.file))
    parts = []
    for index in named or range(3):
        column = table.columns[index]
        texts = [text.strip() for text in column.texts]
        cells = [texts[code] for code in column.codes.tolist()]
        if not all(cells):
            raise column.fault(cells.index(""), "a fact is a subject, a relation and an object, but this cell is empty")
        parts.append(cells)
    triples: list[Triple] = list(zip(*parts, strict=True))
    if not triples:
        raise InputError(_NO_FACTS, Place(table.file))
    if not named and (doubt := doubt_about(triples)):
        raise InputError(
            f"{doubt}. If these are facts, call the columns subject, relation and object", Place(table.file)
        )
    return triples


def parse_triples(data: bytes, file: str, header: bool | None = None, encoding: str | None = None) -> list[Triple]:
    """The facts in a text or a workbook. A header is known by its usual words, unless `header` says if there is one.

    Without either, rows that may be something else than facts are refused.
    """
    data = unzipped(data, file)
    if workbook.is_workbook(data):
        sheets = [sheet for sheet in workbook.read_worksheets(data, file) if any(map(any, sheet.rows))]
        if len(sheets) > 1:
            raise InputError("this workbook has several worksheets; save the one with the facts alone", Place(file))
        sheet = sheets[0] if sheets else workbook.Worksheet("")
        triples = _from_rows(((row, n) for n, row in enumerate(sheet.rows, 1)), file, header, sheet)
    else:
        text = decode(data, file, encoding)[0]
        lines = text.split("\n")
        opening = list(islice((line for line in lines if _has_content(line)), SEARCHED_ROWS))
        if file.lower().removesuffix(".gz").endswith(".nt") or any(map(_STATEMENT.fullmatch, opening)):
            triples = _from_statements(lines, file)
        else:
            delimiter = _delimiter(opening, file)
            rows = split_rows(text, delimiter, file) if delimiter in ";," else _split_plainly(lines, delimiter)
            triples = _from_rows(rows, file, header)
    if not triples:
        raise InputError(_NO_FACTS, Place(file))
    return triples


def _has_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _delimiter(lines: list[str], file: str) -> str:
    # A name may have a lone quote, which must not swallow the lines below it.
    sample = "".join((line.replace('"', "") if line.count('"') % 2 else line) + "\n" for line in lines)
    return find_delimiter(sample, least_width=3, candidates=",;\t|" if ".csv" in file.lower() else "\t|;,")


def _split_plainly(lines: Iterable[str], delimiter: str) -> _Rows:
    """Tabs and bars seldom come with quoting, and a name such as `"Crocodile" Dundee` must keep its quotes."""
    cell = re.compile(rf' *("(?:[^"]|"")*"(?= *(?:[{delimiter}]|$))|[^{delimiter}]*) *[{delimiter}]')
    for number, line in enumerate(lines, 1):
        if '"' in line:
            yield [c[1:-1].replace('""', '"') if _QUOTED(c) else c for c in cell.findall(line + delimiter)], number
        else:
            yield line.split(delimiter), number


class _Candidate(NamedTuple):
    """A column whose heading is a usual word for one part of a fact, perhaps with a suffix, as in `head_id`."""

    column: int
    rank: int
    suffix: str


def _candidates(row: Sequence[str], words: list[str]) -> Iterator[_Candidate]:
    for column, cell in enumerate(row):
        heading = _HEADING.fullmatch(fold_name(cell).lstrip("#?: "))
        if heading and (word := heading[1].replace(" ", "")) in words:
            yield _Candidate(column, words.index(word), heading[2] or "")


def named_columns(row: Sequence[str]) -> list[int]:
    """Where a header has the subject, the relation and the object; nothing if the row is no header."""
    subjects, relations, things = (list(_candidates(row, words.split())) for words in _HEADINGS)
    if len(_filled(row)) > 3:  # `head_type` says what sort of thing another column holds
        subjects, things = ([end for end in ends if end.suffix != "type"] for ends in (subjects, things))
    if not (subjects and relations and things):
        return []

    def penalty(ends: tuple[_Candidate, _Candidate]) -> tuple[int, bool, bool]:
        """Both ends must be named in one way, or no object would be found again as a subject."""
        subject, thing = ends
        return subject.rank + thing.rank, subject.suffix != thing.suffix, bool(subject.suffix)

    subject, thing = min(product(subjects, things), key=penalty)
    relation = min(relations, key=lambda candidate: (candidate.rank, bool(candidate.suffix)))
    return [subject.column, relation.column, thing.column]


def _filled(row: Sequence[str]) -> list[str]:
    """A row's cells that hold something; none for a comment, or for Markdown's fences and rules."""
    cells = [cell.strip() for cell in row if cell.strip()]
    is_comment = bool(cells) and cells[0].startswith("#") and len(cells) != 3
    return [] if is_comment or is_fence(row) or all(re.fullmatch(r":?-{3,}:?", cell) for cell in cells) else cells


class _Row(NamedTuple):
    cells: list[str]
    line: int


def _header_index(rows: list[list[str]], header: bool | None) -> int | None:
    """The row that names the three parts; or, if the user says that there is a header, the first that could be one."""

    def is_wide(row: Sequence[str]) -> bool:
        return len(_filled(row)) >= 3

    if header is False:
        return None
    index = find_header(rows, lambda row: is_wide(row) and bool(named_columns(row)))
    # Below rows of its own width, `head, type, value` is one more fact.
    found = [] if index is None else rows[index]
    if named_columns(found) and all(len(_filled(row)) < len(_filled(found)) for row in rows[:index]):
        return index
    return find_header(rows, is_wide) if header else None


def _from_rows(rows: _Rows, file: str, header: bool | None, sheet: workbook.Worksheet | None = None) -> list[Triple]:
    opening = [_Row(row, number) for row, number in islice(rows, SEARCHED_ROWS) if _filled(row)]
    while opening and re.match("#+ ", opening[0].cells[0]) and not named_columns(opening[0].cells):
        del opening[0]  # a comment with commas
    at = _header_index([row.cells for row in opening], header)
    heading = [] if at is None else opening[at].cells
    columns = named_columns(heading)
    # Above a header, anything is a title. Otherwise a lone cell is, unless it is a fact that was typed with spaces.
    relations = {row[1].strip() for row, _ in opening if len(row) > 2}
    facts = (i for i, (row, _) in enumerate(opening) if len(_filled(row)) > 1 or relations & {*row[0].split()[1:-1]})
    body = opening[next(facts, 0) if at is None else at + 1 :]
    margin = min((next(i for i, cell in enumerate(row) if cell.strip()) for row, _ in body), default=0)
    subject, relation, thing = columns or range(margin, margin + 3)
    if sheet and body:
        sheet.require_values(file, (subject, relation, thing), first_row=body[0].line - 1)
    needed = max(subject, relation, thing) + 1
    width = max(needed, len(heading) if columns else 0)
    triples: list[Triple] = []
    faults: list[InputError] = []
    for row, number in chain(body, rows):
        if len(row) >= needed and not "".join(row[width:]).strip():
            triple = row[subject].strip(), row[relation].strip(), row[thing].strip()
            if all(triple) and row != heading and (triple[1][-1] not in "-:" or _filled(row)):
                triples.append(triple)
                continue
        if row != heading and (filled := len(_filled(row))):
            cause = f"a fact is a subject, a relation and an object, but this row fills {filled} of its cells"
            if filled == 1:
                cause += "; part them with tabs, commas or |, or write N-Triples"
            elif filled > 3:
                cause += "; quote a name that holds the separator, or name those three columns in a header"
            faults.append(InputError(cause, Place(file, number, 0, " | ".join(row))))
            if len(faults) == _MAX_FAULTS:
                break
    raise_all(faults)
    if header is None and not columns and (doubt := doubt_about(triples)):
        advice = (
            "If each row is a subject, a relation and an object, give --header to skip the first row, or --no-header "
            "to keep it (in Python, header=True or False)"
        )
        first_row, number = body[0]
        raise InputError(f"{doubt}. {advice}", Place(file, number, 0, " | ".join(first_row)))
    return triples


def _unescaped(match: re.Match[str]) -> str:
    if character := match["character"]:
        return _CONTROLS.get(character, character)
    return chr(int(match["code"], 16)) if match["code"] else str(json.loads(f'"{match[0]}"'))  # joins surrogate pairs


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
