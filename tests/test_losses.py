"""No command destroys an input, leaks control codes, or succeeds on nothing."""

import json
import os
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pexpect
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment

from indicant import InputError, RuleSet, equivalent, simplify
from indicant.examples import example_path
from indicant.forms.drawing import draw
from indicant.session import Session
from indicant.storage.files import write_whole

RULES = "deal = gold and member and age > 20 and age >= 21\nother = x\n"
FACTS = "gold -> member\nx -> y\ninteger age, height\n"


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


@pytest.fixture
def inputs(here):
    here("deal.rules", RULES), here("deal.txt", RULES), here("facts.rules", FACTS), here("mine.rules", "a: a a = a\n")
    here("t.pla", ".i 1\n.o 1\n1 1\n"), here("kin.memory", "ann\tknows\tbo\n"), here("asked.memory", "x\n")
    here("net.txt", "a, !a\n")
    shutil.copy(example_path("planets.csv"), ".")
    os.symlink("facts.rules", "link.rules")
    return contents()


@pytest.mark.parametrize(
    "command",
    [
        "simplify deal.rules --assume facts.rules -o facts.rules",
        "simplify deal.rules --assume facts.rules -o ./link.rules",
        "simplify deal.rules --laws mine.rules -o mine.rules",
        "simplify deal.rules --to lof -o deal.rules",
        "simplify t.pla --to rules -o t.pla",
        "draw deal.txt --from rules -o deal.txt",
        "dynamics net.txt --from bnet --steps 2 -o net.txt",
        "lattice planets.csv -o planets.csv",
    ],
)
def test_a_command_never_replaces_an_input_by_something_else(cli, inputs, command):
    result = cli(*command.split())
    assert result.status == 2 and "would replace an input" in result.err
    assert contents() == inputs


def test_nor_does_the_repl_or_python(inputs):
    from indicant.hdc import FactMemory
    from indicant.lattice import Context

    session = Session()
    session.run(":context planets.csv")
    for write in (
        lambda: session.run(":lattice -o planets.csv"),
        lambda: Context("planets.csv").write("planets.csv"),
        lambda: RuleSet.read("deal.rules", assume="facts.rules").write("facts.rules"),
        lambda: draw(RuleSet.read("deal.txt", "rules")).save("deal.txt"),
        lambda: FactMemory.read("kin.memory").save("kin.memory"),
    ):
        with pytest.raises(InputError, match="would replace an input"):
            write()
    assert contents() == inputs


def test_an_input_gives_way_to_its_own_new_version(inputs):
    from indicant.hdc import FactMemory

    RuleSet({**RuleSet.read("deal.rules"), "more": "y"}).write("deal.rules")
    simplify(RuleSet.read("deal.rules")).write("deal.rules")
    assert list(RuleSet.read("deal.rules")) == ["deal", "other", "more"]
    shutil.copy(Path(__file__).parent / "saved/family-1.memory", "old.memory")
    memory = FactMemory.load("old.memory")
    memory.add("ann", "knows", "bo")
    memory.save("old.memory")
    assert len(FactMemory.load("old.memory")) == len(memory)


def workbook_with_extras():
    book = openpyxl.Workbook()
    for row in (["name", "rule", "cost"], ["r", "a  AND a", 1], ["assume", "a or b", "=C2*2"]):
        book.active.append(row)
    book.active["A2"].comment = Comment("ask first", "sales")
    chart = BarChart()
    chart.add_data(Reference(book.active, min_col=3, min_row=2, max_row=3))
    book.create_sheet("figures").add_chart(chart)
    book.save("book.xlsx")


def test_saving_a_loaded_workbook_only_edits_it(here):
    workbook_with_extras()
    before = contents()
    session = Session()
    session.run(":load book.xlsx"), session.run(":save book.xlsx")
    assert contents() == before
    session.run(":save copy.xlsx")
    assert Path("copy.xlsx").read_bytes() == before["book.xlsx"]
    session.run(":let s = (b)"), session.run(":save book.xlsx"), session.run(":save book.xlsx")
    book = openpyxl.load_workbook("book.xlsx")
    assert list(book.active.values)[1:] == [("r", "a  AND a", 1), ("assume", "a or b", "=C2*2"), ("s", "not b", None)]
    assert (
        book.active["A2"].comment.text == "ask first"
        and "xl/charts/chart1.xml" in zipfile.ZipFile("book.xlsx").namelist()
    )
    with pytest.raises(InputError, match="would replace an input"):
        RuleSet({"r": "a"}).write("book.xlsx")


