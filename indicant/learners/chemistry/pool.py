"""A weighted pool of laws, kept by expand and shrink (ActPC-Geom, sections 2.1.3 and 12)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.errors import InputError
from indicant.forms import Form
from indicant.learners.chemistry.candidates import candidates, canonical
from indicant.learners.chemistry.pairs import Pair
from indicant.minimise import Budget
from indicant.rewrite.engine import directions, normalise, rewrites
from indicant.rewrite.laws import Law, fault_of
from indicant.runtime.progress import Progress
from indicant.search import beam_search

MAX_LAWS = 30
_ROUNDS, _PROPOSING_PAIRS, _NEWCOMERS, _CHAINED_NEWCOMERS = 8, 250, 40, 12
_LEAST_WEIGHT = 0.1
_SWEEPS, _MATCHING_STEPS = 60, 3000


class WeightedLaw(NamedTuple):
    law: Law
    weight: float
    """From 0 to 1: how far the pool relies on it for the pairs that it explains."""
    support: int
    """The pairs that it explains."""


class Induction(NamedTuple):
    laws: list[WeightedLaw]
    """All proved sound; the best supported first."""
    unexplained: list[Pair]
    unsound: list[str]
    """Why laws that several pairs suggested were refused."""

    def rewrite(self, form: Form) -> Form:
        return normalise(form, [law for law, _, _ in self.laws]).form

    def to_text(self) -> str:
        """A .laws file."""
        return "".join(f"{law}  # weight {weight:.2f}, {support:,} pairs\n" for law, weight, support in self.laws)


def _weights(hits: Array, price: float) -> Array:
    """The delta rule: a law's weight follows the error that is left on the pairs which it explains, less its price.

    A general law takes the error away from its special cases, and their weights fall to 0.
    """
    weights, errors, counts = np.zeros(hits.shape[1]), np.ones(len(hits)), hits.sum(0)
    for _ in range(_SWEEPS):
        for law in np.flatnonzero(counts):
            change = np.clip(weights[law] + (errors @ hits[:, law] - price) / counts[law], 0, 1) - weights[law]
            weights[law] += change
            errors -= change * hits[:, law]
    return weights


def _size(law: Law) -> tuple[float, float]:
    """Of two laws of one length, the one with more variables is the more general."""
    return law.left.complexity - len(law.left.leaves) / 2, law.right.complexity


class _Pool:
    def __init__(self, pairs: Sequence[Pair], progress: Progress | None) -> None:
        self.pairs, self.progress = pairs, progress
        self.price = max(1.5, len(pairs) / 100)
        self.unexplained = list(range(len(pairs)))
        self.unsound: dict[Law, str] = {}
        self._sites = [pair.sites() for pair in pairs]
        self._canonical, self._fault, self._applies = cache(canonical), cache(fault_of), cache(self._in_one_step)
        self._suggested = cache(lambda pair: dict.fromkeys(map(self._canonical, candidates(pair))))

    def _in_one_step(self, law: Law) -> Array:
        among = directions((law,))
        steps = ([(rewrites(old, among, Budget(_MATCHING_STEPS)), new) for old, new in sites] for sites in self._sites)
        return np.array([any(step.result is new for found, new in sites for step in found) for sites in steps])

    def _chained(self, laws: Sequence[Law], rows: Iterable[int]) -> Array:
        """Which of these pairs end where the laws lead."""
        hits = np.zeros(len(self.pairs), bool)
        for row in rows:
            hits[row] = normalise(self.pairs[row].before, laws).form is self.pairs[row].after
        return hits

    def _proposed(self, laws: list[Law]) -> list[Law]:
        """The sound laws that most of the unexplained pairs suggest, as they stand or as the pool leaves them."""
        counts = Counter[Pair]()
        for done, row in enumerate(rows := self.unexplained[:: len(self.unexplained) // _PROPOSING_PAIRS + 1]):
            if self.progress:
                self.progress("proposing laws", done, len(rows))
            before, after = self.pairs[row]
            counts.update(
                (
                    self._suggested(Pair(before, after)) | self._suggested(Pair(normalise(before, laws).form, after))
                ).keys()
            )
        found: list[Law] = []
        for (left, right), count in counts.most_common(5 * _NEWCOMERS):
            law = Law("it", left, right, directed=True)
            if (fault := self._fault(law)) and count > 2 * self.price:
                self.unsound[law] = f"{left} => {right}, from {count:,} pairs: {fault}"
            if not fault and law not in laws:
                found.append(law)
        return found[:_NEWCOMERS]

    def _hits(self, old: list[Law], new: list[Law]) -> dict[Law, Array]:
        """The pairs that each law explains. One of several steps counts for each law that the pool needs for it."""
        hits = {law: self._applies(law).copy() for law in old + new}
        longer = ~np.any([np.zeros(len(self.pairs), bool), *hits.values()], axis=0)
        reached = self._chained(old, np.flatnonzero(longer))
        for law in old:
            hits[law] |= reached & ~self._chained([other for other in old if other != law], np.flatnonzero(reached))
        for law in new[:_CHAINED_NEWCOMERS]:
            hits[law] |= self._chained([*old, law], np.flatnonzero(longer & ~reached))
        return hits

    def _weighed(self, laws: list[Law], hits: dict[Law, Array]) -> list[WeightedLaw]:
        table = np.array([hits[law] for law in laws], float).reshape(len(laws), len(self.pairs)).T
        return list(map(WeightedLaw, laws, _weights(table, self.price).tolist(), table.sum(0).astype(int).tolist()))

    def _needed(self, laws: list[Law]) -> list[Law]:
        """Without those, the largest first, whose pairs the others explain too."""
        explained = self._explained(laws, np.ones(len(self.pairs), bool))
        for law in laws[::-1]:
            rest = [other for other in laws if other != law]
            still = self._explained(rest, explained)
            if explained.sum() - still.sum() <= self.price:
                laws, explained = rest, still
        self.unexplained = np.flatnonzero(~explained).tolist()
        return laws

    def expand(self, beam: list[WeightedLaw]) -> list[WeightedLaw]:
        old = [law for law, _, _ in beam]
        hits = self._hits(old, self._proposed(old))
        weighed = self._weighed(sorted(hits, key=lambda law: (-hits[law].sum(), _size(law))), hits)
        kept = [law for law, weight, _ in weighed if weight > _LEAST_WEIGHT]
        # Several small steps can pass for one large law, so simpler laws get their chance to undercut it.
        largest = max(map(_size, kept), default=(0, 0))
        simpler = [
            law for law, _, support in weighed if support > self.price and law not in kept and _size(law) < largest
        ]
        return self._weighed(
            self._needed(sorted(kept + sorted(simpler, key=_size)[:_CHAINED_NEWCOMERS], key=_size)), hits
        )

    def _explained(self, laws: list[Law], among: Array) -> Array:
        at_once = np.any([np.zeros_like(among), *map(self._applies, laws)], axis=0) & among
        return np.asarray(at_once | self._chained(laws, np.flatnonzero(among & ~at_once)))


def induce(pairs: Iterable[tuple[Form, Form]], progress: Progress | None = None) -> Induction:
    """The few sound laws that explain most pairs. A pair shows one step, or all the steps to a form that stays.

    >>> from indicant.learners.chemistry import parse_pairs
    >>> print(induce(parse_pairs("((x)) y => x y\\n(((p q))) => (p q)\\n(u ((v))) => (u v)")).laws[0].law)
    law 1: ((a)) => a
    """
    changed = [Pair(before, after) for before, after in pairs if before is not after]
    if not changed:
        raise InputError("no pair has two different sides, so there is nothing to learn")
    pool, kept = _Pool(changed, progress), list[WeightedLaw]()
    for beam, _ in islice(beam_search(kept, pool.expand, lambda law: law.weight * law.support, MAX_LAWS), _ROUNDS):
        has_settled, kept = {law for law, _, _ in beam} == {law for law, _, _ in kept}, beam
        if has_settled:
            break
    named = [found._replace(law=found.law._replace(name=f"law {number}")) for number, found in enumerate(kept, 1)]
    missed = [changed[row] for row in pool.unexplained]
    # A refused law is worth a word only if it would explain some of what is left.
    unsound = [why for law, why in pool.unsound.items() if pool._applies(law)[pool.unexplained].sum() > 2 * pool.price]
    return Induction(named, missed, unsound)
