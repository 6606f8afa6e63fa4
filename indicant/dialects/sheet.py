"""Rule sheets: a table with a name and an infix rule in each row. Other cells pass through."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from indicant.dialects.options import Options
from indicant.dialects.statements import StatementWriter, read_source
from indicant.dialects.text import declared_names, declaring, lists_names
from indicant.errors import InputError, Place, raise_all
from indicant.forms.form import Form, atom, reentry
from indicant.forms.names import QUOTED, STRING, backticked, quote, unquote
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Assumption, Comment, Declaration, Formula, Keyword, Rule, Source, Statement
from indicant.storage.files import Encoding
from indicant.tables.cells import Cell, cell_name, fold_name
from indicant.tables.grid import Grid, read_grids
from indicant.tables.headers import filled, find_header
from indicant.tables.workbook import UNCALCULATED
from indicant.tables.workbook_writing import cell_fault

# Most telling first: beside "expression", a column called "rule" holds names.
_RULE_HEADERS = (
    "expression",
    "expr",
    "condition",
    "conditions",
    "formula",
    "logic",
    "criteria",
    "factors",
    "rule",
    "rules",
)
_NAME_HEADERS = ("name", "rule name", "rule id", "id", "key", "rule", "targets", "target")
_COMMENT = re.compile(r"#(?!\d)")  # but #101 is an id
# 1,500 could mean either, so it is left to be refused.
_DECIMAL_COMMA = re.compile(
    rf"{STRING}|{QUOTED}|[\[].*?\]|(?<![\w.,])(?![1-9]\d{{0,2}},\d{{3}}\b)(\d+),(\d+)(?![\w.,])"
)


class Sheet(NamedTuple):
    """Where the rules stand in their table."""

    grid: Grid
    name_column: int
    rule_column: int
    rows: dict[Form, int]
    """The row of each rule, by its head."""
    others: dict[Place, int]
    """The row of each assumption and declaration, by its place."""
    options: Options
    """What it takes to read the table again."""


class _Layout(NamedTuple):
    header: int
    """Its row, or -1 if there is none."""
    name_column: int
    rule_column: int


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    grids = list(read_grids(data, origin.file, options.sheet, options.encoding))
    grid, (header, name_column, rule_column) = _locate(grids, options)
    statements: list[Statement] = []
    faults: list[InputError] = []
    rows: dict[Form, int] = {}
    others: dict[Place, int] = {}
    for row in range(len(grid.rows)):
        name, text = grid.cell(row, name_column).strip(), grid.cell(row, rule_column).rstrip()
        if row <= header or not (name or text) or _COMMENT.match(name):
            words = " ".join(" ".join(grid.shown(row).values()).split())
            if words and row != header and not words.startswith("sep="):
                statements.append(Comment(words if words.startswith("#") else f"# {words}"))
            continue
        if lacking := [column for column in (name_column, rule_column) if grid.is_uncalculated(row, column)]:
            faults.append(InputError(f"cell {cell_name(row, lacking[0])}: {UNCALCULATED}", grid.place(row, lacking[0])))
            continue
        notes = [
            f"{grid.cell(header, column).strip() if header >= 0 else ''}: {cell}".lstrip(": ").removeprefix("comment: ")
            for column, cell in grid.shown(row).items()
            if column not in (name_column, rule_column)
        ]
        try:
            statement = _statement(name, text, " ".join("; ".join(notes).split()), grid.place(row, rule_column))
        except InputError as fault:
            faults.append(
                InputError(f"cell {cell_name(row, rule_column if name else name_column)}: {fault.cause}", fault.place)
            )
            continue
        if grid.worksheet and isinstance(statement, Formula) and statement.source:
            statement = replace(statement, source=statement.source._replace(is_in_one_row=True))
        statements.append(statement)
        if isinstance(statement, Rule):
            rows[statement.head] = row
        else:
            others[statement.place] = row
    sheet = Sheet(grid, name_column, rule_column, rows, others, options)
    rules = RuleSet.of(statements, origin._replace(sheet=sheet, encoding=grid.encoding))
    raise_all(faults + rules.faults())
    return rules


def _locate(grids: list[Grid], options: Options) -> tuple[Grid, _Layout]:
    """The worksheet that holds rules, and its layout."""
    grids = [grid for grid in grids if any(map(any, grid.rows))] or grids[:1] or [Grid([])]
    if len(grids) == 1:
        return grids[0], _layout(grids[0], options)
    headed = []
    for grid in grids:
        with suppress(InputError):
            if (layout := _layout(grid, options, guess=False)).header >= 0:
                headed.append((grid, layout))
    if len(headed) != 1:
        titles = ", ".join(grid.worksheet.title for grid in grids if grid.worksheet)
        raise InputError(f"say with --sheet which worksheet holds the rules: {titles}", Place(grids[0].file))
    return headed[0]


def _headed_columns(options: Options, cells: Sequence[str]) -> tuple[int | None, int | None]:
    """The columns that a row heads as those of the names and of the rules."""
    rule_headers = (fold_name(options.rule_column),) if options.rule_column else _RULE_HEADERS
    name_headers = (fold_name(options.name_column),) if options.name_column else _NAME_HEADERS
    folded = [fold_name(cell) for cell in cells]
    rule = next((folded.index(header) for header in rule_headers if header in folded), None)
    name = next((i for header in name_headers for i, cell in enumerate(folded) if cell == header and i != rule), None)
    return name, rule


def _header_score(options: Options, cells: Sequence[str]) -> int:
    name, rule = _headed_columns(options, cells)
    if rule is None or (name is None and options.name_column):
        return 0
    return 1 if name is None else 2


def _layout(grid: Grid, options: Options, guess: bool = True) -> _Layout:
    """With `guess`, any words beside the header of the names head the rules."""
    if not any(map(filled, grid.rows)):
        return _Layout(-1, 0, 1)
    wide = [row for row, cells in enumerate(grid.rows) if filled(cells) > 1]
    found = find_header([grid.rows[row] for row in wide], partial(_header_score, options))
    row = 0 if found is None else wide[found]
    cells, place = grid.rows[row], grid.place(row, 0)
    name, rule = _headed_columns(options, cells)
    used = [column for column, cell in enumerate(cells) if cell.strip()]
    others = [column for column in used if column not in (name, rule)]
    if name is not None and rule is not None:
        return _Layout(row, name, rule)
    if rule is not None and others and not options.name_column:
        if others[0] > rule:
            raise InputError("cannot tell which column holds the names; head it 'name', or give --name-column", place)
        return _Layout(row, others[0], rule)
    is_pair = guess and len(others) == 1 and not options.rule_column
    if name is not None and is_pair and re.fullmatch(r"[\w ]+", cells[others[0]]):
        return _Layout(row, name, others[0])
    if options.rule_column or options.name_column:
        wanted = " and ".join(repr(column) for column in (options.name_column, options.rule_column) if column)
        raise InputError(f"no header row has {wanted}; the first is: {', '.join(cells)}", place)
    if found is None or _is_heading(cells[used[1]], grid.rows[row + 1 :]):
        cause = "cannot tell which columns hold the names and the rules"
        raise InputError(f"{cause}; head them 'name' and 'rule', or give --name-column and --rule-column", place)
    return _Layout(-1, used[0], used[1])


def _is_heading(cell: str, later: list[list[str]]) -> bool:
    """Whether a first row's cell is plain words, and no rule: they hold no keyword, and do not recur below."""
    if not re.fullmatch(r"[^\W\d][\w ]*", cell.strip()) or re.search(r"(?i)\b(and|or|not|xor|true|false)\b", cell):
        return False
    return not any(cell.strip() in re.findall(r"\w+", other) for cells in later for other in cells)


