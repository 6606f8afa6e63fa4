"""What a question means, whichever way it was put, and its answer from the vectors."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from indicant.forms.names import backticked
from indicant.hdc.facts.bundles import Bundles


class Topic(NamedTuple):
    entity: int


class Hop(NamedTuple):
    source: Query
    role: int


class Combination(NamedTuple):
    left: Query
    operator: str
    """`and`, `or` or `and not`."""
    right: Query


class OpenRoute(NamedTuple):
    start: int
    end: int


Query = Topic | Hop | Combination


class Trail(NamedTuple):
    """The best way by which an entity was reached. Its score is that of its weakest hop."""

    score: float
    entity: int
    role: int = -1
    before: Trail | None = None

    def hops(self) -> list[Trail]:
        trail, found = self, []
        while trail.before:
            found.append(trail)
            trail = trail.before
        return found[::-1]


Reached = Mapping[int, Trail]


def along(topic: int, roles: Iterable[int], leave_out: int = 0) -> Query:
    """A path. After hop number `leave_out`, the topic itself is dropped."""
    query: Query = Topic(topic)
    for number, role in enumerate(roles, 1):
        query = Combination(Hop(query, role), "and not", Topic(topic)) if number == leave_out else Hop(query, role)
    return query


class Recall:
    """Evaluates queries. It remembers what it has read, so it serves one question or one batch, and is then dropped."""

    def __init__(self, bundles: Bundles) -> None:
        self.bundles, self.revision = bundles, bundles.revision
        self._read: dict[int, dict[int, dict[int, float]]] = {}

    def follow(self, reached: Reached, role: int) -> Reached:
        read = self._read.setdefault(role, {})
        if unread := [entity for entity in reached if entity not in read]:
            read.update(self.bundles.recall(role, unread))
        best: dict[int, tuple[float, Trail]] = {}
        for entity, trail in reached.items():
            for filler, score in read[entity].items():
                score = min(score, trail.score)
                if filler not in best or score > best[filler][0]:
                    best[filler] = score, trail
        return {filler: Trail(score, filler, role, trail) for filler, (score, trail) in best.items()}

    def evaluate(self, query: Query) -> Reached:
        if isinstance(query, Topic):
            return {query.entity: Trail(1.0, query.entity)}
        if isinstance(query, Hop):
            return self.follow(self.evaluate(query.source), query.role)
        left, right = self.evaluate(query.left), self.evaluate(query.right)
        if query.operator == "or":
            return {**left, **{e: t for e, t in right.items() if e not in left or t.score > left[e].score}}
        if query.operator == "and":
            return {e: t._replace(score=min(t.score, right[e].score)) for e, t in left.items() if e in right}
        return {entity: trail for entity, trail in left.items() if entity not in right}


def hops_of(query: Query) -> list[Hop]:
    if isinstance(query, Hop):
        return [*hops_of(query.source), query]
    return [] if isinstance(query, Topic) else hops_of(query.left) + hops_of(query.right)


def step_name(bundles: Bundles, role: int) -> str:
    """The name of a role's relation, after a `^` if it runs backwards."""
    name = bundles.relations.names[role >> 1]
    return f"^{name}" if role & 1 else name


def path_text(bundles: Bundles, query: Query) -> str:
    """The query in the path notation, which reads back as the same query."""

    def operand(part: Query) -> str:
        return f"({path_text(bundles, part)})" if isinstance(part, Combination) else path_text(bundles, part)

    if isinstance(query, Topic):
        return "[" + re.sub(r"[][\\]", r"\\\g<0>", bundles.entities.names[query.entity]) + "]"
    if isinstance(query, Combination):
        return f"{operand(query.left)} {query.operator} {operand(query.right)}"
    name = bundles.relations.names[query.role >> 1]
    if not re.fullmatch(r"[\w.:-]+", name) or name.lower() in ("and", "or"):
        name = backticked(name)
    return f"{operand(query.source)} / {'^' if query.role & 1 else ''}{name}"
