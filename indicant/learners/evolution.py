"""Evolving Neos: structural mutation, selected by the energy that each earns in a life of learning."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from itertools import islice, product

import numpy as np

from indicant.backends import Backend, Batch, cross_entropy, resolve
from indicant.backends.neo import Neo
from indicant.backends.protocol import Array, Checked
from indicant.errors import InputError
from indicant.forms import Form, Registry, RuleSet, atom, call, cross, reentry
from indicant.forms.form import conjunction, substitute
from indicant.rewrite import simplify
from indicant.runtime.progress import Progress
from indicant.search import beam_search

MAX_INPUTS, MAX_NODES = 8, 6
_PARENTS, _BROOD, _TICKS = 10, 3, 1000
_UPKEEP, _LINK_UPKEEP = 0.004, 0.001
"""The energy that a node, and a link, takes at each tick."""


def _child(parent: Neo, generator: np.random.Generator, mutates: bool, grows: bool) -> Neo:
    child, first = copy(parent), parent.inputs + 1
    child.weights, child.links, child.firing = parent.weights.copy(), parent.links.copy(), parent.firing.copy()
    kind, node, source = generator.random(), *(int(generator.integers(size)) for size in child.links.shape)
    if mutates and kind < 0.3 and grows and len(child.firing) < MAX_NODES:  # a new first node, which the output reads
        child.links = np.insert(np.insert(child.links, first, False, 1), 0, False, 0)
        child.weights = np.insert(np.insert(child.weights, first, 0, 1), 0, 0, 0)
        child.links[0, :first] = child.links[-1, first] = True
        child.weights[-1] *= 0.3  # an output that is sure of itself would never try the new node
        child.weights[0, :first], child.firing = generator.normal(0, 2, first), np.append(-1.0, child.firing)
    elif mutates and kind < 0.4 and node + 1 < len(child.firing):
        child.links, child.weights = (
            np.delete(np.delete(m, node, 0), first + node, 1) for m in (child.links, child.weights)
        )
        child.firing = np.delete(child.firing, node)
    elif mutates and kind < 0.7:
        child.links[node, source] ^= True
        child.weights[node, source] = generator.normal() * child.links[node, source]
    elif mutates:
        child.weights[node] += generator.normal(size=child.links.shape[1]) * child.links[node]
    return child


def evolve(
    inputs: Array,
    outputs: Array,
    backend: str | Backend = "neo",
    generations: int = 150,
    seed: int = 0,
    *,
    in_order: bool = False,
    grows: bool = True,
    selects: bool = True,
    progress: Progress | None = None,
) -> Neo:
    """The fittest Neo for rows of truth values, which it sees as ±1. Children inherit what their parents have learned.

    A life is 1,000 rows drawn at random or, `in_order`, a stretch of them; then it can pay to remember.
    """
    generator, rule = np.random.default_rng(seed), resolve(backend)
    signs, labels = 2 * np.asarray(inputs, float) - 1, np.asarray(outputs, int)
    if signs.ndim != 2 or not 1 <= signs.shape[1] <= MAX_INPUTS or (abs(signs) != 1).any() or len(labels) != len(signs):
        raise InputError(f"a Neo needs rows of 1 to {MAX_INPUTS} truth values, none missing, and an output for each")

    def lives(parents: list[Neo]) -> list[Neo]:
        start = int(generator.integers(max(1, len(labels) - _TICKS)))
        rows = (
            np.arange(start, min(start + _TICKS, len(labels)))
            if in_order
            else generator.integers(len(labels), size=_TICKS)
        )
        children = [_child(parent, generator, rank > 0, grows) for parent in parents for rank in range(_BROOD)]
        for child in children:
            child.energy = -len(rows) * (_UPKEEP * len(child.firing) + _LINK_UPKEEP * child.links.sum())
            Checked(rule, child, cross_entropy).step(Batch(signs[rows], labels[rows]))
        return children

    fittest = Neo(signs.shape[1], seed=generator)
    rounds = beam_search(
        [fittest] * _PARENTS, lives, lambda neo: neo.energy if selects else generator.random(), _PARENTS
    )
    for generation, (kept, _) in enumerate(islice(rounds, generations)):
        fittest = kept[0]
        if progress:
            progress("evolving", generation, generations)
    return fittest


def _threshold(bias: float, terms: list[tuple[float, Form, float]]) -> Form:
    """Where a sum is positive. A term is a weight, its variable, and that variable's value when it is false."""

    cases = []
    for values in product((False, True), repeat=len(terms)):
        if (
            bias + sum(weight * (1 if value else low) for (weight, _, low), value in zip(terms, values, strict=True))
            > 0
        ):
            cases.append(
                conjunction(leaf if value else cross(leaf) for (_, leaf, _), value in zip(terms, values, strict=True))
            )
    return simplify(call(cases))


def read_out(neo: Neo, names: Sequence[str], output: str = "output", low: float = -1) -> RuleSet:
    """What a Neo does when each node takes its likelier value. `low` is how it has been shown a false input.

    A node that is read as it was at the last tick becomes state: a ReEntry, which starts false.
    """
    now: dict[Form, Form] = {}
    for node, (weights, links) in enumerate(zip(neo.weights.tolist(), neo.links, strict=True)):
        others = (atom(f"\n{other}") if other < node else reentry(f"n{other}") for other in range(len(neo.firing)))
        leaves = [*map(atom, names), None, *others]
        terms = [
            (weights[j], leaf, low if j < neo.inputs else -1)
            for j, leaf in enumerate(leaves)
            if leaf is not None and links[j]
        ]
        bias = weights[neo.inputs] * links[neo.inputs]
        now[atom(f"\n{node}")] = simplify(substitute(_threshold(bias, terms), dict(now)))
    values = list(now.values())
    entries: dict[str, Form] = {}
    pending = [values[-1]]
    while pending:
        for leaf in pending.pop().leaves:
            if leaf is reentry(leaf.name) and leaf.name not in entries:
                pending.append(entries.setdefault(leaf.name, values[int(leaf.name[1:])]))
    # Off a cycle an entry would be an abbreviation, and lose its delay. A contradiction puts it on one.
    state = Registry(entries).state
    entries = {key: form if key in state else form | (reentry(key) & ~reentry(key)) for key, form in entries.items()}
    return RuleSet({output: values[-1]}, entries)
