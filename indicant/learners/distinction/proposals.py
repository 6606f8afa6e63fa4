"""Candidate moves for readable rules, each with an estimate of the loss that it would save."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from indicant.backends.protocol import Array
from indicant.learners.distinction.atoms import Condition, CrispRule, mentions, size
from indicant.learners.distinction.prices import Prices
from indicant.learners.distinction.votes import Fit
from indicant.learners.distinction.window import Criterion, Found, Window
from indicant.search import beam_search

_CANDIDATE_CLASSES = 5
_LONGEST_STEP, _NEAR = 4.0, 0.2
_SMALL_CELLS = 100_000


class Limits(NamedTuple):
    rules: float
    atoms: int
    features: int
    """In an atom."""
    votes: int
    """Of a rule."""


class Lead(NamedTuple):
    """Where to look for a move. It stays meaningful while the rules change."""

    kind: str
    serial: int = -1
    condition: Condition = ()


class Proposal(NamedTuple):
    """One rule comes, goes or changes."""

    action: str
    saving: float
    old: CrispRule | None
    new: CrispRule | None
    shifts: Array | float = 0.0
    """How the present votes are expected to move."""

    def applied_to(self, fit: Fit) -> list[CrispRule]:
        weights, rules = iter((fit.model.parameters + self.shifts).tolist()), []
        for rule in fit.rules:
            votes = {k: next(weights) for k in rule.votes}
            if rule is not self.old:
                rules.append(rule._replace(votes=votes))
            elif self.new:
                rules.append(self.new._replace(votes={k: votes.get(k, w) for k, w in self.new.votes.items()}))
        return rules if self.old or not self.new else [*rules, self.new]


class _Grown(NamedTuple):
    gain: float
    condition: Condition


def _features(condition: Condition) -> set[int]:
    return {feature for atom in condition for feature in atom.features}


class Proposer:
    def __init__(self, window: Window, fit: Fit, prices: Prices, limits: Limits, serial: int) -> None:
        self.window, self.fit, self.prices, self.limits, self.serial = window, fit, prices, limits, serial
        self._positions = {rule.serial: position for position, rule in enumerate(fit.rules)}
        # With two classes, a vote against the second is one for the first.
        self.outputs = np.arange(fit.model.classes)[fit.model.classes == 2 :]
        self.is_large = window.values.size * len(self.outputs) > _SMALL_CELLS
        """Whether searches are dear enough to be narrowed."""

    @cached_property
    def _criterion(self) -> Criterion:
        """The residual, which guides genesis and wedge."""
        chances = self.fit.chances[:, self.outputs]
        slopes = np.ascontiguousarray(
            np.hstack([self.fit.gradients[:, self.outputs], chances * (1 - chances)]), np.float32
        )
        return Criterion(slopes, slopes[:, len(self.outputs) :].sum(0, dtype=float) + 1e-9, self.prices)

    def _extensions(self, condition: Condition, count: int, slants: int) -> Iterator[_Grown]:
        window, criterion = self.window, self._criterion
        rows = np.flatnonzero(window.holds(condition))
        found = window.cuts(rows, criterion, count)
        if slants and found and self.limits.features > 1:
            gradients = criterion.slopes[:, : len(self.outputs)]
            # Slant for the classes on which the best plain cut gains most.
            kept = window.holds((*condition, found[0].atom))
            sums = criterion.slopes[kept].sum(0)
            pulls = sums[: len(self.outputs)] ** 2 / (sums[len(self.outputs) :] + 1)
            for k in np.argsort(-pulls, kind="stable")[:slants]:
                found += window.slanted(
                    rows, criterion, gradients[:, k] - gradients[rows, k].mean(), self.limits.features
                )
        price = self.prices.mention * size(condition)
        return (_Grown(gain - price, (*condition, atom)) for gain, atom in found)

    def births(self, width: int) -> list[Lead]:
        """Conditions grown from the void, an atom at a time, best first."""

        def expand(beam: list[_Grown]) -> list[_Grown]:
            grown = (
                child
                for rank, (_, condition) in enumerate(beam)
                for child in self._extensions(
                    condition,
                    width if condition else 2 * width,
                    min(width, 4) if not condition else int(rank < min(width // 2, 3) - self.is_large),
                )
            )
            return list({frozenset(child.condition): child for child in grown}.values())

        found: list[_Grown] = []
        for kept, dropped in islice(
            beam_search([_Grown(0, ())], expand, lambda child: child.gain, width), self.limits.atoms
        ):
            if len(found) > 2 * width and kept[0].gain < max(found)[0] - 1.5 * self.prices.mention:
                break
            found += kept + dropped[:width]
        # Plain rules are cheaper than their gain here shows, so the best of them are always looked at.
        plain = [child for child in found if mentions(child.condition) == 1][:width]
        best = dict.fromkeys(sorted(found, key=lambda child: -child.gain)[: 2 * width] + plain)
        return [Lead("genesis", condition=child.condition) for child in best]

    def exceptions(self, serial: int) -> list[Lead]:
        """A rule's condition, narrowed by one more atom."""
        condition = self.fit.rules[self._positions[serial]].condition
        grown = self._extensions(condition, 1, 0) if len(condition) < self.limits.atoms else ()
        return [Lead("wedge", condition=child.condition) for child in grown]

    def follow(self, lead: Lead) -> Iterator[Proposal]:
        if lead.kind == "prunings":
            yield from self._prunings() if len(self.fit.rules) > 1 else ()
        elif lead.serial in self._positions and lead.serial >= 0:
            yield from (self._revision if lead.kind == "revision" else self._more_votes)(self._positions[lead.serial])
        elif lead.condition and len(self.fit.rules) <= self.limits.rules and self._is_new(lead.condition):
            saving, votes, shifts = self._voted(lead.condition, self.outputs, 1, self.limits.votes)
            yield Proposal(lead.kind, saving, None, CrispRule(self.serial, lead.condition, votes), shifts)

    def _is_new(self, condition: Condition, besides: int = 0) -> bool:
        """A rule on the same features that fires on nearly the same rows, or on nearly the rest, says nothing more."""
        fires, features = self.window.holds(condition), _features(condition)
        near = _NEAR * min(count := int(fires.sum()), len(fires) - count)
        for position, rule in enumerate(self.fit.rules):
            if position != besides and _features(rule.condition) == features:
                differing = int((fires != self.window.holds(rule.condition)).sum())
                if min(differing, len(fires) - differing) <= near:
                    return False
        return True

    def _voted(
        self, condition: Condition, classes: Array, free: int, room: int
    ) -> tuple[float, dict[int, float], Array]:
        """The votes that a column should get, chosen greedily; what they save; and how the other votes move."""
        firing, ridge = self.window.holds(condition), self.prices.ridge_of(condition)
        if len(classes) > _CANDIDATE_CLASSES:
            slopes = firing.astype(np.float32) @ self._criterion.slopes
            pulls = slopes[classes] ** 2 / (slopes[classes + len(self.outputs)] + ridge)
            classes = classes[np.argsort(-pulls, kind="stable")[:_CANDIDATE_CLASSES]]
        gradient, hessian, shifts = self.fit.new_votes(firing, classes, ridge)
        chosen: list[int] = []
        saving, left, curvature = 0.0, gradient, hessian
        while len(chosen) < min(room, len(classes)):
            gains = left**2 / (2 * np.maximum(curvature.diagonal(), ridge))
            gains[chosen] = -1
            if gains[k := int(gains.argmax())] <= self.prices.vote and len(chosen) >= free:
                break
            chosen.append(k)
            saving, pivot = saving + gains[k], curvature[k] / max(curvature[k, k], ridge)
            left, curvature = left - pivot * left[k], curvature - np.outer(pivot, curvature[k])
        steps = -np.linalg.solve(hessian[np.ix_(chosen, chosen)], gradient[chosen])
        steps *= min(1, _LONGEST_STEP / abs(steps).max(initial=1))
        return saving, dict(zip(classes[chosen].tolist(), steps.tolist(), strict=True)), shifts[:, chosen] @ steps

    def _more_votes(self, index: int) -> Iterator[Proposal]:
        rule = self.fit.rules[index]
        if (room := min(self.limits.votes, max(1, len(self.outputs) - 1)) - len(rule.votes)) > 0:
            others = np.setdiff1d(self.outputs, list(rule.votes))
            saving, votes, shifts = self._voted(rule.condition, others, 0, room)
            if votes:
                yield Proposal("refit", saving, rule, rule._replace(votes={**rule.votes, **votes}), shifts)

    def _prunings(self) -> Iterator[Proposal]:
        """The rule and the vote that are worth least for their price, by Optimal Brain Surgeon."""
        model, covariance, rules = self.fit.model, self.fit.covariance, self.fit.rules
        harms = model.parameters**2 / (2 * covariance.diagonal())
        groups = np.split(np.arange(len(harms)), np.flatnonzero(np.diff(model.rule_of)) + 1)[1:]

        def without(votes: Array) -> tuple[float, Array]:
            pull = np.linalg.solve(covariance[np.ix_(votes, votes)], model.parameters[votes])
            return float(model.parameters[votes] @ pull) / 2, -covariance[:, votes] @ pull

        prices = list(map(self.prices.of, rules[1:]))
        doubtful = (
            [i for i, group in enumerate(groups) if harms[group].max() < 1.3 * prices[i]] if len(groups) > 1 else []
        )
        for i in sorted(doubtful, key=lambda i: without(groups[i])[0] - prices[i])[:2]:
            harm, shifts = without(groups[i])
            yield Proposal("prune", -harm, rules[i + 1], None, shifts)
        if spare := [vote for group in groups if len(group) > 1 for vote in group if harms[vote] < self.prices.vote]:
            vote = min(spare, key=harms.__getitem__)
            (harm, shifts), rule = without(np.array([vote])), rules[model.rule_of[vote]]
            kept = {k: weight for k, weight in rule.votes.items() if k != model.class_of[vote]}
            yield Proposal("prune", -harm, rule, rule._replace(votes=kept), shifts)

    def _revision(self, index: int) -> Iterator[Proposal]:
        """A rule's best condition that differs in one atom, by what its present votes do for each row."""
        window, fit, rule = self.window, self.fit, self.fit.rules[index]
        votes, fires = fit.model.table[index], fit.firing[:, index] > 0
        signs = np.where(fires, 1, -1).astype(np.float32)
        benefits = (fit.losses_with(np.arange(len(window)), -signs[:, None] * votes) - fit.losses) * signs
        criterion, price, options = Criterion.for_sum(benefits, self.prices), self.prices.mention, []
        for position in range(len(rule.condition) + (len(rule.condition) < self.limits.atoms)):
            others, old = (
                rule.condition[:position] + rule.condition[position + 1 :],
                rule.condition[position : position + 1],
            )
            rows = np.flatnonzero(window.holds(others))
            found: list[Found] = window.cuts(rows, criterion, 1)
            if old and (len(old[0].features) > 1 or not self.is_large):
                found += window.slanted(rows, criterion, benefits, self.limits.features, old[0])
            if old and len(old[0].features) > 1:
                found += window.slanted(rows, criterion, benefits, self.limits.features)
            options += [
                (gain - price * size(others), (*others[:position], atom, *others[position:])) for gain, atom in found
            ]
            if old and others:
                options.append((benefits[rows].sum() - price * size(others), others))
        if (
            options
            and (condition := max(options, key=lambda option: option[0])[1]) != rule.condition
            and self._is_new(condition, index)
        ):
            saving = float(benefits[window.holds(condition)].sum() - benefits[fires].sum())
            action = {-1: "prune", 0: "refit", 1: "wedge"}[len(condition) - len(rule.condition)]
            yield Proposal(action, saving, rule, rule._replace(condition=condition))
