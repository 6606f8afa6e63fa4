import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, equivalent, parse
from indicant.forms import MARK
from tests.oracle import forms, table

RULES = """\
# heading

first   =  a AND (b OR   # inner
    c)  # trailing
second = a and
  b
third = a
  or @k
@k = not c
"""


def test_untouched_text_is_written_back_as_it_was():
    rules = RuleSet.parse(RULES)
    assert rules.to_text() == RULES
    assert list(rules) == ["first", "second", "third"]
    assert rules["third"] is parse("a @k")


@pytest.mark.parametrize("format", ["lof", "csv", "tsv", "blif"])
def test_comments_survive_conversion(format):
    text = RuleSet.parse(RULES).to_text(format)
    assert "heading" in text and "trailing" in text and "inner" in text
    assert equivalent(RuleSet.parse(RULES), RuleSet.parse(text, format))


@given(st.lists(forms(), min_size=1, max_size=3), st.sampled_from(["lof", "rules", "bnet", "csv", "blif"]))
def test_every_format_keeps_the_meaning(given_forms, format):
    rules = RuleSet({f"r{i}": form for i, form in enumerate(given_forms)})
    back = RuleSet.parse(rules.to_text(format), format)
    assert list(back) == list(rules)
    assert [table(back.registry.expand(form)) for form in back.values()] == list(map(table, given_forms))


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_windows_files_come_back_as_they_were_saved(here, codec, tmp_path):
    data = RULES.replace("\n", "\r\n").encode(codec)
    rules = RuleSet.read(here("IN.RULES", data))
    assert rules == RuleSet.parse(RULES)
    rules.write("out.rules")
    assert (tmp_path / "out.rules").read_bytes() == data


@pytest.mark.parametrize(
    "header", ["", "targets,factors\n", "Targets , Factors,\n", "My model\n# note\ntargets,\tfactors\n"]
)
def test_networks_as_they_come(header):
    rules = RuleSet.parse(header + "\n4EBP1,\t!and & (1 | 2x)  # why\nand, 0\n", "bnet")
    assert dict(rules) == {"4EBP1": parse("!`and` & (true | `2x`)", "rules"), "and": parse("")}
    assert rules.origin.inputs == ("4EBP1", "and", "2x")


@pytest.mark.parametrize(
    ("kind", "care"),
    [("", "a | !b"), (".type f\n", "true"), (".type fr\n", "a & b | !a & !b"), (".type fdr\n", "a & b | !a & !b")],
)
def test_pla_types(kind, care):
    rules = RuleSet.parse(f".i 2\n.o 2\n.ilb a b\n.ob f<1> g\n{kind}1\n1|1 ~\n01\t2~\n00 0~\n", "pla")
    assert rules["f<1>"] is parse("a & b", "rules")
    assert table(rules.rules[0].care, "ab") == table(parse(care, "rules"), "ab")


def test_pla_dont_cares_can_be_ignored():
    assert RuleSet.parse(".i 1\n.o 1\n1 1\n0 -\n.e\n", "pla", ignore_dont_cares=True).rules[0].care is MARK


def test_circuits_keep_their_wires_and_ports():
    bench = "INPUT(1)\nINPUT(2)\nINPUT(spare)\nOUTPUT(4)\nOUTPUT(1)\n4 = XOR(3, 1)\n3 = nand(1, 2)\n"
    circuit = RuleSet.parse(bench, "bench")
    assert list(circuit.registry) == ["3"]
    assert table(circuit.registry.expand(circuit["4"]), "12") == [True, True, False, True]
    back = RuleSet.parse(circuit.to_text("blif"), "blif")
    assert (back.origin.inputs, back.origin.outputs) == (("1", "2", "spare"), ("4", "1"))
    assert equivalent(circuit, back)


def test_blif_rows_constants_and_continuation():
    text = (
        ".model m\n.inputs a \\\n b\n.outputs f one zero\n.names a b f\n1- 0\n-1 0\n.names one\n1\n.names zero\n.end\n"
    )
    assert [table(form, "ab") for form in RuleSet.parse(text, "blif").values()] == [[1, 0, 0, 0], [1] * 4, [0] * 4]


@pytest.mark.parametrize(
    ("format", "text", "line", "column", "cause"),
    [
        ("rules", "r = a\ns = (a & b\nt = c\n", 2, 5, "never closed"),
        ("rules", "r = a\n\nr = b\n", 3, 1, "duplicate name"),
        ("rules", "r = a &\n    @k\n", 2, 5, "@k is not defined"),
        ("rules", "r = a &\ns = b\n", 1, 8, "ends too early"),
        ("rules", "r = a\nb & c\n", 2, 1, "name = expression"),
        ("rules", "r =\n", 1, 4, "empty"),
        ("lof", "r = (a\n b]\n", 2, 3, "does not match"),
        ("bnet", "a, b\nc, d &\n", 2, 7, "ends too early"),
        ("bnet", "a, b\nc = d\n", 2, 1, "target, function"),
        ("csv", "name,rule\nr,a & (b\n", 2, 7, "cell B2"),
        ("pla", ".i 2\n.o 1\n11 1\n1 1\n00 1\n", 4, 1, "wrong width"),
        ("pla", ".i 2\n.o 1\n111 1\n", 3, 1, "wrong width"),
        ("pla", ".i 2\n.o 1\n1x 1\n", 3, 2, "'x'"),
        ("pla", ".i 1\n.o 1\n.type fr\n- 1\n0 0\n", 4, 1, "line 5"),
        ("blif", ".inputs a\n.outputs q\n.latch a q\n", 3, 1, "combinational"),
        ("blif", ".outputs f\n.names x f\n1 1\n", 2, 8, "x is neither"),
        ("bench", "OUTPUT(a)\na = NOT(b)\nb = NOT(a)\n", 2, 1, "depends on itself"),
    ],
)
def test_bad_files_name_line_column_and_cause(format, text, line, column, cause):
    with pytest.raises(InputError) as caught:
        RuleSet.parse(text, format)
    assert (caught.value.place.line, caught.value.place.column) == (line, column)
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    ("text", "format", "cause"),
    [
        ("r = @k\n@k = a", "bnet", "no references"),
        ("r = x > 1", "bnet", "condition"),
        ("r = `a b`", "bnet", "cannot name"),
        ("r = !r", "blif", "combinational"),
        ("r = a", "pla", "read-only"),
    ],
)
def test_a_format_refuses_what_it_cannot_hold(text, format, cause):
    with pytest.raises(InputError, match=cause):
        RuleSet.parse(text).to_text(format)


def test_names_stay_text_in_a_spreadsheet():
    rules = RuleSet({"=SUM(A1)": "@k"}, {"k": "a"})
    text = rules.to_text("csv")
    assert text == "name,rule\n @k,a\n =SUM(A1), @k\n"
    assert RuleSet.parse(text, "csv") == rules


def test_published_literal_counts(data):
    assert sum(RuleSet.read(path).literals for path in (data / "logic" / "pla").glob("*.pla")) == 292_566
    assert sum(RuleSet.read(path).literals for path in (data / "logic" / "bnet").glob("*.bnet")) == 98_294
