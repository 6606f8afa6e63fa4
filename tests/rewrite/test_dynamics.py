import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indicant import InputError, RuleSet, parse
from indicant.examples import example_path
from indicant.forms import Registry
from indicant.forms.soft import soft_value
from indicant.rewrite.dynamics import System, analyse, fixed_points, trace
from indicant.rewrite.dynamics.satisfying import cycles_up_to
from tests.oracle import cases, forms, value

NODES = "abcd"


def example(name, **clamped):
    return System(RuleSet.read(example_path(f"{name}.lof")), clamped)


@given(st.lists(forms(NODES + "u", 6), min_size=4, max_size=4), st.sampled_from([{}, {"a": 0}, {"u": 1}]))
def test_attractors_agree_with_the_state_graph(functions, clamped):
    text = RuleSet({f"next_{node}": form for node, form in zip(NODES, functions, strict=True)}).to_text("bnet")
    system = System(RuleSet.parse(text.replace("next_", "") + "keep, u & !u\n", "bnet"), clamped | {"keep": 0})
    synchronous, asynchronous = nx.DiGraph(), nx.DiGraph()

    def key(state):
        return tuple(int(state[name]) for name in NODES + "u")

    for case in cases(NODES + "u"):
        if all(case[name] == held for name, held in clamped.items()):
            wanted = {node: value(form, case) for node, form in zip(NODES, functions, strict=True)} | clamped
            synchronous.add_edge(key(case), key(case | wanted))
            asynchronous.add_edges_from((key(case), key(case | {node: wanted[node]})) for node in NODES)
    expected = [frozenset(states) for states in nx.attracting_components(synchronous)]
    found = analyse(system)
    for cycles in (found.cycles, cycles_up_to(system, 16, 100)):
        attractors = [*found.fixed_points.attractors, *cycles.attractors]
        assert sorted(sorted(map(key, states)) for states in attractors) == sorted(map(sorted, expected))
        assert all(
            synchronous.has_edge(key(cycle[i - 1]), key(cycle[i])) for cycle in attractors for i in range(len(cycle))
        )
    moving = [states for states in nx.attracting_components(asynchronous) if len(states) > 1]
    summaries = {
        (len(states), *(column[0] if len(set(column)) == 1 else None for column in zip(*states, strict=True)))
        for states in moving
    }
    assert len(found.attractors[0]) == len(moving)
    assert {(size, *map(values.get, NODES + "u")) for size, values in found.attractors[0]} == summaries
    for (state,) in found.fixed_points.attractors:  # a two-valued solution never contradicts the three-valued one
        assert any(all(solution[name] in (0.5, state[name]) for name in state) for solution in found.three_valued)


def test_the_oscillator():
    found = analyse(example("oscillator"))
    assert found.fixed_points == ([], True)
    assert found.cycles.attractors == [[{"@f": 0}, {"@f": 1}]]
    assert found.three_valued == [{"@f": 0.5}]
    assert trace(example("oscillator"), steps=4).signals == {"@f": [0, 1, 0, 1]}
    assert trace(example("oscillator"), steps=1, settle=True).signals == {"@f": [0.5]}


def test_the_memory():
    assert [solution["@f"] for solution in analyse(example("memory")).three_valued] == [0.5, 0, 1, 0]
    run = trace(example("memory"), {"a": [0, 1, 0, 0, 0], "b": [0, 0, 0, 1, 0]}, settle=True)
    assert run.signals["@f"] == [0, 1, 1, 0, 0]
    assert trace(example("memory"), start={"f": 1}, steps=2).signals["@f"] == [1, 1]


@pytest.mark.parametrize(("update", "seed"), [("sync", 0), *(("async", seed) for seed in range(10))])
def test_the_modulator_halves_the_frequency_in_any_order(update, seed):
    (start,) = fixed_points(example("modulator", a=1)).attractors[0]
    wave = trace(example("modulator"), {"a": [1, 0] * 8}, start, update=update, settle=True, seed=seed).signals["@f"]
    assert wave in ([0, 0, 1, 1] * 4, [1, 1, 0, 0] * 4)


def test_the_limit_is_reported():
    system = System(RuleSet.parse("".join(f"x{i}, x{i}\n" for i in range(30)), "bnet"))
    found = analyse(system, limit=5)
    assert (len(found.fixed_points.attractors), found.fixed_points.complete, found.cycles) == (5, False, None)
    assert "more than 5" in str(found) and "not searched" in str(found)


def test_outputs_follow_and_comparisons_stay_consistent():
    rules = RuleSet.parse("@on = t < 18 | @on & t < 22\nlamp = !@on")
    points = {tuple(state.values()) for (state,) in fixed_points(System(rules)).attractors}
    assert points == {(1, 1, 1, 0), (0, 1, 1, 0), (0, 1, 0, 1), (0, 0, 0, 1)}


def test_the_command(cli, here):
    network = here("p.bnet", "p53, damage & !mdm2\nmdm2, p53\n")
    assert json.loads(cli("dynamics", network, "--set", "p53=0", "--json").out)["fixed_points"] == [
        {"damage": 0, "p53": 0, "mdm2": 0},
        {"damage": 1, "p53": 0, "mdm2": 0},
    ]
    run = json.loads(cli("dynamics", network, "--start", "p53=1,damage=1", "--steps", "3", "--json").out)
    assert run["trace"]["p53"] == [1, 1, 0]
    assert "did you mean 'p53'" in cli("dynamics", network, "--set", "p35=0").err
    assert cli("dynamics", network, "--set", "p53=2").status == 2


def test_soft_values_follow_the_papers_algorithm():
    registry = Registry({"f": parse("((@f a) b)")})

    def paper(depth):
        return 0.5 if depth > 3 else (1 - (1 - paper(depth + 1)) * 0.8) * 0.9

    assert soft_value(parse("@f"), {"a": 0.2, "b": 0.1}, registry, max_depth=3) == pytest.approx(paper(1))
    with pytest.raises(InputError, match="b needs a value"):
        soft_value(parse("a b"), {"a": 1, "b": 2})
