import re
import zipfile
from pathlib import Path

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


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name,rule,tel,link\r\nr,a & a,+1 (2) 3,=A2\r\n", "name,rule,tel,link\r\nr,a,+1 (2) 3,=A2\r\n"),
        ('name,rule,x\r\nr,a & a,"1\n2"\r\ns,b,"3\n4"\n', 'name,rule,x\r\nr,a,"1\n2"\r\ns,b,"3\n4"\n'),
        ('"name";"rule";"x"\n"r";"a & a";"say ""x;y"""', '"name";"rule";"x"\n"r";"a";"say ""x;y"""'),
        ("name, rule, x\rr, a & a,  5' 2\"\r", "name, rule, x\rr, a,  5' 2\"\r"),
        ('name,rule\nr,"a & a\r\n| b"\n', 'name,rule\nr,"a\r\n| b"\n'),
        ("name,rule\nr,x = 1 or x = 2\n", 'name,rule\nr,"x in [1, 2]"\n'),
    ],
)
def test_only_the_rule_cell_changes(cli, here, before, after):
    assert cli("simplify", here("in.csv", before), "-o", "out.csv").status == 0
    assert Path("out.csv").read_bytes().decode() == after


def test_another_delimiter_neither_adds_nor_drops_a_guard():
    rules = RuleSet.parse("sep=;\nname;rule;x;y\nr;a;+1 (2); =A1\n", "csv")
    assert rules.to_text("tsv") == "name\trule\tx\ty\nr\ta\t+1 (2)\t =A1\n"


def test_a_title_with_a_header_word_is_no_header():
    assert list(RuleSet.parse("Rules,draft 3\nname,rule\nr,a\n", "csv")) == ["r"]


@pytest.mark.parametrize("rule", ["a & a", "a"])
@pytest.mark.parametrize(
    ("codec", "name", "options"), [("cp1252", "größe", []), ("cp1250", "łąka", ["--encoding", "cp1250"])]
)
@pytest.mark.parametrize(("file", "layout"), [("in.csv", "name,rule\r\n{},{}\r\n"), ("in.rules", "{} = {}\r\n")])
def test_a_file_keeps_its_encoding_and_a_pipe_gets_utf_8(cli, here, rule, codec, name, options, file, layout):
    here(file, layout.format(name, rule).encode(codec))
    printed = cli("simplify", file, *options)
    assert printed.out.splitlines() == layout.format(name, "a").splitlines()
    assert re.findall(r"(.*) was read as", printed.err) == [file]
    assert (f"+{name}" in cli("simplify", file, "--diff", *options).out) == (rule != "a")
    assert cli("simplify", file, "-o", file, *options).status == 0
    assert Path(file).read_bytes() == layout.format(name, "a").encode(codec)


def test_workers_report_the_encoding(process, here):
    files = [here(name, "name,rule\ngröße,a & a\n".encode("cp1252")) for name in ("a.csv", "b.csv")]
    said = process("simplify", *files, "-o", "out", "--jobs", "2").stderr
    assert sorted(re.findall(r"(.*) was read as Windows-1252", said)) == files


def test_a_text_file_of_rules_loads_no_table_code(process, here):
    imports = process("simplify", here("r.rules", "r = a & a\n"), PYTHONVERBOSE="1").stderr
    assert "import 'indicant.rewrite.batch'" in imports
    assert re.findall(r"import '(indicant\.tables.*?|numpy|polars|openpyxl)'", imports) == []
