"""What every pass is given, and what it reports."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from indicant.forms.form import Form
from indicant.forms.ruleset import RuleSet
from indicant.minimise import Effort
from indicant.rewrite.laws import Law
from indicant.runtime.progress import Progress


class Settings(NamedTuple):
    effort: Effort = "normal"
    laws: Sequence[Law] | None = None
    """In place of the built-in ones."""
    jobs: int = 1
    progress: Progress | None = None


class StopReason(StrEnum):
    """Why a rule may not be as small as it could be."""

    BUDGET = "the budget ran out"
    LAWS_LOOP = "the laws loop"
    GUARD = "a smaller form would evaluate a term before its guard"
    COMMENT = "a smaller form would part a comment from its clause"
    CYCLE = "its smaller form would break a cycle"
    NOT_PROVED = "a smaller form was found but not proved"
    SHARING_NOT_PROVED = "a smaller shared form was found but not proved"


class Reason(NamedTuple):
    """One change, in a sentence."""

    sentence: str
    is_dead_branch: bool = False


class Record(NamedTuple):
    """What happened to one rule."""

    proof: str | None = None
    """How its change was proved. None if it was not changed."""
    reasons: tuple[Reason, ...] = ()
    stop: StopReason | None = None
    detail: str = ""
    """The stop in full, where there is more to say."""

    @property
    def is_held_back(self) -> bool:
        """Whether the rule has to stay as it is."""
        return self.stop in (StopReason.CYCLE, StopReason.NOT_PROVED)

    def then(self, later: Record) -> Record:
        stopped = later if later.stop else self
        return Record(later.proof or self.proof, self.reasons + later.reasons, stopped.stop, stopped.detail)


class PassResult(NamedTuple):
    """Rules after some passes, and a record for each rule that a pass changed or stopped on."""

    rules: RuleSet
    records: dict[Form, Record]

    def then(self, later: PassResult) -> PassResult:
        records = dict(self.records)
        for head, record in later.records.items():
            records[head] = records[head].then(record) if head in records else record
        return PassResult(later.rules, records)
