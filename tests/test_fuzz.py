import json

import pytest

from indicant import InputError, RuleSet
from tests import fuzz

TARGETS = fuzz.targets()


@pytest.mark.parametrize("target", TARGETS)
def test_each_reader_takes_a_sample_so_that_fuzzing_starts_from_valid_input(target, here):
    for reader, samples in TARGETS[target]:
        assert reader(samples[0]) is not None


def test_a_brace_in_a_string_survives_the_lof_notation():
    rules = RuleSet({"r": 'a & t == "}" | u == "(}<"', "s": "x > 1"})
    assert dict(RuleSet.parse(rules.to_text("lof"), "lof")) == dict(rules)


def test_no_name_in_a_circuit_joins_two_lines():
    assert list(RuleSet.parse(RuleSet.parse(".model m\\ x\n.inputs a\n.outputs a\n", "blif").to_text(), "blif")) == [
        "a"
    ]
    with pytest.raises(InputError, match="cannot name a signal"):
        RuleSet.parse(".inputs unused\\ a\n.outputs a\n", "blif").to_text()


def test_a_keyword_is_no_integer_variable():
    with pytest.raises(InputError, match="names of variables"):
        RuleSet.parse("integer age\nand b")
    assert RuleSet.parse("integer `and`").integers == {"and"}


@pytest.mark.parametrize(
    ("suffix", "change"), [(".model", {"soft_atoms": "x"}), (".memory", {"relations": list("abc")})]
)
def test_a_manifest_that_does_not_fit_is_refused(suffix, change):
    manifest = json.loads(fuzz.manifest(suffix))
    manifest["content"] |= change
    with pytest.raises(InputError, match="altered"):
        fuzz.saved(suffix, json.dumps(manifest))
