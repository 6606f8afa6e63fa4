"""Files that this version saved, and that every later one must open. Never write them again."""

from pathlib import Path

from indicant.hdc import FactMemory
from indicant.lattice import Context
from indicant.learners import RuleList
from indicant.session import Session

SAVED = Path(__file__).parent / "saved"


def test_a_context():
    context = Context.from_bytes((SAVED / "drinks-1.context").read_bytes())
    assert (context.objects, context.attributes) == (["tea", "milk", "cocoa"], ["hot", "sweet"])
    assert (context.grades.tolist(), context.logic, context.steps) == ([[1, 0.5], [0, 1], [0.5, 0.5]], "godel", 2)


def test_a_memory_with_its_traces_answers_without_torch_and_can_still_change(process):
    result = process("ask", SAVED / "traces-1.memory", "[tea] / grows_in / lies_in", PYTHONPROFILEIMPORTTIME="1")
    assert result.stdout.startswith("Asia ") and "numba" in result.stderr and "torch" not in result.stderr
    memory = FactMemory.load(SAVED / "traces-1.memory")
    memory.add("tea", "grows_in", "Kenya")
    assert sorted(memory.ask("[tea] / grows_in").names) == ["India", "Kenya"]


def test_models_with_sums_and_with_soft_atoms():
    rows = {"x": [9.0, 1.0, 6.0, 4.0], "y": [1.0, 9.0, 2.0, 8.0]}
    summed, soft = (RuleList.load(SAVED / name) for name in ("sums-1.model", "soft-1.model"))
    assert summed.sums and soft.soft_atoms
    assert summed.predict(rows).tolist() == soft.predict(rows).tolist() == ["above", "below", "above", "below"]


def test_a_model_of_version_1_keeps_its_probabilities_on_missing_cells_and_new_categories():
    rules = RuleList.load(SAVED / "churn-1.model")
    rows = {"plan": ["trial", "yearly", "weekly"], "months": [None, 3, 30], "complaints": [0, None, 0]}
    for model in (rules, RuleList.from_bytes(rules.to_bytes())):
        assert model.predict_proba(rows)[:, 1].round(4).tolist() == [0.8022, 0.0738, 0.0339]


def test_a_model_with_a_null_test_and_stand_ins():
    rules = RuleList.load(SAVED / "visits-2.model")
    rows = {
        "deposit": [None, 5, 5, 5, 5],
        "nights": [1, 9, None, 9, 9],
        "room": ["twin", "suite", "suite", "twin", "loft"],
    }
    assert "deposit == null" in str(rules)
    assert rules.predict_proba(rows)[:, 1].round(2).tolist() == [1.0, 1.0, 0.38, 0.0, 0.17]


def test_a_session_with_vectors_facts_and_a_context():
    (session := Session()).run(f":load {SAVED / 'everything-1.lof'}")
    assert session.run(":unbind apple color").startswith("red ")
    assert session.run(":ask [tea] / grows_in").startswith("India ")
    assert "rings" in session.run(":derive Saturn")
    assert session.run(":space") == "dim 512, modulus 4, seed 3"


def test_models_that_tell_codes_apart_by_their_case():
    rows = {"grade": ["A", "a", "a", "b"], "tier": ["Tin", "Tin", "gold", "Tin"]}
    for name in ("grades-2.model", "grades-3.model"):
        rules = RuleList.load(SAVED / name)
        for model in (rules, RuleList.from_bytes(rules.to_bytes())):
            assert model.predict_proba(rows)[:, 1].round(2).tolist() == [1.0, 0.0, 1.0, 0.13]
            assert model.to_ruleset().declared("exact") == {"grade"}
