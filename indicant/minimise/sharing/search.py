"""The search for a small shared network: several starting points, and rounds of improvement on the best."""

from __future__ import annotations

import random
from contextlib import suppress
from typing import NamedTuple

from indicant.minimise import strategy
from indicant.minimise.budget import Budget
from indicant.minimise.covers import Covers
from indicant.minimise.diagrams import MAX_VARIABLES, Diagrams, TooLarge
from indicant.minimise.expr import (
    OR,
    TRUE,
    Expr,
    in_order,
    is_read_once,
    join,
    negate,
    positions,
    rename,
    replace,
    size,
    variables,
)
from indicant.minimise.factoring import product
from indicant.minimise.sharing.extraction import extract
from indicant.minimise.sharing.network import Equations, Network
from indicant.minimise.sharing.resubstitution import resubstitute
from indicant.minimise.sharing.simulation import Samples


class Settings(NamedTuple):
    steps: int
    """The budget, for each literal of the starting point."""
    patience: int
    """How many rounds may pass without a new best."""


SETTINGS = {"normal": Settings(steps=120, patience=2), "high": Settings(steps=250, patience=12)}
_BASE_LITERALS = 500
_MAX_LITERALS = 20_000
_MAX_INLINED = 6


def search(equations: Equations, effort: str) -> Equations:
    """Equations with the same outputs and, with luck, fewer literals.

    Each round resubstitutes, minimises each equation on its own, and extracts common divisors. Each of these opens
    chances for the others. After every second round without a gain, the search starts again from a perturbed best.

    >>> from indicant.minimise.expr import AND, show
    >>> b, c, d, e, f = 2, 4, 6, 8, 10
    >>> outputs = [join(AND, [b, c, d, e]), join(AND, [b, c, d, f])]
    >>> shared = search(Equations(inputs=5, entries={}, outputs=outputs), "normal")
    >>> [sorted(show(expr).split(" & ")) for expr in shared.entries.values()], shared.literals
    ([['b', 'c', 'd']], 7)
    """
    if effort == "fast":
        return Network(extract(equations)).equations(keep_even=False)
    settings = SETTINGS[effort]
    samples, generator = Samples(equations.inputs), random.Random(0)
    best = current = min(_starting_points(equations), key=lambda start: start.literals)
    literals_at_start = best.literals
    budget = Budget(settings.steps * min(literals_at_start + _BASE_LITERALS, _MAX_LITERALS))
    idle_rounds = 0
    while not budget.spent and idle_rounds < settings.patience:
        # The two perturbations take turns: undo some sharing, or make entries free so that more of it appears.
        if idle_rounds % 4 == 2:
            current = _hashed(_minimised(_inline_some(best, generator)))
        elif idle_rounds > 0 and idle_rounds % 4 == 0:
            current = resubstitute(best, samples, budget, generator, entry_cost=0)
        current = resubstitute(current, samples, budget, generator, entry_cost=1)
        current = _hashed(extract(_minimised(current)))
        budget.left -= 10 * current.literals
        idle_rounds = 0 if current.literals < best.literals else idle_rounds + 1
        if current.literals <= best.literals:
            best = current
        if equations.entries and best.literals > 0.99 * literals_at_start:
            break  # shared already, and well: this is what keeps a second run short
    return Network(best).equations(keep_even=False)


def _starting_points(equations: Equations) -> list[Equations]:
    starts = [_hashed(extract(equations))]
    if equations.entries:
        starts.append(_hashed(equations))
    elif (covers := list(map(_two_level, equations.outputs))) != equations.outputs:
        # Factoring each rule on its own can hide what their covers have in common.
        extracted = _hashed(extract(equations._replace(outputs=covers)))
        starts.append(_hashed(_minimised(extracted)))
    return starts


def _inline_some(equations: Equations, generator: random.Random) -> Equations:
    """Write about half of the short entries out in their users."""
    inlined: dict[int, Expr] = {}

    def image(literal: int) -> Expr:
        expr = inlined.get(literal >> 1, literal & ~1)
        return negate(expr) if literal & 1 else expr

    entries: dict[int, Expr] = {}
    for variable, expr in equations.entries.items():
        expr = replace(expr, image)
        if size(expr) <= _MAX_INLINED and generator.random() < 0.5:
            inlined[variable] = expr
        else:
            entries[variable] = expr
    return Equations(equations.inputs, entries, [replace(expr, image) for expr in equations.outputs])


def _hashed(equations: Equations) -> Equations:
    """Structural hashing: equal gates become one, and an entry is kept only if it is used more than once."""
    return Network(equations).equations()


def _canonical(expr: Expr) -> Expr:
    if isinstance(expr, int):
        return expr
    operator, _, operands = expr
    return in_order(operator, map(_canonical, operands))


def _minimised(equations: Equations) -> Equations:
    def minimised(expr: Expr) -> Expr:
        if is_read_once(expr):
            return expr
        # Renumbered and sorted, expressions of one shape are one problem, which is solved once.
        order = sorted(variables(expr))
        problem = strategy.Problem(_canonical(rename(expr, positions(order))), TRUE, len(order))
        return rename(strategy.solve(problem, "normal").expr, order)

    entries = {variable: minimised(expr) for variable, expr in equations.entries.items()}
    return Equations(equations.inputs, entries, list(map(minimised, equations.outputs)))


def _two_level(expr: Expr) -> Expr:
    """A sum of products, or a product of sums if that is shorter; `expr` itself if both are long."""
    order = sorted(variables(expr))
    if is_read_once(expr) or len(order) > MAX_VARIABLES:
        return expr
    settings = strategy.SETTINGS["normal"]
    diagrams = Diagrams(Budget(0), settings.max_nodes)
    covers, max_cubes = Covers(diagrams), strategy.cube_limit(expr, settings)
    candidates = []
    with suppress(TooLarge, MemoryError):
        function = diagrams.of(rename(expr, positions(order)))
        positive = covers.between(function, function, max_cubes)
        negative = covers.between(~function, ~function, len(positive) if positive else max_cubes)
        if positive:
            candidates.append(join(OR, map(product, positive)))
        if negative:
            candidates.append(negate(join(OR, map(product, negative))))
    return rename(min(candidates, key=size), order) if candidates else expr
