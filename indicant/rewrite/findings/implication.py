"""Which of many rules imply which others. Simulation rules out nearly every pair, and the reasoner decides the rest."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count, product, starmap
from typing import NamedTuple

from indicant.errors import Undecided
from indicant.forms.evaluation import fold
from indicant.forms.form import MARK, Form, walk
from indicant.proof import Reasoner
from indicant.runtime.progress import Progress

_RANDOM_CASES = 2048
_ASSUMED_CASES = 512
_WITNESSES = 4


class Subject(NamedTuple):
    """A rule that is not constant, encoded, with the assumptions that bear on it."""

    on: Form
    off: Form
    given: Form
    topics: frozenset[object]


class Order(NamedTuple):
    """Rules by their positions."""

    groups: list[list[int]]
    """Of equivalent rules; a rule may be alone in its own."""
    edges: list[tuple[int, int]]
    """The implications between the groups' first rules that do not follow from others."""
    undecided: list[int]


def _signatures(subjects: list[Subject], reasoner: Reasoner) -> list[tuple[int, int]]:
    """The cases in which each rule fires, and does not. Rules that seldom do either get cases of their own."""
    generator = random.Random(0)
    forms = [form for subject in subjects for form in (subject.on, subject.off)]
    leaves = [node for node in walk(*forms) if node.name]
    cases = {leaf: bytearray(generator.randbytes(_RANDOM_CASES // 8)) for leaf in leaves}

    def witness(form: Form) -> dict[Form, bool]:
        return {leaf: value for leaf, value in (reasoner.witness([form], generator) or {}).items() if leaf in cases}

    def adjust(case: int, values: dict[Form, bool]) -> None:
        for leaf, value in values.items():
            cases[leaf][case >> 3] = cases[leaf][case >> 3] & ~(1 << case % 8) | value << case % 8

    def simulate(count: int) -> list[int]:
        columns = {leaf: int.from_bytes(column, "little") for leaf, column in cases.items()}
        return fold(forms, columns.__getitem__, (1 << count) - 1)

    for given in dict.fromkeys(subject.given for subject in subjects if subject.given is not MARK):
        for case in range(_ASSUMED_CASES):  # chance alone would seldom satisfy many assumptions
            adjust(case, witness(given))
    masks = simulate(_RANDOM_CASES)
    rare = [form for form, mask in zip(forms, masks, strict=True) if mask.bit_count() < 4 * _WITNESSES] * _WITNESSES
    # Witnesses that have no atom in common share a case. Otherwise the cases would grow with the rules.
    taken, placed = dict.fromkeys(leaves, 0), []
    for values in map(witness, rare):
        busy = 0
        for leaf in values:
            busy |= taken[leaf]
        free = ~busy & busy + 1
        for leaf in values:
            taken[leaf] |= free
        placed.append((_RANDOM_CASES + free.bit_length() - 1, values))
    size = max((case for case, _ in placed), default=_RANDOM_CASES) // 8 + 1
    for column in cases.values():
        column += generator.randbytes(size - len(column))
    for case, values in placed:
        adjust(case, values)
    masks = simulate(8 * size)
    return list(zip(masks[::2], masks[1::2], strict=True))


def _closures(subjects: list[Subject], reasoner: Reasoner, progress: Progress | None) -> tuple[list[int], list[int]]:
    """For each rule, the mask of those that it implies; and the rules for which that is not known in full."""
    signatures, generator = _signatures(subjects, reasoner), random.Random(0)
    users: dict[object, list[int]] = defaultdict(list)
    for index, subject in enumerate(subjects):
        for each in subject.topics:
            users[each].append(index)
    numbers: dict[Form, int] = defaultdict(count(1).__next__)

    @cache
    def cubes(form: Form, holds: bool) -> list[frozenset[int]]:
        """A few ways to make a form hold, as signed numbers of atoms; or with all the signs turned."""
        models = (reasoner.witness([form], generator) or {} for _ in range(_WITNESSES))
        return [frozenset(numbers[leaf] * (1 if value == holds else -1) for leaf, value in m.items()) for m in models]

    # Rules that fire most often come first, so that most of a rule's implications are inherited, not proved.
    rank = {i: n for n, i in enumerate(sorted(range(len(subjects)), key=lambda i: signatures[i][1].bit_count()))}
    implied, undecided = [1 << index for index in range(len(subjects))], []
    for done, index in enumerate(rank):
        if progress:
            progress("comparing", done, len(subjects))
        subject, fires = subjects[index], signatures[index][0]
        related = set().union(*map(users.__getitem__, subject.topics))
        candidates = [other for other in related if not fires & signatures[other][1]]
        try:
            for other in sorted(candidates, key=rank.__getitem__, reverse=True):
                if implied[index] >> other & 1:
                    continue
                # Two witnesses that do not clash make one counterexample.
                pairs = product(cubes(subject.on, True), cubes(subjects[other].off, False))
                if not any(starmap(frozenset.isdisjoint, pairs)) and not reasoner.possible(
                    [subject.on, subjects[other].off]
                ):
                    implied[index] |= implied[other]
        except Undecided:
            undecided.append(index)
    return implied, undecided


def order_of(subjects: list[Subject], reasoner: Reasoner, progress: Progress | None) -> Order:
    implied, undecided = _closures(subjects, reasoner, progress)
    groups: dict[int, list[int]] = {}
    for index, closure in enumerate(implied):
        groups.setdefault(closure, []).append(index)
    firsts, edges = sum(1 << group[0] for group in groups.values()), []
    for closure, (first, *_) in groups.items():
        direct = closure & firsts & ~(1 << first)
        for other in _bits(direct):
            direct &= ~implied[other] | 1 << other
        edges += [(first, other) for other in _bits(direct)]
    return Order(list(groups.values()), edges, undecided)


def _bits(mask: int) -> Iterator[int]:
    return (one.start() for one in re.finditer("1", f"{mask:b}"[::-1]))