def test_saving_a_loaded_rule_file_keeps_its_text(here):
    text = "# about r\nr = (a xor b)\n    AND c  # why\n"
    session = Session()
    session.run(f":load {here('r.rules', text)}"), session.run(":save r.rules")
    assert Path("r.rules").read_text() == text


def test_a_read_only_file_is_refused(here):
    os.chmod(here("kept", "old"), 0o444)
    with pytest.raises(InputError, match="read-only"):
        write_whole("kept", b"new")
    assert contents() == {"kept": b"old"}


@pytest.mark.skipif(os.geteuid() != 0, reason="only the superuser can make a file of another owner")
@pytest.mark.parametrize("may_give_away", [True, False])
def test_a_file_keeps_its_owner(here, monkeypatch, may_give_away):
    os.chown(here("theirs", "old and long"), 1234, 4321)

    def refuse(*arguments):
        raise PermissionError

    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    write_whole("theirs", b"new")
    assert (os.stat("theirs").st_uid, os.stat("theirs").st_gid, contents()) == (1234, 4321, {"theirs": b"new"})


def test_the_facts_that_a_result_rests_on_are_written_out(cli, here):
    here("deal.rules", "# Deals\n\n# Gold only\ndeal = gold and member and age > 20 and age < 22 and age != 21 or z\n")
    here("facts.rules", FACTS)
    assert (
        cli("simplify", "deal.rules", "--assume", "facts.rules").out
        == "# Deals\n\ninteger age\n# Gold only\ndeal = z\n"
    )
    here("deal.rules", "deal = gold and member\nother = x\n")
    for format in ("rules", "lof", "csv"):
        cli("simplify", "deal.rules", "--assume", "facts.rules", "-o", f"out.{format}")
        result = RuleSet.read(f"out.{format}")
        assert len(result.assumptions) == 1 and result.literals == 2 and equivalent(result, RuleSet.read("deal.rules"))
    assert (
        cli("simplify", "out.rules", "--assume", "facts.rules").out == "assume gold -> member\ndeal = gold\nother = x\n"
    )
    assert (
        "rests on what bnet cannot hold: gold -> member"
        in cli(*["simplify", "deal.rules", "--assume", "facts.rules", "--to", "bnet"]).err
    )


@pytest.mark.parametrize(
    ("file", "content", "command"),
    [
        ("f.tsv", "a\trel\tb\x1b[2J\x9b\n", ["ask", "f.tsv", "[a] / rel"]),
        ("f.tsv", "a\trel\tb\x1b[2J\x9b\n", ["ask", "f.tsv", "[a] / rel", "--json"]),
        ("t.csv", "name,p\x1b[2J,q\nx\x07,1,0\ny,0,1\n", ["lattice", "t.csv"]),
        ("r.rules", "`a\x1b[2J` = !`a\x1b[2J`\n", ["dynamics", "r.rules"]),
        ("r.rules", "`a\x1b[2J` = b & !b\n", ["check", "r.rules"]),
        ("r.rules", "`a\x1b[2J` = b\n`a\x1b[2J` = c\n", ["simplify", "r.rules"]),
        ("s.repl", ":steps ((`a\x1b[2J`))\n`b\x1b[2J`\n", ["repl", "s.repl"]),
    ],
)
def test_control_codes_are_shown_as_text(cli, here, file, content, command):
    here(file, content)
    result = cli(*command)
    printed = result.out + result.err
    assert "\\u001b[2J" in printed and not set(printed) & set("\x1b\x07\x9b")
    if "--json" in command:
        assert json.loads(result.out)["answers"][0]["name"] == "b\x1b[2J\x9b"


def test_a_file_is_exact_in_a_pipe_and_harmless_on_a_terminal(process, here):
    text = "`a\x1b[2J` = b\n"
    assert process("simplify", here("r.rules", text)).stdout == text
    assert b"`a\\u001b[2J` = b" in pexpect.run(f"{sys.executable} -m indicant simplify r.rules")


