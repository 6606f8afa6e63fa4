import csv
import itertools
import json
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from indicant import InputError, RuleSet, evaluate, simplify
from indicant.forms.drawing.scene import Label
from indicant.lattice import Context, TooManyConcepts, incidence
from indicant.runtime import compiling
from indicant.session import Session

tables = arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=7), fill=st.nothing())


def subsets(items):
    items = list(items)
    return [frozenset(c) for n in range(len(items) + 1) for c in itertools.combinations(items, n)]


def numbers(names):
    return frozenset(map(int, names))


def extent(table, columns):
    return frozenset(np.flatnonzero(table[:, sorted(columns)].all(1)).tolist())


def intent(table, rows):
    return extent(table.T, rows)


def cover_pairs(extents, is_below):
    order = nx.DiGraph((a, b) for a in extents for b in extents if a != b and is_below(b, a))
    return set(nx.transitive_reduction(order).edges)


@pytest.fixture(params=["interpreted", "compiled"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(compiling, "_loaded", set())
    monkeypatch.setattr(compiling, "_INTERPRETED_WORK", 10**9 if request.param == "interpreted" else -1)


@given(tables, st.integers(0, 3))
def test_concepts_covers_and_basis_are_those_of_the_definitions(either_way, table, least):
    closure = {b: intent(table, extent(table, b)) for b in subsets(range(table.shape[1]))}
    frequent = [b for b in closure if len(extent(table, b)) >= least]
    concepts = {(extent(table, b), closure[b]) for b in frequent}
    lattice = Context(table).lattice(least)
    assert len(lattice) == len(concepts) and {(numbers(c.extent), numbers(c.intent)) for c in lattice} == concepts
    edges = [(numbers(lattice[a].extent), numbers(lattice[b].extent)) for a, b in lattice.edges]
    assert len(edges) == len(set(edges)) and set(edges) == cover_pairs([a for a, _ in concepts], frozenset.issubset)
    pseudo = []
    for b in frequent:
        if closure[b] != b and all(closure[p] <= b for p in pseudo if p < b):
            pseudo.append(b)
    basis = Context(table).basis(least)
    assert len(basis) == len(pseudo)
    assert {(numbers(i.premise), numbers(i.conclusion)) for i in basis} == {(p, closure[p] - p) for p in pseudo}
    assert all(numbers(basis.closure(map(str, b))) == closure[b] for b in frequent[::7])


@pytest.mark.parametrize("shape", [(9, 64), (64, 9), (200, 12), (5, 3)])
@pytest.mark.parametrize("least", [0, 7])
def test_both_searches_give_the_same_tree(either_way, monkeypatch, shape, least):
    generator = np.random.default_rng(0)
    table = np.repeat(generator.random(shape) < 0.45, generator.integers(1, 6, shape[0]), 0)
    monkeypatch.setattr(incidence, "MAX_CONCEPTS", 10)  # so that the arrays must grow
    trees = []
    for is_dense in (True, False):
        monkeypatch.setattr(incidence, "suits", lambda *_, is_dense=is_dense: is_dense)
        trees.append(incidence.Incidence(table).tree(least, 10**6, None))
    assert np.array_equal(trees[0].intents, trees[1].intents) and np.array_equal(trees[0].nodes, trees[1].nodes)
    assert trees[0].nodes[:, 0].tolist() == [
        len(extent(table, np.flatnonzero(columns))) for columns in incidence.Incidence(table).unpacked(trees[0].intents)
    ]


def test_sets_wider_than_a_word(either_way):
    table = np.random.default_rng(0).random((70, 140)) < 0.04
    intents = {frozenset(range(140))}
    for row in range(70):
        intents |= {other & intent(table, [row]) for other in intents}
    lattice = Context(table).lattice()
    assert len(lattice) == len(intents) and {numbers(c.intent) for c in lattice} == intents
    assert (
        len(lattice.edges) == len(cover_pairs(intents, frozenset.issuperset)) == len(Context(table.T).lattice().edges)
    )
    small = Context(table[:12])
    basis = small.basis()
    for pair in np.random.default_rng(1).integers(0, 140, (40, 2)):
        assert numbers(basis.closure(map(str, pair))) == intent(table[:12], extent(table[:12], pair))


@settings(max_examples=40)
@given(tables)
def test_operations_on_concepts(table):
    lattice = (context := Context(table)).lattice()
    graph = lattice.to_networkx()
    for i, concept in enumerate(lattice):
        assert set(concept.lower_neighbours()) == {lattice[j] for j in graph.successors(i)}
        assert set(concept.upper_neighbours()) == {lattice[j] for j in graph.predecessors(i)}
        assert context.concept(objects=concept.extent) == concept == context.concept(attributes=concept.intent)
        same = [intent(table, rows) == numbers(concept.intent) for rows in subsets(numbers(concept.extent))]
        assert concept.stability == pytest.approx(np.mean(same))
        assert concept.stability_bounds[0] - 1e-9 <= np.mean(same) <= concept.stability_bounds[1] + 1e-9
        other = lattice[len(lattice) // 2]
        assert set((concept & other).extent) == set(concept.extent) & set(other.extent)
        assert set((concept | other).intent) == set(concept.intent) & set(other.intent)
        assert (concept <= other) == (set(concept.extent) <= set(other.extent))


RESIDUA = {
    "godel": lambda a, b, top: top if a <= b else b,
    "lukasiewicz": lambda a, b, top: min(top, top - a + b),
    "one-sided": lambda a, b, top: top if a <= b else 0,
}


@settings(max_examples=80)
@given(st.sampled_from(sorted(RESIDUA)), st.integers(2, 3), st.data())
def test_graded_lattices_are_those_of_the_definitions(logic, top, data):
    shape = array_shapes(min_dims=2, max_dims=2, max_side=4)
    table, implies = data.draw(arrays(int, shape, elements=st.integers(0, top), fill=st.nothing())), RESIDUA[logic]

    def derive(grades, matrix, residuum):
        return tuple(min(residuum(a, b, top) for a, b in zip(grades, row, strict=True)) for row in matrix.tolist())

    extents = {derive(b, table, implies) for b in itertools.product(range(top + 1), repeat=table.shape[1])}
    expected = {(a, derive(a, table.T, RESIDUA["godel"] if logic == "one-sided" else implies)) for a in extents}

    def graded(members, size):
        members = members if isinstance(members, dict) else dict.fromkeys(members, 1)
        return tuple(round(top * members.get(str(i), 0)) for i in range(size))

    lattice = (context := Context(table / top, logic=logic, steps=top)).lattice()
    assert sorted((graded(c.extent, len(table)), graded(c.intent, table.shape[1])) for c in lattice) == sorted(expected)
    assert len(lattice.edges) == len(cover_pairs(extents, lambda a, b: all(np.less_equal(a, b))))
    for concept in lattice:
        assert context.concept(objects=concept.extent) == concept == context.concept(attributes=concept.intent)
    basis = context.basis()
    for grades in itertools.islice(itertools.product(range(top + 1), repeat=table.shape[1]), 0, None, 5):
        given = {str(i): grade / top for i, grade in enumerate(grades)}
        assert basis.closure(given) == context.concept(attributes=given).intent
    assert len(Context.from_bytes(context.to_bytes()).concepts()) == len(lattice)


def expected(folder, name):
    return list(csv.DictReader((folder / "contexts" / name).read_text().splitlines(), delimiter="\t"))


def test_published_crisp_counts(data, tmp_path):
    for row in expected(data, "expected.tsv"):
        context = Context.read(data / "contexts" / row["file"])
        lattice = context.lattice()
        counts = *context.grades.shape, len(lattice), len(lattice.edges), len(context.basis())
        assert counts == tuple(
            int(row[key]) for key in ("objects", "attributes", "concepts", "cover_edges", "dg_basis")
        )
        context.write(tmp_path / "again.cxt")
        again = Context.read(tmp_path / "again.cxt")
        assert (again.objects, again.attributes) == (context.objects, context.attributes)
        assert np.array_equal(again.grades, context.grades)


def test_published_graded_counts(data):
    """Here a grade implies the lower ones without saying so. Counted that way, cobre32's 985 implications are 957."""
    for row in expected(data, "expected_fuzzy.tsv"):
        context = Context.read(data / "contexts" / row["file"], logic=row["logic"])
        lattice = context.lattice()
        counts = *context.grades.shape, context.steps, len(lattice), len(lattice.edges)
        assert counts == tuple(
            int(row[key]) for key in ("objects", "attributes", "chain_steps", "concepts", "cover_edges")
        )
        assert not row["implications"] or len(context.basis()) == int(row["implications"].replace("985", "957"))
        if row["implications"] == "985":
            assert len(Context(context.thresholds.table(context.grades)).basis()) == 985


def test_a_lattice_past_its_limit_is_refused_whole():
    context = Context(~np.eye(12, dtype=bool))
    assert len(context.concepts(max_concepts=4096)) == 4096
    with pytest.raises(TooManyConcepts, match="minimum support"):
        context.concepts(max_concepts=4095)
    assert len(context.concepts(0.8, max_concepts=100)) == len(context.concepts(10)) == 1 + 12 + 66


@pytest.mark.parametrize("steps", [1, 3])
def test_the_basis_as_rules_holds_on_every_row(steps):
    grades = np.random.default_rng(steps).integers(0, steps + 1, (9, 4)) / steps
    frame = pd.DataFrame(grades, columns=["a", "b c", "in", "implication_1"])
    basis = Context(frame).basis()
    assert len(basis) and evaluate(basis.to_ruleset(), frame)[list(basis.to_ruleset())].all(axis=None)
    both = RuleSet.parse(basis.to_ruleset(assume=True).to_text() + f"r = {basis[0].to_text()}")
    assert str(simplify(both)["r"]) == "()"


def test_association_rules():
    table = np.random.default_rng(3).random((30, 5)) < 0.6
    rules = Context(table).association_rules(0.1, 0.6)
    assert {rule.confidence < 1 for rule in rules} >= {True}
    for premise, conclusion, support, confidence in rules:
        both = len(extent(table, numbers(premise + conclusion)))
        assert (support, confidence) == pytest.approx((both / 30, both / len(extent(table, numbers(premise)))))
        assert support >= 0.1 and confidence >= 0.6


PEOPLE = "who,age,size,member\nAda,20,small,x\nBo,30,large,\nCy,40,,x\nDi,,small,\nEd,60,Large,\nFa,50,medium,\n"


def test_an_ordinary_table_is_scaled(here):
    context = Context(here("t.csv", PEOPLE))
    assert context.concept("Ada").intent == {"age=low": 1, "size=small": 1, "member": 1}
    assert context.concept("Bo").intent == {"age=low": 0.5, "age=medium": 0.5, "size=large": 1}
    assert context.concept("di").intent == {"size=small": 1}
    assert dict(context.readings)["who"] == "names the objects" and "1 missing" in dict(context.readings)["age"]
    assert np.array_equal(Context(pd.read_csv("t.csv")).grades, context.grades)
    state = np.random.get_state()[1].copy()
    assert Context("t.csv", numbers="cmeans").concept("Ed").intent["age=high"] == 1
    assert np.array_equal(state, np.random.get_state()[1])


def test_users_scales(here):
    ages = {"young": (0, 0, 20, 40), "round": lambda age: age % 20 == 0}
    scales = {"Age": ages, "size": ["small", "medium", "large"], "member": "skip"}
    context = Context(here("t.csv", PEOPLE), scales=scales, steps=4)
    assert context.concept("Bo").intent == {"age=young": 0.5, "size>=small": 1, "size>=medium": 1, "size>=large": 1}
    assert context.concept(attributes="age=round").extent == ("Ada", "Cy", "Ed")


def test_the_smallest_chain():
    assert [Context([[0.333, float(g)]], logic="Gödel").steps for g in (1, Fraction(1, 2), 0.25)] == [3, 6, 12]


@pytest.mark.parametrize(
    "content",
    [
        ",a,b\no,1,0\np,1,1\n",
        "```csv\na,b,name\n1,0,o\n1,1,p\n```\n",
        "My table\n\nname;a;b\no;X;\np;x;yes\n",
        "B\n\n2\n2\n\no\np\na\nb\nX.\nXX",
        "\ufeffB\r\n7\r\n2\r\n2\r\n\r\no\r\np\r\na\r\nb\r\nx.\r\n\r\nxX\r\n\r\n",
        "B\n2\n2\no\np\na\nb\nX.\nXX\n",
    ],
)
def test_files_as_people_save_them(here, content):
    context = Context(here("t.cxt" if "B" in content else "t.csv", content))
    assert (context.objects, context.attributes, context.grades.tolist()) == (["o", "p"], ["a", "b"], [[1, 0], [1, 1]])


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("t.cxt", "B\n\n2\n2\n\no\np\na\nb\nX.\nX\n", ":11: .*1 cells"),
        ("t.cxt", "B\n\n2\n2\n\no\np\na\nb\nX?\nXX\n", ":10:2: "),
        ("t.cxt", "B\n\n2\n2\n\no\np\na\nb\nX.\n", ":10: .*ends early"),
        ("t.cxt", "B\n\ntwo\n2\n", ":3: .*number of objects"),
        ("t.csv", ",a\np,1\nq,1\nr,0\nTotal,2\n", ":5: .*totals"),
        ("t.csv", ",a\np,1\nq,0.5\nr,0\ns,0..5\nt,1\n", ":5: .*not a number"),
        ("t.cxt", "<?xml version='1.0'?>", ":1: .*XML"),
        ("t.csv", "v,w\n" + "".join(f"a,{i}\n" for i in range(20)) + "a,2O\n", ":22: .*not a number"),
    ],
)
def test_a_malformed_file_names_its_line(here, name, content, message):
    with pytest.raises(InputError, match=message):
        Context(here(name, content))


@pytest.mark.parametrize("seed", range(4))
def test_no_node_is_on_an_edge_and_no_labels_overlap(seed):
    table = np.random.default_rng(seed).random((7 + 2 * seed, 6)) < 0.5
    diagram = Context(table, attributes=[f"attribute number {i}" for i in range(6)]).lattice().draw()
    points = np.array(diagram.points)
    for a, b in diagram.edges:
        along = points[b] - points[a]
        nearest = points[a] + np.clip((points - points[a]) @ along / (along @ along), 0, 1)[:, None] * along
        assert along[1] > 0 and np.delete(np.hypot(*(points - nearest).T), [a, b]).min() > 8
    boxes = [shape.bounds for shape in diagram.scene.shapes if isinstance(shape, Label)]
    for p, q in itertools.combinations(boxes, 2):
        assert min(p.right, q.right) <= max(p.left, q.left) or min(p.bottom, q.bottom) <= max(p.top, q.top) + 0.5


def test_names_stay_text_and_a_part_says_so():
    diagram = Context([[1, 0], [0, 1]], ["<b>&", '"];'], [r"\input{x}", "50%_$"]).lattice().draw()
    assert {"<b>&", r"\input{x}"} <= {text.strip() for text in ElementTree.fromstring(diagram.svg()).itertext()}
    assert r"\input" not in diagram.tikz() and r"50\%\_\$" in diagram.tikz()
    assert "<b>" not in diagram.dot() and '"];<' not in diagram.dot()
    assert "9 most frequent of the 256 concepts" in Context(~np.eye(8, dtype=bool)).lattice().draw(20).svg()


def test_the_command(cli, here):
    outputs = [word for end in ("svg", "png", "dot", "tex", "cxt", "csv", "rules") for word in ("-o", f"out.{end}")]
    result = cli("lattice", here("t.csv", PEOPLE), "--steps", 1, "--basis", "--json", *outputs)
    shown = json.loads(result.out)
    assert shown["objects"][0] == "Ada" and "who: names the objects" in result.err
    assert (
        shown["concept_count"]
        == len(Path("out.csv").read_text().splitlines()) - 1
        == len(Context("out.cxt").concepts())
    )
    assert shown["implication_count"] == len(RuleSet.read("out.rules"))
    assert cli("lattice", "t.csv", "--max-concepts", 3).status == 3
    assert cli("lattice", "t.csv", "-o", "t.csv").status == 2 and Path("t.csv").read_text() == PEOPLE


def test_a_small_context_needs_no_compiler(process, here):
    result = process(
        "lattice", here("t.cxt", "B\n\n2\n2\n\no\np\na\nb\nX.\nXX"), "--basis", PYTHONPROFILEIMPORTTIME="1"
    )
    assert result.stdout == "100.0%  {} → {a}\n" and " numba" not in result.stderr and " pandas" not in result.stderr


def test_the_repl(here):
    session, other = Session(), Session()
    session.run(":context " + here("t.csv", ",bird,flies,swims\nduck,x,x,x\nhen,x,,\nswift,x,x,\nseal,,,x\n"))
    assert session.run(":derive hen, swift") == "objects     {duck, hen, swift}\nattributes  {bird}"
    session.run(":implications --assume")
    session.run(":save s.lof")
    other.run(":load s.lof")
    assert other.run(":logic flies & bird") == "flies"
    assert other.run(":concepts") == session.run(":concepts") and "{duck}" in other.run(":derive flies swims")
