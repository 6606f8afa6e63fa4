"""What a readable rule costs in J, in nats: its text, and the size of its votes.

Where there are many rows for each mention of a feature, these are the usual prices of description length, and an exact
rule is found as it is. Where there are few, every bound is partly luck, and many plain rules with small votes predict
better than a few intricate ones. So plain rules then become cheaper, and large votes dearer.
"""

from __future__ import annotations

from math import log
from typing import NamedTuple

from indicant.learners.distinction.atoms import Condition, CrispRule, Halfspace, size

_LEAST_MENTION = 3.6
"""A mention is picked from hundreds of cuts, so it takes this much to tell it from luck, however few the rows."""
_VOTE_SHARE, _FRICTION = 0.2, 0.15
_FEW_ROWS, _RISE = 22, 0.3
"""The rows for each mention below which they count as few; and how the price of a mention rises above that."""
_MOST_REBATE, _LEAST_REBATE, _FADE = 0.9, 0.3, 0.2
_MOST_RIDGE, _LEAST_RIDGE, _INTERCEPT_RIDGE = 3.0, 0.1, 0.01


class Prices(NamedTuple):
    mention: float
    vote: float
    """After a rule's first."""
    rebate: float
    """On a rule's first mention."""
    friction: float
    """On any move but a pruning, so that chance gains do not keep the rules in motion."""
    ridge: float

    @classmethod
    def for_rows(cls, rows: int, mentions: float) -> Prices:
        plenty = max(
            1, 2 ** (round(2 * log(rows / (mentions + 2) / _FEW_ROWS, 2)) / 2)
        )  # in steps, so it seldom changes
        rebate, ridge = (
            max(_LEAST_REBATE, _MOST_REBATE - _FADE * log(plenty)),
            max(_LEAST_RIDGE, _MOST_RIDGE / plenty**1.5),
        )
        return cls(1, _VOTE_SHARE, rebate, _FRICTION, ridge).scaled(
            max(_LEAST_MENTION, log(rows) / 2) * (1 + _RISE * log(min(plenty, 16)))
        )

    def scaled(self, factor: float) -> Prices:
        return Prices(
            self.mention * factor, self.vote * factor, self.rebate * factor, self.friction * factor, self.ridge
        )

    def of(self, rule: CrispRule | None) -> float:
        return self.mention * size(rule.condition) - self.rebate + self.vote * (len(rule.votes) - 1) if rule else 0.0

    def ridge_of(self, condition: Condition) -> float:
        """The precision of the prior on its votes. A condition on categories alone has no bound to be wrong."""
        if not condition:
            return _INTERCEPT_RIDGE
        return self.ridge if any(isinstance(atom, Halfspace) for atom in condition) else _LEAST_RIDGE