def test_a_control_character_survives_in_a_workbook(cli, here):
    assert cli("simplify", here("r.rules", "`a\x1bb` = x"), "-o", "r.xlsx").status == 0
    assert list(RuleSet.read("r.xlsx")) == ["a\x1bb"]


def test_a_rule_that_no_cell_can_hold_is_named(process, here):
    text = "wide = " + " | ".join(f"name_{n}" for n in range(4000))
    result = process("simplify", here("r.rules", f"ok = a\n{text}\n"), "-o", "r.xlsx")
    assert result.returncode == 2 and "r.rules:2:" in result.stderr and "cannot be written" in result.stderr
    assert "Traceback" not in result.stderr and not Path("r.xlsx").exists()


def test_a_table_that_no_cell_can_hold_is_refused_cleanly(process, here):
    result = process("eval", here("r.rules", "r = a"), here("t.csv", "a,note\n1,x\n0," + "y" * 40_000), "-o", "t.xlsx")
    assert result.returncode == 2 and "cell B3" in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("command", ["check {}", "equiv {} {}", "simplify {}", "simplify {} --check", "draw {}"])
@pytest.mark.parametrize(
    ("file", "content"),
    [("e.rules", ""), ("e.rules", "assume a\n"), ("e.csv", "name,rule\n# r,a\n"), ("e.bnet", "targets, factors\n")],
)
def test_reading_no_rules_is_an_error(cli, here, command, file, content):
    result = cli(*command.replace("{}", here(file, content)).split())
    assert result.status == 2 and f"{file}: there are no rules" in result.err


def test_a_table_without_rows_is_an_error(cli, here):
    assert "no rows" in cli("eval", here("r.rules", "r = a"), here("t.csv", "a,b\n")).err


def test_unused_entries_are_not_called_equivalent(cli, here):
    assert cli("equiv", here("a.rules", "@k = a"), here("b.rules", "@k = b")).status == 2


def test_a_hash_before_a_digit_is_an_id(here):
    rules = RuleSet.parse("id,rule\n#7,a\n#x,b\n# 8,c\n", "csv")
    assert list(rules) == ["#7"]
    commented = RuleSet.parse("#1 comes first\n`#2` = a\n`#b` = a\n")
    assert list(RuleSet.parse(commented.to_text("csv"), "csv")) == ["#2", "#b"]


def test_a_strict_workbook_is_read_and_stays_strict(cli, here):
    workbook_with_extras()
    with zipfile.ZipFile("book.xlsx") as usual, zipfile.ZipFile("strict.xlsx", "w") as strict:
        for name in usual.namelist():
            content = usual.read(name)
            for space in (b"spreadsheetml", b"officeDocument", b"drawingml"):
                content = content.replace(
                    b"schemas.openxmlformats.org/%s/2006" % space, b"purl.oclc.org/ooxml/" + space
                )
            strict.writestr(name, content)
    assert cli("simplify", "strict.xlsx", "-o", "strict.xlsx").status == 0
    assert RuleSet.read("strict.xlsx").literals == 1
    assert b"purl.oclc.org" in zipfile.ZipFile("strict.xlsx").read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize("kind", ["fd", "fdr"])
def test_a_minterm_that_is_on_and_dont_care_is_a_dont_care(kind):
    table = RuleSet.parse(f".i 2\n.o 1\n.type {kind}\n-1 1\n01 -\n-0 0\n", "pla")
    assert equivalent(table, RuleSet({"y0": "x0 & x1"})) and not equivalent(table, RuleSet({"y0": "x0"}))


def test_twin_nodes_and_fixed_inputs_are_normal_in_a_network(cli, here):
    assert cli("check", here("n.bnet", "p, u & v\nq, u & v\nu, 1\nv, p\n")).status == 0
    assert cli("check", here("n.bnet", "p, u & !u\n")).status == 1


def test_simplify_runs_under_a_limit_on_address_space(here):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    text = "r = " + " | ".join(f"a & x{n} & y{n}" for n in range(12))  # too many variables for a truth table
    command = [sys.executable, "-m", "indicant", "simplify", here("r.rules", text)]
    result = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit)
    assert result.returncode == 0 and "36 → 25 literals" in result.stderr


def test_a_windows_path_keeps_its_backslashes(here):
    shutil.copy(example_path("planets.csv"), r"C:\new\planets.csv")
    assert "8 objects" in Session().run(r":context C:\new\planets.csv")
