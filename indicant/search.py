"""The one expand-and-shrink loop. It knows nothing of what is searched."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Round(NamedTuple, Generic[T]):
    """One round's candidates, best first."""

    kept: list[T]
    dropped: list[T]


def beam_search(
    start: Iterable[T], expand: Callable[[list[T]], Iterable[T]], score: Callable[[T], float], width: int
) -> Iterator[Round[T]]:
    """Expand the beam, score the candidates and keep the best `width`, until none is left or the caller stops.

    Equal scores keep the order in which `expand` gave them, so a search repeats.

    >>> rounds = beam_search([1], lambda beam: [m for n in beam for m in (2 * n, 3 * n)], lambda n: -abs(n - 10), 2)
    >>> next(rounds).kept, next(rounds).kept
    ([3, 2], [9, 6])
    """
    beam = list(start)
    while ranked := sorted(expand(beam), key=score, reverse=True):
        beam = ranked[:width]
        yield Round(beam, ranked[width:])
