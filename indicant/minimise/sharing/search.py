"""The search for a small shared network: several starting points, and rounds of improvement on the best."""

from __future__ import annotations

import random
from contextlib import suppress
from typing import NamedTuple

from indicant.minimise.budget import Budget
from indicant.minimise.expr import OR, TRUE, Expr, in_order, join, negate, rename, replace, size, variables
from indicant.minimise.factoring import product
from indicant.minimise.functions import MAX_VARIABLES, Functions, TooLarge
from indicant.minimise.sharing.extraction import extract
from indicant.minimise.sharing.network import Equations, Network
from indicant.minimise.sharing.resubstitution import resubstitute
from indicant.minimise.sharing.simulation import Samples
from indicant.minimise.strategy import Problem, solve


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
    """Equations with the same outputs and, with luck, fewer literals."""
    if effort == "fast":
        return Network(extract(equations)).equations(keep_even=False)
    settings = SETTINGS[effort]
    samples, generator = Samples(equations.inputs), random.Random(0)
    starts = [_tidy(extract(equations))]
    if equations.entries:
        starts.append(_tidy(equations))
    elif (covers := list(map(_two_level, equations.outputs))) != equations.outputs:
        # Factoring each rule on its own can hide what their covers have in common.
        starts.append(_tidy(_minimised(_tidy(extract(equations._replace(outputs=covers))))))
    best = current = min(starts, key=lambda start: start.literals)
    first = best.literals
    budget = Budget(settings.steps * min(first + _BASE_LITERALS, _MAX_LITERALS))
    stale = 0
    while not budget.spent and stale < settings.patience:
        if stale and stale % 2 == 0:  # stuck: shake the network, by undoing some sharing or by making it free
            if stale % 4:
                current = _tidy(_minimised(_inline_some(best, generator)))
            else:
                current = resubstitute(best, samples, budget, generator, entry_cost=0)
        current = resubstitute(current, samples, budget, generator, entry_cost=1)
        current = _tidy(extract(_minimised(current)))
        budget.left -= 10 * current.literals
        stale += 1
        if current.literals <= best.literals:
            best, stale = current, stale if current.literals == best.literals else 0
        if equations.entries and best.literals > 0.99 * first:
            break  # shared already, and well: this is what keeps a second run short
    return Network(best).equations(keep_even=False)


def _inline_some(equations: Equations, generator: random.Random) -> Equations:
    inlined: dict[int, Expr] = {}

    def image(literal: int) -> Expr:
        expr = inlined.get(literal >> 1, literal & ~1)
        return negate(expr) if literal & 1 else expr

    entries: dict[int, Expr] = {}
    for variable, expr in equations.entries.items():
        expr = replace(expr, image)
        (inlined if size(expr) <= _MAX_INLINED and generator.random() < 0.5 else entries)[variable] = expr
    return Equations(equations.inputs, entries, [replace(expr, image) for expr in equations.outputs])


def _tidy(equations: Equations) -> Equations:
    return Network(equations).equations()


def _canonical(expr: Expr) -> Expr:
    return expr if isinstance(expr, int) else in_order(expr[0], map(_canonical, expr[2]))


def _minimised(equations: Equations) -> Equations:
    def minimised(expr: Expr) -> Expr:
        order = sorted(variables(expr))
        if len(order) == size(expr):
            return expr
        problem = Problem(_canonical(rename(expr, {variable: i for i, variable in enumerate(order)})), TRUE, len(order))
        return rename(solve(problem, "normal").expr, order)

    entries = {variable: minimised(expr) for variable, expr in equations.entries.items()}
    return Equations(equations.inputs, entries, list(map(minimised, equations.outputs)))


def _two_level(expr: Expr) -> Expr:
    """A sum of products, or a product of sums if that is shorter; `expr` itself if both are long."""
    order = sorted(variables(expr))
    if len(order) == size(expr) or len(order) > MAX_VARIABLES:
        return expr
    functions = Functions(Budget(0), 5_000)
    with suppress(TooLarge, MemoryError):
        function = functions.of(rename(expr, {variable: i for i, variable in enumerate(order)}))
        limit = min(8 * size(expr) + 40, 4_000)
        positive = functions.cover(function, function, limit)
        negative = functions.cover(~function, ~function, len(positive) if positive else limit)
        covers = [join(OR, map(product, positive))] if positive else []
        covers += [negate(join(OR, map(product, negative)))] if negative else []
        return rename(min(covers, key=size), order) if covers else expr
    return expr
