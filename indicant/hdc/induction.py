"""Which path explains some questions' answers?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indicant.hdc.queries import Reached, Recall, Trail
from indicant.hdc.routes import Side, meetings

MAX_HOPS = 3
_WIDTH = 256
_SEARCHED_EXAMPLES = 3
_SCORED_EXAMPLES = 40
_MARGIN = 1.5  # a route that falls this many examples behind is dropped
_MAX_RIVALS = 200
_CONVINCING_EXAMPLES = 5
_GOOD_FIT, _LEAST_FIT = 0.95, 0.6


class Route(NamedTuple):
    roles: tuple[int, ...]
    leave_out: int = 0
    """The hop after which the topic itself is dropped; 0 for none."""


class Example(NamedTuple):
    topic: int
    answers: frozenset[int]


def _fits(recall: Recall, routes: Iterable[Route], example: Example) -> dict[Route, float]:
    """The F1 of each route's answers. Routes that start alike share their work."""
    reached: dict[Route, Reached] = {Route(()): {example.topic: Trail(1.0, example.topic)}}

    def follow(route: Route) -> Reached:
        if route not in reached:
            if route.leave_out == len(route.roles):
                reached[route] = {e: t for e, t in follow(Route(route.roles)).items() if e != example.topic}
            elif route.leave_out and example.topic not in follow(Route(route.roles[: route.leave_out])):
                reached[route] = follow(Route(route.roles))
            else:
                reached[route] = recall.follow(follow(Route(route.roles[:-1], route.leave_out)), route.roles[-1])
        return reached[route]

    answers = example.answers
    return {route: 2 * len(follow(route).keys() & answers) / (len(follow(route)) + len(answers)) for route in routes}


def _race(recall: Recall, routes: Iterable[Route], examples: Sequence[Example]) -> list[tuple[Route, float]]:
    """The routes that share the best mean fit; the simplest first."""
    totals = dict.fromkeys(sorted(routes, key=lambda route: (len(route.roles), route.leave_out > 0, route)), 0.0)
    for example in examples if totals else ():
        totals = {route: totals[route] + fit for route, fit in _fits(recall, totals, example).items()}
        ranked = sorted(totals.items(), key=lambda item: -item[1])[:_MAX_RIVALS]
        totals = {route: total for route, total in ranked if total > ranked[0][1] - _MARGIN}
    best = [(route, total / len(examples)) for route, total in totals.items() if total > max(totals.values()) - 1e-9]
    return sorted(best, key=lambda item: (len(item[0].roles), item[0].leave_out > 0))


def explain(recall: Recall, examples: Sequence[Example], known: Sequence[Route] = ()) -> Route | None:
    """The shortest route that explains the examples well; failing that, the best one that explains them at all.

    `known` routes, of other wordings, are tried first and win ties.
    """
    examples = examples[:_SCORED_EXAMPLES]

    def winner(routes: Iterable[Route]) -> tuple[Route | None, float]:
        best = _race(recall, routes, examples)
        return next((item for item in best if item[0] in known), best[0]) if best else (None, 0.0)

    route, fit = winner(known)
    if fit >= _GOOD_FIT and len(examples) >= _CONVINCING_EXAMPLES:
        return route
    ends = [
        (Side(recall, topic, False, _WIDTH), Side(recall, min(answers), False, _WIDTH))
        for topic, answers in examples[:_SEARCHED_EXAMPLES]
    ]
    for length in range(1, MAX_HOPS + 1):
        paths = {c.roles for out, back in ends for c in meetings(out.at(length - 1).kept, back.at(1).kept)}
        rivals = [Route(path, hop) for path in paths for hop in range(length + 1)]
        route, fit = winner([*rivals, *filter(None, [route])])
        if route and fit >= _GOOD_FIT and len(route.roles) <= length:
            break
    return route if fit >= _LEAST_FIT else None
