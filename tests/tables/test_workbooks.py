"""Workbooks as spreadsheets and libraries write them."""

import io
import re
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, evaluate
from indicant.hdc.facts.triples import parse_triples
from indicant.tables.reading import read_table
from indicant.tables.workbook import read_worksheets
from indicant.tables.workbook_writing import edited_workbook, new_workbook

SHEET = "xl/worksheets/sheet1.xml"
BIG = RuleSet({"big": "total > 5"})


def saved(book):
    book.save(out := io.BytesIO())
    return out.getvalue()


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def patched(data, path, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            if name == path:
                text, count = re.subn(pattern, lambda _: replacement, text, flags=re.DOTALL)
                assert count
            new.writestr(name, text)
    return out.getvalue()


def with_rows(xml, asks_for_calculation=True):
    """A column `total` with these rows."""
    data = patched(saved(book_of(["total"])), SHEET, "</sheetData>", xml + "</sheetData>")
    return data if asks_for_calculation else patched(data, "xl/workbook.xml", 'fullCalcOnLoad="1"', "")


def rows_of(data):
    return next(read_worksheets(data, "")).rows


@pytest.mark.parametrize(
    ("cell", "asks"),
    [
        ("<c><f>3*4</f><v/></c>", True),
        ("<c><f>3*4</f></c>", False),
        ('<c t="str"><f>3*4</f></c>', False),
        ("<c><f>3*4</f><v>0</v></c>", True),
    ],
)
def test_a_formula_without_a_value_is_an_error(here, cell, asks):
    here("t.xlsx", with_rows(f"<row><c><v>9</v></c></row><row>{cell}</row>", asks))
    with pytest.raises(InputError, match=r"cell A3 \(total\): this formula was never calculated; open"):
        evaluate(BIG, "t.xlsx")


@pytest.mark.parametrize(("other", "asks"), [("<v>9</v>", False), ("<f>3*3</f><v>9</v>", True)])
def test_a_true_zero_and_an_empty_string_are_values(here, other, asks):
    rows = f'<row><c><f>1-1</f><v>0</v></c></row><row><c t="str"><f>""</f><v></v></c></row><row><c>{other}</c></row>'
    found = evaluate(BIG, here("t.xlsx", with_rows(rows, asks)))
    assert list(map(str, found["big"])) == ["False", "<NA>", "True"]


def test_an_array_formula_leaves_its_whole_range_uncalculated():
    data = with_rows('<row><c><f t="array" ref="A2:B3">C1:D2</f><v/></c></row>')
    assert next(read_worksheets(data, "")).uncalculated == {(1, 0), (1, 1), (2, 0), (2, 1)}


def test_an_unused_formula_passes_through_and_its_row_stays(cli, here):
    here("t.xlsx", saved(book_of(["total", "double"], [9, "=A2*2"], [None, "=A3*2"])))
    BIG.write("r.rules")
    assert cli("eval", "r.rules", "t.xlsx").out == "total,double,big\n9, =A2*2,true\n, =A3*2,\n"
    assert cli("eval", "r.rules", "t.xlsx", "-o", "out.xlsx").status == 0
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1:] == [(9, "=A2*2", True), (None, "=A3*2", None)]
    assert "cell B2 (double): this formula" in cli("lattice", "t.xlsx").err


def test_facts_need_the_values_of_their_own_columns():
    header = ["subject", "relation", "object", "weight"]
    assert parse_triples(saved(book_of(header, ["a", "r", "b", "=1+1"])), "f.xlsx") == [("a", "r", "b")]
    with pytest.raises(InputError, match="cell C2: this formula"):
        parse_triples(saved(book_of(header, ["a", "r", "=A2", 1])), "f.xlsx")


def test_a_rule_sheet_needs_the_values_of_names_and_rules(here):
    rows = [["=TODAY()"], ["name", "rule", "weight"], ["r", "a", "=1+1"]]
    assert RuleSet.read(here("r.xlsx", saved(book_of(*rows)))).to_text("rules") == "r = a\n"
    with pytest.raises(InputError, match=r"(?s)cell A4: this formula.*cell B5: this formula"):
        RuleSet.read(here("r.xlsx", saved(book_of(*rows, ["=A3", "=B3"], ["s", "=B3"]))))


def test_hidden_columns_stay_out_of_comments(here):
    book = book_of(["Offers", None, None, "secret"], ["name", "rule", "owner", "pay", "age"], ["r", "a", "Al", 9, 30])
    book.active.column_dimensions.group("D", "E", hidden=True)
    assert RuleSet.read(here("r.xlsx", saved(book))).to_text("rules") == "# Offers\nr = a  # owner: Al\n"


