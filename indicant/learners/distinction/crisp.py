"""The readable preset: crisp rules with learned votes, judged by description length on a replay window."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import partial
from math import inf, log

import numpy as np

from indicant.backends import Backend
from indicant.backends.protocol import Array
from indicant.learners.distinction.atoms import CrispRule, mentions
from indicant.learners.distinction.engine import Engine, Move
from indicant.learners.distinction.prices import Prices
from indicant.learners.distinction.proposals import Lead, Limits, Proposal, Proposer
from indicant.learners.distinction.votes import Fit
from indicant.learners.distinction.window import Window
from indicant.learners.features import Features

_WIDTHS = (4, 12), (2, 4)
"""Of the beam in a narrow and a wide search; for a small window, and a large one."""
_REVISED_A_STEP = 2
_LEADS, _SETTLED = 3, 6
_MAX_RESTARTED = 30
_SLACK = 0.5
"""By how much an estimate of a saving may fall short."""


class CrispStructure:
    """J is in nats: the window's loss, the price of the rules' text, and the price of energy.

    A mention of a feature costs one unit of energy, and pruning gives it back. Accuracy on the window earns it: a gain
    of ten points brings a tenth of the endowment. Its price is the fall in its logarithm, so the last units
    are dearest.
    """

    def __init__(
        self,
        features: Features,
        classes: int,
        backend: Backend,
        limits: Limits,
        capacity: int,
        energy: float,
        complexity_weight: float,
        energy_weight: float,
    ) -> None:
        self.features, self.classes, self.backend, self.limits = features, classes, backend, limits
        self.capacity, self.endowment = capacity, energy
        self.complexity_weight, self.energy_weight = complexity_weight, energy_weight
        self.window = Window(features, np.empty((0, len(features))), np.empty(0, int))
        self.rules = [CrispRule(-1, (), dict.fromkeys(range(classes)[classes == 2 :], 0.0))]
        self._serials = self._turn = 0
        self._paid_for: float | None = None
        self.may_be_forced = False
        self._is_barren = self._may_restart = False
        self._leads: list[tuple[float, Lead]] = []

    def clear(self) -> None:
        self._become(self._fitted(self.rules[:1]))
        self._paid_for, self._leads = None, []

    @property
    def complexity(self) -> float:
        return sum(mentions(rule.condition) for rule in self.rules)

    @property
    def names(self) -> Mapping[int, object]:
        return {rule.serial: rule.condition for rule in self.rules[1:]}

    @property
    def accuracy(self) -> float:
        return self.fit.accuracy

    @property
    def mean_loss(self) -> float:
        return float(self.fit.losses.mean())

    def energy_term(self, cost: float, energy: float) -> float:
        return self.energy_weight * log(energy / (energy - cost)) if cost < energy else inf

    def _fitted(self, rules: Sequence[CrispRule]) -> Fit:
        firing = np.array([self.window.holds(rule.condition) for rule in rules], np.float32).T
        return Fit(rules, firing, self.window.labels, self.classes, self.backend, self.prices)

    def observe(self, inputs: Array, labels: Array) -> float:
        """An empty batch replays the window."""
        if count := len(labels):
            inputs, labels = np.vstack([self.window.values, inputs]), np.append(self.window.labels, labels)
            self.window = Window(self.features, inputs[-self.capacity :], labels[-self.capacity :])
            self.prices = Prices.for_rows(len(self.window), self.complexity)
            self._may_restart = 2 * count >= len(self.window)  # not for each small batch of a stream
            self.fit, self._leads = self._fitted(self.rules), []
            self.may_be_forced = self._is_barren = False
        elif (prices := Prices.for_rows(len(self.window), self.complexity)).mention < self.prices.mention:
            self.prices = prices  # never back, on one window, or the rules could go round in a circle
            self.fit = self._fitted(self.rules)
        # Only what the rules add to the commonest class's share counts, since that changes as rows arrive.
        gain = self.accuracy - np.bincount(self.window.labels).max() / len(self.window)
        earlier, self._paid_for = self._paid_for, gain
        return 0.0 if earlier is None else self.endowment * float(gain - earlier)

    def adapt(self) -> Move:
        """The backend has settled the votes already, on each new window and in each successor state."""
        self.rules = self.fit.rules
        return Move("noop", self.fit.loss)

    def settle_on(self, values: Array, labels: Array) -> None:
        """Settle the votes on more rows than the window holds."""
        firing = np.ones((len(self.rules), len(labels)), np.float32)
        for truths, rule in zip(firing, self.rules, strict=True):
            for atom in rule.condition:
                truths *= atom.holds(values)
        self.rules = Fit(self.rules, firing.T, labels, self.classes, self.backend, self.prices).rules

    def _move(self, proposal: Proposal, is_settled: bool) -> Move:
        """Unless it is settled, its loss is the estimate."""
        old, new = proposal.old, proposal.new
        growth = self.prices.of(new) - self.prices.of(old) + self.prices.friction * (proposal.action != "prune")
        cost = (mentions(new.condition) if new else 0) - (mentions(old.condition) if old else 0)
        fit = self._fitted(proposal.applied_to(self.fit)) if is_settled else self.fit
        return Move(
            proposal.action, fit.loss - proposal.saving * (not is_settled), growth, cost, partial(self._become, fit)
        )

    def _become(self, fit: Fit) -> None:
        self.fit, self.rules, self._serials = fit, fit.rules, self._serials + 1

    def required(self) -> Move | None:
        """There is always a rule, as there is always one for each class in the paper."""
        if len(self.rules) > 1 or not self.may_be_forced:
            return None
        self.may_be_forced = False
        proposer = Proposer(
            self.window, self.fit, self.prices, self.limits._replace(atoms=1, features=1), self._serials
        )
        proposals = [proposal for lead in proposer.births(1) for proposal in proposer.follow(lead)]
        if not proposals:
            warnings.warn("no feature varies, so there is no rule; the commonest class is predicted", stacklevel=2)
            self._is_barren = True
            return None
        warnings.warn("no rule is worth its price here; the one that is kept may be chance", stacklevel=2)
        return self._move(max(proposals, key=lambda proposal: proposal.saving), True)._replace(cost=0)

    def _search(self, proposer: Proposer, is_wide: bool) -> Iterator[Lead]:
        serials = [rule.serial for rule in self.rules[1:]]
        if serials and not is_wide:  # the newest rule, and the others in turn
            self._turn += _REVISED_A_STEP
            serials = [serials[-1], *(serials[(self._turn + i) % len(serials)] for i in range(_REVISED_A_STEP))]
        if len(self.rules) <= self.limits.rules:
            narrow, wide = _WIDTHS[proposer.is_large]
            yield from proposer.births(wide if is_wide or len(self.rules) < 4 else narrow)
            yield from (lead for serial in dict.fromkeys(serials) for lead in proposer.exceptions(serial))
        yield from (Lead(kind, serial) for serial in dict.fromkeys(serials) for kind in ("revision", "votes"))
        yield Lead("prunings")

    def moves(self, objective: Callable[[Move], float]) -> Iterator[Move]:
        """Candidates are settled in the order of their estimates, until one beats noop.

        First come the runners-up of the last search, then a narrow search. Noop must win against a wide one.
        """
        noop = objective(Move("noop", self.fit.loss))
        scale = min(objective(Move("", 0, self.prices.mention, 1)) / self.prices.mention, 1e3)
        proposer = Proposer(self.window, self.fit, self.prices.scaled(scale), self.limits, self._serials)
        while self._leads:
            promised, lead = self._leads.pop(0)
            for proposal in proposer.follow(lead):
                if noop - objective(self._move(proposal, False)) > 0.7 * promised:
                    yield (move := self._move(proposal, True))
                    if objective(move) < noop:
                        return
        for is_wide in (False, True):
            found = [(p, lead) for lead in self._search(proposer, is_wide) for p in proposer.follow(lead)]
            ranked = sorted(
                ((noop - objective(self._move(p, False)), p, lead) for p, lead in found), key=lambda x: -x[0]
            )
            for rank, (gain, proposal, _) in enumerate(ranked[:_SETTLED]):
                if gain < -_SLACK * abs(proposal.saving):
                    break
                yield (move := self._move(proposal, True))
                if objective(move) < noop:
                    # After a wide search there is little left to find, and it is dear to look again.
                    later = ranked[rank + 1 : None if is_wide else rank + 1 + _LEADS]
                    self._leads = [
                        (g * (not is_wide), lead) for g, _, lead in later if g > (0 if is_wide else 0.7 * gain)
                    ]
                    return
        self.may_be_forced = len(self.rules) == 1 and not self._is_barren
        if (
            self._may_restart
            and self.complexity <= _MAX_RESTARTED
            and any(len(a.features) > 1 for r in self.rules for a in r.condition)
        ):
            yield self._restart()

    def _restart(self) -> Move:
        """Rules grown again from plain atoms alone. An early sum of features can hide a simpler truth for good."""
        self._may_restart = False
        twin = copy(self)
        twin.limits, twin.prices = self.limits._replace(features=1), Prices.for_rows(len(self.window), 0)
        twin.clear()
        engine, nothing = Engine(twin, self.endowment), (self.window.values[:0], self.window.labels[:0])
        while engine.step(*nothing).action != "noop" and twin.complexity <= self.complexity + 4:
            pass
        self._serials = twin._serials
        fit = self._fitted(twin.rules)
        growth = (
            sum(map(self.prices.of, fit.rules[1:])) - sum(map(self.prices.of, self.rules[1:])) + self.prices.friction
        )
        return Move("refit", fit.loss, growth, twin.complexity - self.complexity, partial(self._become, fit))
