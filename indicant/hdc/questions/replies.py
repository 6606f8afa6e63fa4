"""Answers, with their routes and scores, and what was dropped on the way."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple, overload

import numpy as np

from indicant.errors import InputError
from indicant.hdc.items import Match
from indicant.hdc.questions.queries import OpenRoute, Query, Recall, hops_of, path_text, step_name
from indicant.hdc.questions.routes import Partial, connect

_SHOWN = 5
_BUNDLES_AT_ONCE = 256


class Answer(NamedTuple):
    name: str
    score: float
    """The similarity of the weakest hop. A bundle of many facts gives less than one of few, with no less certainty."""
    route: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    """What the route passed through."""


class Choice(NamedTuple):
    """What one hop kept, and the best of what it dropped."""

    step: str
    kept: list[Match]
    dropped: list[Match]


@dataclass(frozen=True, repr=False)
class Reply(Sequence[Answer]):
    """The answers to a question, best first."""

    question: str
    answers: Sequence[Answer] = ()
    route: tuple[str, ...] = ()
    path: str = ""
    """How the question was understood."""
    hops: Sequence[Choice] = ()
    error: InputError | None = None
    """In a batch, why the question could not be read."""

    @property
    def names(self) -> list[str]:
        return [answer.name for answer in self.answers]

    def __contains__(self, answer: object) -> bool:
        return answer in self.names or answer in self.answers

    def __len__(self) -> int:
        return len(self.answers)

    @overload
    def __getitem__(self, index: int) -> Answer: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Answer]: ...
    def __getitem__(self, index: int | slice) -> Answer | Sequence[Answer]:
        return self.answers[index]

    def __repr__(self) -> str:
        return f"<Reply to {self.question!r}: {self.error.cause if self.error else self.names}>"

    def to_json(self) -> dict[str, Any]:
        answers = [{"name": a.name, "score": round(a.score, 4), "route": a.route, "via": a.via} for a in self.answers]
        result = {"question": self.question, "answers": answers, "route": self.route, "path": self.path}
        if self.hops:
            result["hops"] = [
                {"step": step, "kept": [m._asdict() for m in kept], "dropped": [m._asdict() for m in dropped]}
                for step, kept, dropped in self.hops
            ]
        return result | ({"error": self.error.cause} if self.error else {})

    def lines(self, limit: int | None = None) -> Iterator[str]:
        """For reading: each answer with its score and the way to it, after the hops if they were asked for."""
        for step, kept, dropped in self.hops:
            yield f"{step}\n  kept     {_listed(kept)}\n  dropped  {_listed(dropped)}"
        shown = self.answers[:limit]
        width = min(40, max((len(answer.name) for answer in shown), default=0))
        for name, score, route, via in shown:
            if name == " / ".join(route):  # the answer to an open route is the route itself
                way = f"via {', '.join(via)}" if via else ""
            else:
                way = " / ".join(f"{step} [{stop}]" if stop else step for step, stop in zip_longest(route, via))
            yield f"{name:<{width}}  {score:.2f}  {way}".rstrip()
        if len(self) > len(shown):
            yield f"and {len(self) - len(shown):,} more"
        if not self.answers:
            yield self.error.cause if self.error else "no answer"


def _listed(matches: list[Match]) -> str:
    more = f" and {len(matches) - _SHOWN:,} more" if len(matches) > _SHOWN else ""
    return ", ".join(f"{name} {score:.2f}" for name, score in matches[:_SHOWN]) + more or "nothing"


def reply_to(recall: Recall, question: str, query: Query | OpenRoute, explain: bool) -> Reply:
    if isinstance(query, OpenRoute):
        return _routes(recall, question, query, explain)
    bundles, names = recall.bundles, recall.bundles.entities.names
    steps = {hop.role: step_name(bundles, hop.role) for hop in hops_of(query)}
    answers = []
    for entity, trail in recall.evaluate(query).items():
        hops = trail.hops()
        route, via = tuple([steps[hop.role] for hop in hops]), tuple([names[hop.entity] for hop in hops[:-1]])
        answers.append(Answer(names[entity], trail.score, route, via))
    answers.sort(key=lambda answer: (-answer.score, answer.name))
    route = tuple(steps[hop.role] for hop in hops_of(query))
    return Reply(question, answers, route, path_text(bundles, query), list(_choices(recall, query)) if explain else ())


def _choices(recall: Recall, query: Query) -> Iterator[Choice]:
    bundles, names = recall.bundles, recall.bundles.entities.names
    for hop in hops_of(query):
        kept, fillers = recall.evaluate(hop), bundles.fillers[hop.role].entities
        links, best = bundles.links(list(recall.evaluate(hop.source)))[:, 1], np.full(len(fillers), -np.inf)
        for start in range(0, len(links), _BUNDLES_AT_ONCE):
            rows = bundles.rows[links[start : start + _BUNDLES_AT_ONCE]]
            best = np.maximum(best, bundles.codebook(hop.role).similarities(rows).max(0))
        ranked = np.argsort(-best, kind="stable")[: len(kept) + _SHOWN if len(links) else 0]
        dropped = [Match(names[fillers[slot]], float(best[slot])) for slot in ranked if fillers[slot] not in kept]
        matches = sorted((Match(names[e], trail.score) for e, trail in kept.items()), key=lambda m: (-m.score, m.name))
        yield Choice(path_text(bundles, hop), matches, dropped[:_SHOWN])


def _routes(recall: Recall, question: str, query: OpenRoute, explain: bool) -> Reply:
    bundles, names = recall.bundles, recall.bundles.entities.names

    def steps(roles: Sequence[int]) -> tuple[str, ...]:
        return tuple(step_name(bundles, role) for role in roles)

    def matches(beam: list[Partial]) -> list[Match]:
        return [Match(" / ".join(steps(roles)), max(reached.values()).score) for roles, reached in beam]

    connections, sides = connect(recall, *query)
    answers = [
        Answer(" / ".join(steps(roles)), score, steps(roles), tuple(names[entity] for entity in via))
        for roles, via, score in connections
    ]
    hops = [
        Choice(f"hop {depth} from [{names[end]}]", matches(kept), matches(dropped))
        for end, side in (zip(query, sides, strict=True) if explain else ())
        for depth, (kept, dropped) in enumerate(side.rounds[1:], 1)
    ]
    path = f"[{names[query.start]}] ? [{names[query.end]}]"
    return Reply(question, answers, answers[0].route if answers else (), path, hops)