def test_escapes_are_read(here):
    data = saved(book_of(["name", "rule"], ["r", "a_x000D_\nor b"], ["_x005F_x0041_ _xD83D__xDE00_", "c"]))
    assert rows_of(data)[1:] == [["r", "a\r\nor b"], ["_x0041_ 😀", "c"]]
    assert [leaf.name for leaf in RuleSet.read(here("r.xlsx", data))["r"].leaves] in (["a", "b"], ["b", "a"])


def test_shared_strings_are_joined_from_their_runs():
    links = "xl/_rels/workbook.xml.rels"
    link = '<Relationship Id="s" Type="http://x/sharedStrings" Target="strings.xml"/></Relationships>'
    data = patched(with_rows('<row><c t="s"><v>0</v></c></row>'), links, "</Relationships>", link)
    with zipfile.ZipFile(out := io.BytesIO(data), "a") as archive:
        runs = "<r><t>_x005F_x000D_</t></r><r><t>_x000D_</t></r><rPh><t>guide</t></rPh>"
        archive.writestr("xl/strings.xml", f'<sst xmlns="main"><si>{runs}</si></sst>')
    assert rows_of(out.getvalue())[1] == ["_x000D_\r"]


@given(st.lists(st.sampled_from(["_", "_x000D", "_x005F_", "\r", "\n", "\x1b", " ", "<&>", "é", "\uffff"]), min_size=1))
def test_any_text_comes_back(pieces):
    text = "".join(pieces) + "."
    assert rows_of(edited_workbook(new_workbook([[text]]), "Sheet", {(0, 1): text})) == [[text, text]]


@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
@pytest.mark.parametrize("iso_dates", [False, True])
def test_times_of_day_are_read(here, epoch, iso_dates):
    book = book_of(["at", "on"], [time(9, 30), datetime(1970, 1, 2, 0, 0, 1, 500_000)], [time(0), date(1970, 1, 3)])
    book.epoch, book.iso_dates = epoch, iso_dates
    table = read_table(here("t.xlsx", saved(book)))
    assert [column.moments().tolist() for column in table.columns] == [[34_200, 0], [86_401.5, 172_800]]


def test_eval_only_adds_cells(cli, here):
    book = book_of(["total", "zip", "at", "code"], [9, 501, datetime(2024, 3, 1, 9), "007"], [1, 7, time(17), "=B3"])
    book.active["B2"].number_format = "00000"
    book.create_sheet("Notes").append(["keep"])
    here("t.xlsx", saved(book))
    BIG.write("r.rules")
    assert cli("eval", "r.rules", "t.xlsx", "-o", "out.xlsx").status == 0
    sheet = openpyxl.load_workbook("out.xlsx", read_only=True).active
    assert list(sheet.values)[1:] == [(9, 501, datetime(2024, 3, 1, 9), "007", True), (1, 7, time(17), "=B3", False)]
    assert sheet["B2"].number_format == "00000"
    old, new = zipfile.ZipFile("t.xlsx"), zipfile.ZipFile("out.xlsx")
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [SHEET]


def test_new_cells_have_types_and_find_their_places():
    xml = (
        '<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><x:sheetData>'
        '<x:row spans="1:2"><x:c/><x:c t="inlineStr"><x:is><x:t><![CDATA[</x:row>]]></x:t></x:is></x:c></x:row>'
        "<!-- <x:row/> --><x:row r='3'/><x:row><x:c r='C4'><x:v>4</x:v></x:c></x:row></x:sheetData></x:worksheet>"
    )
    data = patched(saved(book_of()), SHEET, ".+", xml)
    changes = {(4, 0): "=1", (0, 0): True, (1, 1): 2, (2, 0): 0.25, (3, 0): "a", (0, 2): float("nan")}
    sheet = openpyxl.load_workbook(io.BytesIO(edited_workbook(data, "Sheet", changes))).active
    assert list(sheet.values) == [
        (True, "</x:row>", None),
        (None, 2, None),
        (0.25, None, None),
        ("a", None, 4),
        ("=1", None, None),
    ]
    assert [sheet[name].data_type for name in ("A1", "B2", "A5")] == ["b", "n", "s"]


def test_entities_are_refused():
    data = patched(with_rows(""), SHEET, "<worksheet", '<!DOCTYPE worksheet [<!ENTITY a "b">]><worksheet')
    with pytest.raises(InputError, match="declares a document type"):
        rows_of(data)
