"""Results are edits of what the author wrote, each has its reason, and the text is what is proved."""

import json
import random
import re
import subprocess
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, check, parse, simplify
from indicant.dialects import blif
from indicant.dialects.printing import Printer
from indicant.rewrite import simplify_rules
from indicant.session import Session
from tests.oracle import cases, random_rule


def simplified(text, format="rules", **options):
    result = simplify_rules(RuleSet.parse(text, format), **options).after.to_text()
    assert not simplify_rules(RuleSet.parse(result, format), **options).has_shrunk
    return result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("z or y or x or y", "z or y or x"),
        ("(z & y) | (x & w) | (z & y & v)", "(z & y) | (x & w)"),
        ("(z & y) | (x & w) | (z & v)", "(z & (y | v)) | (x & w)"),
        ("x and y or z and w or y and v or k and a or k and b", "(x or v) and y or z and w or k and (a or b)"),
        ("not (p and q) and r and r", "not (p and q) and r"),
        ("not (p and q)", "not (p and q)"),
        ("not (not p and not q)", "p or q"),
        ("z & (y -> x) | z & w", "z & ((y -> x) | w)"),
        ("(p xor q) and r or (p xor q) and s", "(p xor q) and (r or s)"),
        ("(p and q or p and r) <-> s", "(p and (q or r)) <-> s"),
        ("(p or p) ^ q", "p ^ q"),
        ("t == 'z' or t == 'a' or t in ['m', 'z']", "t in ['z', 'a', 'm']"),
        ("n == 9 or n == 2 or n == 5", "n in [9, 2, 5]"),
        ("t in ('z', 'a', 'z')", "t in ('z', 'a')"),
        ("5 < x and p or 5 < x and q", "5 < x and (p or q)"),
        ("on == true and p and p", "on == true and p"),
        ("9 > x >= 2 and p and p", "9 > x >= 2 and p"),
        ("p&q&p", "p&q"),
        ("a or\n    b and a or\n    c", "a or\n    c"),
        ("a and b\n  or d\n  or a and c", "a and (b or c)\n  or d"),
        ("(\n    a\n    or b or a\n)", "(\n    a\n    or b\n)"),
    ],
)
def test_the_result_is_the_one_nearest_to_the_text(text, expected):
    assert simplified(f"r = {text}\n") == f"r = {expected}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("r = a and b  # one\n  or a and c  # two\n",) * 2,
        (
            "r =\n  a and b and a   # one\n  or c and not c  # two\n  or d            # three\n",
            "# removed: c and not c  # two\nr =\n  a and b         # one\n  or d            # three\n",
        ),
        ("r = (a &  # why\n     a)  # note\n", "# removed: a  # note\nr = a  # why\n"),
        (
            "r = (\n  # one\n  a and b or a and c\n  # two\n  or d or d\n)\n",
            "r = (\n  # one\n  a and (b or c)\n  # two\n  or d\n)\n",
        ),
        ("r =  # all\n  a and b or a and c\n", "r =  # all\n  a and (b or c)\n"),
        ("r = a and b or a and c  # all\n", "r = a and (b or c)  # all\n"),
        (
            "r = t in [\n  'a',  # one\n  'b',  # two\n  'a',\n]\n",
            "r = t in [\n  'a',  # one\n  'b',  # two\n]\n",
        ),
        ("r = t == 'a'  # one\n  or t == 'b'  # two\n",) * 2,
    ],
)
@pytest.mark.parametrize("share", [False, True])
def test_each_comment_stays_with_its_clause(text, expected, share):
    assert simplified(text, share=share) == expected


def test_crosses_keep_their_brackets_and_comments():
    assert simplified("r = [z <y>  # one\n     x x]  # two\n", "lof") == "r = [z <y>  # one\n     x]  # two\n"
    assert simplified("r = (z  # one\n  y ((x)))\n", "lof") == "r = (z  # one\n  y x)\n"
    assert simplified("r = ((b\n  a))\n", "lof") == "r = b a\n"


def test_a_cell_keeps_its_lines_and_comments(here):
    book = openpyxl.Workbook()
    book.active.append(["name", "rule"]), book.active.append(["r", "a and a  # one\nor b  # two\nor b and c  # three"])
    book.save("in.xlsx")
    simplify(RuleSet.read("in.xlsx")).write("in.xlsx")
    assert openpyxl.load_workbook("in.xlsx").active["B2"].value == "# removed: b and c  # three\na  # one\nor b  # two"


