import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from indicant.examples import EXAMPLES, example_path

WASTEFUL = "r = a & b | a & c\n"


def test_results_go_to_stdout_and_the_summary_to_stderr(cli, here):
    result = cli("simplify", here("in.rules", WASTEFUL))
    assert (result.status, result.out) == (0, "r = a & (b | c)\n")
    assert "4 → 3 literals" in result.err and "1 of 1 rule changed, 1 proved" in result.err


def test_json_reports_each_rule(cli, here):
    report = json.loads(cli("simplify", here("in.rules", WASTEFUL + "s = a\n"), "--json").out)
    assert report["text"] == "r = a & (b | c)\ns = a\n"
    assert [(r["name"], r["literals_after"], r["proof"]) for r in report["rules"]] == [
        ("r", 3, "truth table"),
        ("s", 1, None),
    ]


def test_check_writes_nothing_and_passes_on_the_output(cli, here):
    assert cli("simplify", here("in.rules", WASTEFUL), "--check", "-o", "out.lof").status == 1
    assert not Path("out.lof").exists()
    cli("simplify", "in.rules", "-o", "out.lof")
    assert Path("out.lof").read_text() == "r = ((a)(b c))\n"
    assert cli("simplify", "out.lof", "--check").status == 0


def test_a_batch_goes_on_past_a_bad_file(cli, here):
    files = (
        here("a.rules", WASTEFUL),
        here("bad.rules", "r = (\n"),
        here("c.pla", ".i 1\n.o 1\n1 1\n"),
        here("d.txt", ""),
    )
    result = cli("simplify", *files, "-o", "out")
    assert result.status == 2 and "bad.rules:1:5" in result.err and "unknown extension" in result.err
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.rules", "c.rules"]


def test_outputs_never_land_on_each_other(cli, here):
    result = cli("simplify", here("a.pla", ".i 1\n.o 1\n1 1\n"), here("a.rules", WASTEFUL), "-o", ".")
    assert result.status == 2 and "clash" in result.err
    assert Path("a.rules").read_text() == WASTEFUL


@pytest.mark.parametrize("bad", ["s = (a\n", "r = b\n", "s = @k\n"])
def test_bad_input_leaves_the_output_alone_even_when_it_is_the_input(cli, here, bad):
    result = cli("simplify", here("in.rules", WASTEFUL + bad), "-o", "in.rules")
    assert result.status == 2 and "in.rules:2:" in result.err and bad.strip() in result.err
    assert Path("in.rules").read_text() == WASTEFUL + bad


def test_other_columns_pass_through(cli, here):
    result = cli("simplify", here("in.csv", 'owner,name,rule\n"Lee, K",r,a | a\n007,s,"b"\n'))
    assert result.out == 'owner,name,rule\n"Lee, K",r,a\n007,s,"b"\n'


def test_equiv(cli, here):
    assert cli("equiv", here("a.rules", WASTEFUL), here("b.lof", "r = ((a)(b c))")).status == 0
    result = cli("equiv", "a.rules", here("c.rules", "r = a & b"))
    assert (result.status, result.out) == (1, "r: differs for a = true, b = false, c = true\nnot equivalent\n")
    assert json.loads(cli("equiv", "a.rules", "c.rules", "--json").out)["rules"][0]["counterexample"] == {
        "a": True,
        "b": False,
        "c": True,
    }


def test_standard_input_needs_a_format(process):
    assert process("simplify", "-", "--from", "rules", stdin=WASTEFUL).stdout == "r = a & (b | c)\n"
    assert "--from" in process("simplify", "-", stdin=WASTEFUL).stderr


def test_output_is_the_same_in_every_process(process):
    runs = [
        process("simplify", example_path("alarms.rules"), "--share", "--effort", "high", PYTHONHASHSEED=s) for s in "12"
    ]
    assert "@1" in runs[0].stdout and runs[0].stdout == runs[1].stdout


def test_simplify_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "indicant", "simplify", example_path("alarms.rules")]
    loaded = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "lark" in loaded
    assert not loaded & {"numpy", "torch", "sympy", "sklearn", "networkx", "numba", "pandas"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_runs_as_shown(cli, name, capfd):
    program, *arguments = cli("examples", name).out.split()
    if program == "python":
        runpy.run_path(arguments[0])
        shown = {"lake": "earns 1", "sequences": "told once: the owl eats mice", "hybrid": "=> a (b (c (d dry)))"}
        assert shown[name] in capfd.readouterr().out if name in shown else Path(f"{name}.png").exists()
    else:
        assert cli(*arguments).status == 0


def test_an_example_never_replaces_a_users_file(cli, here):
    here("alarms.rules", "mine")
    assert cli("examples", "alarms").status == 2
    assert Path("alarms.rules").read_text() == "mine"
