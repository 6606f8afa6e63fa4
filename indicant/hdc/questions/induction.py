"""Which path explains some questions' answers?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from indicant.hdc.questions.queries import Reached, Recall, Trail, along
from indicant.hdc.questions.routes import Side, meetings

MAX_HOPS = 3
_WIDTH = 256
_SEARCHED_EXAMPLES = 3
_SCORED_EXAMPLES = 40
_MARGIN = 1.5  # a route that falls this many examples behind is dropped
_MAX_CANDIDATES = 200
_CONVINCING_EXAMPLES = 5
_GOOD_FIT, _LEAST_FIT, _LEAST_GAIN = 0.95, 0.75, 0.08
_MAX_ROUTES = 4


class Route(NamedTuple):
    roles: tuple[int, ...]
    leave_out: int = 0
    """The hop after which the topic itself is dropped; 0 for none."""


class Example(NamedTuple):
    topic: int
    answers: frozenset[int]


def _f1_scores(recall: Recall, routes: Iterable[Route], example: Example) -> dict[Route, float]:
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


def _race(recall: Recall, routes: Iterable[Route], examples: Sequence[Example]) -> list[Route]:
    """The routes that share the best mean fit; the simplest first."""
    totals = dict.fromkeys(sorted(routes, key=lambda route: (len(route.roles), route.leave_out > 0, route)), 0.0)
    for example in examples if totals else ():
        totals = {route: totals[route] + fit for route, fit in _f1_scores(recall, totals, example).items()}
        leaders = sorted(totals, key=totals.__getitem__, reverse=True)[:_MAX_CANDIDATES]
        totals = {route: totals[route] for route in leaders if totals[route] > totals[leaders[0]] - _MARGIN}
    best = [route for route, total in totals.items() if total > max(totals.values()) - 1e-9]
    return sorted(best, key=lambda route: (len(route.roles), route.leave_out > 0))


def _winner(
    recall: Recall, routes: Iterable[Route], examples: Sequence[Example], known: Sequence[Route]
) -> list[Route]:
    best = _race(recall, routes, examples)
    return [route for route in best if route in known][:1] or best[:1]


def _candidates(recall: Recall, examples: Sequence[Example], length: int) -> list[Route]:
    """The routes of this length from some examples' topics to one of their answers."""
    paths: set[tuple[int, ...]] = set()
    for topic, answers in examples[:_SEARCHED_EXAMPLES]:
        out, back = Side(recall, topic, False, _WIDTH), Side(recall, min(answers), False, _WIDTH)
        paths.update(connection.roles for connection in meetings(out.at(length - 1).kept, back.at(1).kept))
    return [Route(path, hop) for path in paths for hop in range(length + 1)]


def explain(recall: Recall, examples: Sequence[Example], known: Sequence[Route] = ()) -> list[Route]:
    """The shortest routes whose answers together are the examples'; none if they would fit badly.

    Most wordings need one. Parents need two: mother and father. `known` routes, of other wordings, win ties.
    """
    examples = examples[:_SCORED_EXAMPLES]

    def judged(routes: list[Route]) -> tuple[float, list[Example]]:
        """Their mean F1, and the answers that they miss."""
        given = [set().union(*(recall.evaluate(along(topic, *route)) for route in routes)) for topic, _ in examples]
        pairs = list(zip(given, examples, strict=True))
        fit = sum(2 * len(found & answers) / (len(found) + len(answers)) for found, (_, answers) in pairs)
        missed = [Example(topic, answers - found) for found, (topic, answers) in pairs if answers - found]
        return fit / len(pairs), missed

    best = _winner(recall, known, examples, known)
    best_fit, _ = judged(best)
    if best_fit >= _GOOD_FIT and len(examples) >= _CONVINCING_EXAMPLES:
        return best
    for length in range(1, MAX_HOPS + 1):
        routes: list[Route] = []
        fit, missed = 0.0, list(examples)
        while missed and fit < _GOOD_FIT and len(routes) < _MAX_ROUTES:
            more = [*routes, *_winner(recall, _candidates(recall, missed, length), missed, known)]
            more_fit, still_missed = judged(more)
            if more_fit < fit + _LEAST_GAIN:
                break
            routes, fit, missed = more, more_fit, still_missed
        # Every further route or hop has to earn its place.
        if routes and fit - _penalty(routes) > best_fit - _penalty(best):
            best, best_fit = routes, fit
        if best_fit >= _GOOD_FIT and len(best) == 1 and len(best[0].roles) <= length:
            break
    return best if best_fit >= _LEAST_FIT else []


def _penalty(routes: list[Route]) -> float:
    return sum(0.01 + 0.001 * len(route.roles) ** 2 for route in routes)