def _statement(name: str, text: str, notes: str, place: Place) -> Rule | Assumption | Declaration:
    if not name:
        raise InputError("this rule has no name", place)
    if keyword := _declaring(name, text):
        return Declaration(keyword, declared_names(keyword, text, place), place=place)
    source = _read(text, f"  # {notes}" if notes else "", place)
    if name.lower() == "assume":
        return Assumption.from_source(source, place=place)
    key = name.removeprefix("@") or name
    head = (atom if key == name else reentry)(unquote(key) if re.fullmatch(QUOTED, key) else key)
    return Rule.from_source(source, head=head, place=place)


def _declaring(name: str, text: str) -> Keyword | None:
    """The kind of declaration that a row is, if it is one. `exact` beside more than names is a rule's name."""
    keyword = declaring(name)
    return None if keyword == "exact" and not lists_names(text) else keyword


def _read(text: str, tail: str, place: Place) -> Source:
    try:
        return read_source(text, "rules", place, tail=tail)
    except InputError:
        pointed = _DECIMAL_COMMA.sub(lambda match: f"{match[1]}.{match[2]}" if match[1] else match[0], text)
        return read_source(pointed, "rules", place, tail=tail)


def write(rules: RuleSet) -> bytes:
    is_new = rules.origin.sheet is None
    sheet: Sheet = rules.origin.sheet or Sheet(Grid([["name", "rule"]]), 0, 1, {}, {}, Options())
    changes: dict[Cell, str] = {}
    for item, cells in _changed_cells(rules, sheet, is_new):
        faults = filter(None, map(cell_fault, cells.values())) if rules.origin.format == "xlsx" else ()
        for fault in faults:
            what = f"the rule {item.label}" if isinstance(item, Rule) else "this line"
            place = Place(rules.origin.file) if isinstance(item, Comment) else item.place
            raise InputError(f"{what} cannot be written: {fault}; write CSV instead", place)
        changes |= cells
    facts = {item.place for item in rules.statements if isinstance(item, Assumption | Declaration)}
    emptied = [row for head, row in sheet.rows.items() if head not in rules.definitions]
    for row in emptied + [row for place, row in sheet.others.items() if place not in facts]:
        changes[row, sheet.name_column] = changes[row, sheet.rule_column] = ""
    if rules.origin.format == "xlsx":
        return sheet.grid.as_workbook(changes)
    keep = not is_new and (rules.origin.format == "tsv") == sheet.grid.file.lower().endswith(".tsv")
    text = sheet.grid.as_delimited(changes, None if keep else "\t" if rules.origin.format == "tsv" else ",")
    return Encoding(rules.origin.encoding.codec).encode(text)  # the text has its own line ends