@given(st.randoms(use_true_random=True), st.sampled_from(["fast", "normal"]))
def test_no_comment_is_lost_or_meets_another_clause(generator, effort):
    """Each line has a name of its own, which its comment repeats."""
    lines = []
    for i in range(generator.randint(2, 5)):
        clause = random_rule(generator, ["a", "b", "c", f"own{i}"], generator.randint(1, 4))
        above = [f"  # line{i}"] if generator.random() < 0.2 else []
        beside = f"  # line{i}" if not above and generator.random() < 0.7 else ""
        lines += [*above, f"  {generator.choice(['and', 'or']) if i else ''} {clause}{beside}"]
    text = "r =\n" + "\n".join(lines) + "\n"
    result = simplified(text, effort=effort)
    assert sorted(re.findall(r"line\d", result)) == sorted(re.findall(r"line\d", text))
    for line in result.splitlines():
        if number := re.search(r"# line(\d)", line):
            assert set(re.findall(r"own(\d)", line)) <= {number[1]}
    python = [compile(re.sub(r"#.*\n|\n|r =", " ", each).strip(), "r", "eval") for each in (text, result)]
    for case in generator.sample(cases(["a", "b", "c", *(f"own{i}" for i in range(5))]), 64):
        assert len({eval(code, {"true": True, "false": False}, case) for code in python}) == 1


@pytest.mark.parametrize("seed", range(30))
def test_every_operator_in_every_format(seed):
    generator = random.Random(seed)

    def expression(size):
        if size == 1:
            return generator.choice(["a", "b", "c", "d", "!a", "b == false", "true"])
        left, sign = generator.randint(1, size - 1), generator.choice([*"&&&|||", "xor", "->", "<->", "&\n", "\n|"])
        return generator.choice(["{}", "({})", "!({})"]).format(f"{expression(left)} {sign} {expression(size - left)}")

    rules = RuleSet.parse("".join(f"r{i} = ({expression(generator.randint(2, 9))})\n" for i in range(12)))
    for format in ("rules", "lof", "csv", "bnet"):
        done = simplify_rules(rules, generator.choice(["fast", "normal"]), to=format)
        assert [report for report in done.reports if report.note or report.changed != bool(report.reasons)] == []
        assert RuleSet.parse(done.after.to_text(), format).literals == done.after.literals


@pytest.mark.parametrize(
    ("text", "sign", "advice"),
    [
        ("dx^2 >= 9", "^", "**"),
        ("x^2 + y^2 < r", "^", "**"),
        ("area > side^n", "^", "**"),
        ("x ^ 2 >= y", "^", "**"),
        ("flags & 2 == 2", "&", "bitand"),
        ("(flags & 4) != 0", "&", "bitand"),
        ("mode | 8 > 9", "|", "bitor"),
    ],
)
def test_arithmetic_is_not_read_as_logic(text, sign, advice):
    with pytest.raises(InputError) as caught:
        parse(text, "rules")
    assert text[caught.value.place.column - 1] == sign == caught.value.cause[0] and advice in caught.value.cause


@pytest.mark.parametrize(
    "text", ["a^b", "x > 1 ^ y > 2", "vip & 18 <= age", "a & 1", "x ** 2 >= 9", 'f(x).y["k"].z(1)']
)
def test_logic_beside_numbers_is_still_read(text):
    assert parse(text, "rules").literals


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("r = a or b or a", "`a` is repeated (C5 iteration)."),
        ("r = a or b and not b", "The branch `b and not b` can never hold (J1 position)."),
        ("r = x > 5 and (x < 2 or p)", "The branch `x < 2` can never hold together with `x > 5`."),
        ("r = a and b or a", "The branch `a and b` is covered by `a` (C4 occultation)."),
        ("r = a or not a and b", "The test `not a` is settled already by `a`, outside it (C2 generation)."),
        ("r = a and b or a and not b", "(C6 extension)"),
        ("assume g -> m\nassume z\nr = g and m", "The test `m` follows from `g`, given the assumption `g -> m`."),
        ("@k = a and b\nr = @k or a", "The branch `@k` is covered by `a`, given the definition of @k."),
        ("r = a and b or a and c", "`a` was factored out (J2 transposition)."),
        ("r = not not a", "(C1 reflexion)"),
        ("r = a or not a", "The rule always holds (excluded middle)."),
    ],
)
def test_each_change_has_its_reason(text, reason):
    assert reason in simplify_rules(RuleSet.parse(text)).reports[-1].reasons[0]


