import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import datasets
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import cosine_similarity

from indicant.examples import example_path
from indicant.hdc import FactMemory, Space
from indicant.hdc.expansion import METHODS, Expansion
from indicant.session import Session
from indicant.study import study

GENERATOR = np.random.default_rng(0)
INPUTS, DEGREES = GENERATOR.normal(size=(400, 4)), GENERATOR.beta(0.3, 0.3, (400, 12))
NAMES = [f"c{i}" for i in range(12)]


@pytest.mark.parametrize("method", METHODS)
def test_new_rows_are_as_alike_as_in_kernel_pca(method):
    vectors = Expansion(NAMES, method=method, gamma=0.25).fit(INPUTS[:300]).embed(INPUTS[300:], DEGREES[300:])
    reference = cosine_similarity(KernelPCA(32, kernel="rbf", gamma=0.25).fit(INPUTS[:300]).transform(INPUTS[300:]))
    assert spearmanr(vectors.similarities(vectors).ravel(), reference.ravel())[0] > 0.97
    assert vectors.most_like(vectors[7], 1)[0][0] == 7


@pytest.mark.parametrize("space", [Space(), Space(2048, 2), Space(1024, 16)], ids=str)
def test_degrees_come_back_and_binding_spares_the_first_block(space):
    expansion = Expansion(NAMES, space).fit(INPUTS)
    vectors = expansion.embed(INPUTS, DEGREES)
    bound = (vectors * "role") >> 3
    assert np.array_equal(bound.similarity, vectors.similarity) and abs(expansion.degrees(bound) - DEGREES).mean() > 0.3
    assert abs(expansion.degrees((bound << 3) / "role") - DEGREES).mean() < 0.02


@pytest.fixture(scope="module")
def wine():
    frame = datasets.load_wine(as_frame=True).frame
    return frame, study(frame.assign(target=frame.target.map({0: "<b>one", 1: "$two$", 2: "three"})), "target")


def test_the_memory_agrees_with_the_context(wine, tmp_path):
    frame, found = wine
    found.save(tmp_path)
    memory = FactMemory.load(tmp_path / "study.memory").merged([("a", "b", "c")])
    rows, (first, second, *_), holds = (
        np.array(found.context.objects),
        found.concepts.concepts_,
        found.lattice.context.grades,
    )
    for question in (f"which rows have {first} and not {second}?", f"the rows of {first} but not the rows of {second}"):
        assert set(memory.ask(question).names) == set(rows[holds[:, 0] & ~holds[:, 1]])
    replies = memory.ask_all(f"what are the concepts of {row}" for row in rows)
    assert [[name in reply for name in found.concepts.concepts_] for reply in replies] == holds.tolist()
    assert "everything" in memory.ask(f"what lies above {first}")
    nearest = found.vectors.most_like(found.embed(frame[5:6])[0], 6)
    assert memory.ask(f"which rows are most like {rows[5]}").names == [rows[i] for i, _ in nearest[1:]]
    page = (tmp_path / "report.html").read_text()
    assert "<b>one" not in page and "&lt;b&gt;one" in page and set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_the_command_with_core_concepts_and_a_continuous_target(cli, here):
    core = here("core.rules", 'new = months < 12\nfickle = new & plan != "yearly"\n')
    result = cli("study", example_path("churn.csv"), "--target", "monthly_fee", "--core", core, "-o", "out", "--json")
    assert [concept["name"] for concept in json.loads(result.out)["concepts"]] == ["new", "fickle"]
    session = Session()
    session.run(":load out/study.memory")
    assert {line.split()[0] for line in session.run(":ask what lies above fickle").split("\n")} == {"new", "everything"}
    Path("mine").mkdir()
    here("mine/report.html", "mine")
    assert cli("study", example_path("churn.csv"), "--target", "left", "-o", "mine").status == 2


@pytest.mark.parametrize(
    "outcome", [2000 + INPUTS[:80, 0] + INPUTS[:80, 1] / 5, (INPUTS[:80, 0] > 0.3) * np.exp(INPUTS[:80, 0])]
)
def test_continuous_targets_far_from_zero_or_mostly_zero(outcome):
    found = study({"a": INPUTS[:80, 0], "y": outcome}, "y")
    holds = found.lattice.context.grades
    assert len(found.learned.model.classes_) > 1 and holds.any(0).all() and not holds.all(0).any()


@pytest.mark.parametrize("label", ["yes", "1", ">50K.", "not sure"])
def test_rows_are_found_by_their_class(label):
    is_labelled = INPUTS[:60, 0] + INPUTS[:60, 1] > 0
    table = {
        "guest": range(1, 61),
        "a": INPUTS[:60, 0],
        "b": INPUTS[:60, 1],
        "y": np.where(is_labelled, label, "other"),
    }
    found = study(table, "y", core={"wide": "a > 0", "tall": "b > -1"}, max_concepts=2)
    rows, is_wide, is_tall = np.array([f"row {n}" for n in range(1, 61)]), INPUTS[:60, 0] > 0, INPUTS[:60, 1] > -1
    for question, expected in {
        f"which rows are {label}": is_labelled,
        f"the rows of {label}": is_labelled,
        f"which rows have class {label}": is_labelled,
        f"which rows have wide and not {label}?": is_wide & ~is_labelled,
        f"which rows are {label} and not wide": is_labelled & ~is_wide,
        f"which rows have wide and tall but not {label}": is_wide & is_tall & ~is_labelled,
    }.items():
        assert expected.any() and set(found.memory.ask(question).names) == set(rows[expected]), question
    assert label not in found.memory.ask(f"the concepts of {rows[is_labelled][0]}")