def _changed_cells(rules: RuleSet, sheet: Sheet, is_new: bool) -> Iterator[tuple[Statement, dict[Cell, str]]]:
    """A rule that has a row changes in its own cell. Any other statement gets a new row below."""
    writer = StatementWriter(rules, "rules")
    free = len(sheet.grid.rows)
    for item in rules.statements:
        if isinstance(item, Rule) and item.head in sheet.rows:
            row = sheet.rows[item.head]
            if not (item.is_as_written and item.place == sheet.grid.place(row, sheet.rule_column)):
                text = _cell_text(writer, item)
                yield item, {(row, sheet.rule_column): text}
                if _declaring(sheet.grid.cell(row, sheet.name_column).strip(), text):  # it has shrunk to a name
                    yield item, {(row, sheet.name_column): _name(item)}
            continue
        comment = ""
        if isinstance(item, Comment):
            if not is_new or item.format or not item.text.strip():
                continue
            name, text = re.sub(r"^#(?=\d)", "# ", item.text.strip()), ""
        elif not isinstance(item, Rule) and item.place in sheet.others:
            continue
        elif isinstance(item, Declaration):
            name, text = item.keyword, ", ".join(map(quote, item.names))
        else:
            name, text = _name(item) if isinstance(item, Rule) else "assume", writer.on_one_line(item)
            comments = item.comments
            if item.source and item.source.has_commented_clauses:
                text, comments = _cell_text(writer, item), comments[len(item.source.remarks) :]
            comment = "; ".join(each.lstrip("# ") for each in comments)
        cells = {(free, sheet.name_column): name, (free, sheet.rule_column): text}
        if comment and is_new:
            cells |= {(0, 2): "comment", (free, 2): comment}
        yield item, cells
        free += 1


def _cell_text(writer: StatementWriter, formula: Formula) -> str:
    text, displaced = writer.edited(formula)
    return "\n".join([*displaced, text.strip()])


def _name(rule: Rule) -> str:
    special = (
        rule.name.lower() == "assume"
        or declaring(rule.name)
        or rule.name.startswith(("@", "`"))
        or _COMMENT.match(rule.name)
        or rule.name != rule.name.strip()
    )
    return "@" * rule.is_entry + (backticked(rule.name) if special else rule.name)
