"""Fixed points, and synchronous cycles of bounded period, by SAT. These work at any size."""

from __future__ import annotations

from indicant.forms.form import Form, atom, substitute
from indicant.proof.checker import CONFLICTS
from indicant.proof.solver import FormSolver
from indicant.rewrite.dynamics.system import Found, State, System

DEFAULT_LIMIT = 100


def fixed_points(system: System, limit: int = DEFAULT_LIMIT) -> Found:
    """The states that no update changes, up to `limit` of them.

    >>> from indicant import RuleSet
    >>> fixed_points(System(RuleSet.parse("@f = ((@f))", "lof"))).attractors
    [[{'@f': 0}], [{'@f': 1}]]
    """
    return _periodic(system, 1, limit)


def cycles_up_to(system: System, max_period: int, limit: int) -> Found:
    """The synchronous cycles of two to `max_period` states."""
    cycles: list[list[State]] = []
    complete = True
    for period in range(2, max_period + 1):
        found, complete = _periodic(system, period, limit - len(cycles))
        cycles += found
        if not complete:
            break
    return Found(cycles, complete)


def _periodic(system: System, period: int, limit: int) -> Found:
    """The cycles of exactly this many states. Each step has its own copy of the nodes; the last leads to the first."""
    copies = [
        {node: atom(f"{i}\n{step}") if step else node for i, node in enumerate(system.next)} for step in range(period)
    ]
    steps = [[*system.inputs, *copy.values()] for copy in copies]
    cycles: list[list[tuple[int, ...]]] = []
    with FormSolver(CONFLICTS) as solver:
        solver.require([solver.literal(system.allowed)])
        for step, copy in enumerate(copies):
            renamed: dict[Form, Form] = dict(copy)
            for node, form in system.next.items():
                value = solver.literal(substitute(form, renamed) if step else form)
                following = solver.literal(copies[(step + 1) % period][node])
                solver.require([value, -following])
                solver.require([-value, following])
            if step and period % step == 0:  # no shorter cycle, run several times
                solver.require([solver.literal(node ^ other) for node, other in copy.items()])
        literals = list(map(solver.literal, system.variables))
        while (more := solver.possible([])) and len(cycles) < limit:
            model = solver.model(leaf for leaves in steps for leaf in leaves)
            states = [tuple(int(model[leaf]) for leaf in leaves) for leaves in steps]
            for state in states:
                solver.require([-x if value else x for x, value in zip(literals, state, strict=True)])
            first = states.index(min(states))
            cycles.append(states[first:] + states[:first])
    named = iter(system.states([state for cycle in sorted(cycles) for state in cycle]))
    return Found([[next(named) for _ in range(period)] for _ in cycles], not more)
