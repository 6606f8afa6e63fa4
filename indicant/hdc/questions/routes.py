"""How are two things related? A beam search over partial unbindings, from both ends."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from indicant.errors import InputError
from indicant.hdc.questions.queries import Reached, Recall, Trail
from indicant.search import Round, beam_search

MAX_HOPS = 8
BEAM_WIDTH = 64


class Partial(NamedTuple):
    """The roles unbound so far, and the entities that came out."""

    roles: tuple[int, ...]
    reached: Reached


class Connection(NamedTuple):
    roles: tuple[int, ...]
    via: tuple[int, ...]
    """The entities on its best way, without the two ends."""
    score: float


class Side:
    """The search from one end. With `shortest`, it never returns to an entity."""

    def __init__(self, recall: Recall, entity: int, shortest: bool = True, width: int = BEAM_WIDTH) -> None:
        self.recall, self.seen = recall, {entity} if shortest else None
        self.rounds = [Round([Partial((), {entity: Trail(1.0, entity)})], [])]
        self._search = beam_search(self.rounds[0].kept, self._expand, lambda partial: -len(partial.reached), width)

    def _expand(self, beam: list[Partial]) -> list[Partial]:
        found = []
        for role, fillers in enumerate(self.recall.bundles.fillers):
            for roles, reached in beam:
                if not fillers.slots.keys().isdisjoint(reached.keys()):  # its fillers are the inverse role's subjects
                    following = self.recall.follow(reached, role ^ 1)
                    if self.seen is not None:
                        following = {entity: trail for entity, trail in following.items() if entity not in self.seen}
                    if following:
                        found.append(Partial((*roles, role ^ 1), following))
        if self.seen is not None:
            self.seen.update(*(partial.reached for partial in found))
        return sorted(found, key=lambda partial: partial.roles)

    def at(self, depth: int) -> Round[Partial]:
        while len(self.rounds) <= depth:
            self.rounds.append(next(self._search, Round([], [])))
        return self.rounds[depth]


def meetings(outward: list[Partial], inward: list[Partial]) -> Iterator[Connection]:
    """The routes on which a search from the start and one from the end have reached the same entity."""
    for out in outward:
        for back in inward:
            if common := out.reached.keys() & back.reached.keys():
                score, middle = max((min(out.reached[e].score, back.reached[e].score), e) for e in common)
                via = [hop.entity for hop in out.reached[middle].hops() + back.reached[middle].hops()[-2::-1]]
                roles = (*out.roles, *(role ^ 1 for role in reversed(back.roles)))
                yield Connection(roles, tuple(via[: len(roles) - 1]), score)


def connect(recall: Recall, start: int, end: int) -> tuple[list[Connection], tuple[Side, Side]]:
    """The shortest routes that the search finds, the most telling first; and the two searches."""
    sides = Side(recall, start), Side(recall, end)
    if start == end:
        raise InputError("a route needs two different ends")
    for _ in range(MAX_HOPS):
        sizes = [sum(len(partial.reached) for partial in side.rounds[-1].kept) for side in sides]
        if not all(sizes):
            break
        cheaper = sides[sizes.index(min(sizes))]
        cheaper.at(len(cheaper.rounds))
        if found := list(meetings(*([*side.rounds[-1].kept, *side.rounds[-1].dropped] for side in sides))):
            return sorted(found, key=lambda route: (_fan_out(recall, start, route), route.roles)), sides
    return [], sides


def _fan_out(recall: Recall, start: int, route: Connection) -> int:
    """The fan-out at each entity on the way, multiplied. A shared director says more than a shared genre."""
    hops = zip((start, *route.via), route.roles, strict=True)
    return prod(len(recall.follow({entity: Trail(1.0, entity)}, role)) for entity, role in hops)