def test_explain_json_and_the_summary(cli, here):
    here("r.rules", "r = n > 5 and n < 2 or p\ns = q\n")
    said = "The branch `n > 5 and n < 2` can never hold."
    assert "1 dead branch" in cli("simplify", "r.rules").err
    assert said in cli("simplify", "r.rules", "--explain").err
    assert [rule["reasons"] for rule in json.loads(cli("simplify", "r.rules", "--json").out)["rules"]] == [[said], []]
    assert "C4 occultation" in cli("simplify", here("s.rules", "r = a & b | a"), "--effort", "fast", "--explain").err


@pytest.mark.parametrize("text", ["# c\nr = a & a\ns = b\n", "\ufeffr = a & a\r\ns = b\r\n", "s = b\nr = a & a"])
def test_a_diff_writes_nothing_and_applies(cli, here, text):
    result = cli("simplify", here("r.rules", text), "--diff", "-o", "out.rules")
    assert result.status == 1 and not Path("out.rules").exists() and Path("r.rules").read_bytes() == text.encode()
    cli("simplify", "r.rules", "-o", "out.rules")
    patch = json.loads(cli("simplify", "r.rules", "--diff", "--json").out)["diff"]
    subprocess.run(["git", "apply", "-p0", "--whitespace=nowarn"], input=patch.encode(), check=True)
    assert Path("r.rules").read_bytes() == Path("out.rules").read_bytes()
    assert cli("simplify", "r.rules", here("no-end.rules", "s = b"), "--diff").status == 0


def test_check_points_at_dead_branches_and_repeats():
    text = "p = x or (y or x)\nq = t in [1, 2,\n  1.0]\nr = n > 5 and (m or\n   n < 2)\ns = f(x) and f( x )"
    text += "\nu = a or false"
    found = [(f.code, f.place.line, f.place.column) for f in check(RuleSet.parse(text), ["no-effect"])]
    assert found == [("repeated", 1, 16), ("repeated", 3, 3), ("dead-branch", 5, 4), ("repeated", 6, 14)]


@pytest.mark.parametrize("output", ["r.rules", "out.lof", "out.csv", "out.xlsx", "out.bnet"])
def test_a_broken_printer_is_caught_before_anything_is_written(cli, here, monkeypatch, output):
    gap = Printer._gap
    monkeypatch.setattr(Printer, "_gap", lambda *all: gap(*all).replace("|", "&") if output != "out.lof" else ")(")
    result = cli("simplify", here("r.rules", "r = a & b | a & c\n"), "-o", output)
    assert result.status == 2 and "nothing was written" in result.err and "proved;" not in result.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"r.rules": "r = a & b | a & c\n"}


def test_a_printer_that_moves_a_guard_is_caught(monkeypatch):
    result = simplify(RuleSet({"r": "d != 0 and s / d > 1 and d != 0"}))
    monkeypatch.setattr(Printer, "text", lambda *all: "s / d > 1 and d != 0")
    with pytest.raises(InputError, match="nothing was written"):
        result.to_text()


def test_a_broken_circuit_writer_is_caught(monkeypatch):
    write = blif.write
    monkeypatch.setattr(blif, "write", lambda rules: write(rules).replace(b"11 1", b"10 1"))
    with pytest.raises(InputError, match="nothing was written"):
        RuleSet({"r": "a & b"}).to_text("blif")


def test_the_prompt_keeps_guards_too(here):
    session = Session()
    session.run(f":load {here('r.rules', 'safe = z != 0 and a / z > 1')}")
    assert session.run(":logic p and z != 0 and a / z > 1 or z == 0") == "z == 0 or p and a / z > 1"
    assert session.run(":logic p and safe or q and safe") == "(p or q) and z != 0 and a / z > 1"
