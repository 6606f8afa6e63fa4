import zipfile

import openpyxl
import pytest

from indicant import InputError, RuleSet, parse


@pytest.mark.parametrize(
    "text",
    [
        "name,rule\nr,x > 0.5 | a\n",
        "r,x > 0.5 | a",
        "\ufeffPolicy, draft 3\r\n\r\nOwner;Rule Name;Condition\r\n;;\r\nme; r ;x > 0,5 | a\r\n",
        "rule\texpression\nr\tx > 0.5 | a\n",
        'sep=;\n;NAME;RULE\n;r;"x > 0.5\n | a"\n',
    ],
)
def test_sheets_as_people_save_them(text):
    assert dict(RuleSet.parse(text, "csv")) == {"r": parse("x > 0.5 | a", "rules")}


def test_unknown_headers_need_naming():
    text = "Regel,Wer,Bedingung\nr,me,a\n"
    with pytest.raises(InputError, match="--rule-column"):
        RuleSet.parse(text, "csv")
    assert list(RuleSet.parse(text, "csv", name_column="regel", rule_column="Bedingung")) == ["r"]


def test_one_run_reports_every_bad_cell(cli, here):
    result = cli("simplify", here("in.csv", 'name,rule\nr,(a\ns,b\n,c\nt,\ns,d\nu,"x > 1,500"\n'))
    assert result.status == 2
    assert [
        line.split(":")[-1 + 2 + line.startswith("error")] for line in result.err.splitlines() if "in.csv" in line
    ] == list("24567")


@pytest.fixture
def book(here):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["read", "me"])
    sheet = book.create_sheet("Rules")
    for row in [
        ["Policy"],
        [],
        ["Weight", "Name", "Rule"],
        ["=1+1", "p", "a & b & c | d | d"],
        [7, "q", "a & b & c | gold & member"],
    ]:
        sheet.append(row)
    sheet["C4"].font = openpyxl.styles.Font(bold=True)
    book.save("in.xlsx")
    return book


def test_a_workbook_changes_in_its_rule_cells_only(cli, here, book):
    facts = here("facts.txt", "# known\ngold -> member\n")
    assert cli("simplify", "in.xlsx", "--assume", facts, "--share", "-o", "out.xlsx").status == 0
    sheet = openpyxl.load_workbook("out.xlsx")["Rules"]
    rows = [[cell.value for cell in row] for row in sheet.iter_rows(min_row=4)]
    assert rows == [
        ["=1+1", "p", "@1 | d"],
        [7, "q", "@1 | gold"],
        [None, "assume", "gold -> member"],
        [None, "@1", "a & b & c"],
    ]
    assert sheet["C4"].font.bold
    old, new = zipfile.ZipFile("in.xlsx"), zipfile.ZipFile("out.xlsx")
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet2.xml"]
    assert cli("equiv", "out.xlsx", "in.xlsx").status == 0
    assert [cli("equiv", "in.xlsx", "out.xlsx", *options).status for options in (["--assume", facts], [])] == [0, 1]


def test_several_rule_worksheets_need_a_choice(cli, book):
    book.copy_worksheet(book["Rules"])
    book.save("in.xlsx")
    assert "--sheet" in cli("simplify", "in.xlsx").err
    assert "q = " in cli("simplify", "in.xlsx", "--sheet", "rules copy", "--to", "rules").out
    assert "there are Notes, Rules" in cli("simplify", "in.xlsx", "--sheet", "other").err


def test_a_new_workbook_holds_text_only(here):
    rules = RuleSet({"=cmd": "@k"}, {"k": "x > 1"}, ["x < 9"], ["x"])
    rules.write("new.xlsx")
    assert {cell.data_type for row in openpyxl.load_workbook("new.xlsx").active for cell in row} == {"s"}
    assert str(RuleSet.read("new.xlsx")) == str(rules)


def test_a_damaged_workbook_is_refused(here):
    with pytest.raises(InputError, match="not a readable xlsx"):
        RuleSet.read(here("bad.xlsx", b"PK\x03\x04 cut short"))
