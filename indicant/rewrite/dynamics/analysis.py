"""All that a system settles into, and its report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from indicant.rewrite.dynamics.exhaustive import MAX_VARIABLES, StateSpace
from indicant.rewrite.dynamics.satisfying import DEFAULT_LIMIT, cycles_up_to, fixed_points
from indicant.rewrite.dynamics.system import Found, System, label
from indicant.rewrite.dynamics.ternary import three_valued

_SIGNS = {0: "0", 1: "1", 0.5: "½", None: "*"}
_MAX_TABLE_WIDTH = 100


class Dynamics(NamedTuple):
    system: System
    fixed_points: Found
    cycles: Found | None
    """Synchronous cycles of two states or more; None if they were not searched for."""
    max_period: int | None
    """The longest period that was searched for, if not all were."""
    attractors: tuple[list[tuple[int, dict[str, int | None]]], bool] | None
    """Asynchronous attractors of two states or more, and whether they are all; None for a large system."""
    three_valued: list[dict[str, float]]

    def as_json(self) -> dict[str, Any]:
        system = self.system
        return {
            "inputs": list(map(label, system.inputs)),
            "nodes": list(map(label, system.next)),
            "outputs": list(map(label, system.outputs)),
            "fixed_points": [state for (state,) in self.fixed_points.attractors],
            "fixed_points_complete": self.fixed_points.complete,
            "synchronous_cycles": self.cycles and self.cycles.attractors,
            "synchronous_cycles_complete": bool(self.cycles and self.cycles.complete and not self.max_period),
            "asynchronous_attractors": self.attractors
            and [{"states": n, "values": values} for n, values in self.attractors[0]],
            "asynchronous_attractors_complete": bool(self.attractors and self.attractors[1]),
            "three_valued": self.three_valued,
        }

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        if not self.system.next:
            yield "nothing is fed back, so every value of the inputs is a fixed point"
        points, complete = self.fixed_points
        yield _heading("fixed points", len(points), complete)
        yield from table([[state for (state,) in points]])
        too_large = f"not searched, as more than {MAX_VARIABLES} nodes and inputs are free; clamp some with --set"
        if self.cycles is None:
            yield f"synchronous cycles: {too_large}, or give --max-period"
        else:
            bound = f" of up to {self.max_period} states" if self.max_period else ""
            yield _heading(f"synchronous cycles{bound}", len(self.cycles.attractors), self.cycles.complete)
            yield from table(self.cycles.attractors)
        if self.attractors is None:
            yield f"asynchronous attractors that move: {too_large}"
        else:
            found, complete = self.attractors
            sizes = f" (of {', '.join(f'{n:,}' for n, _ in found)} states; * varies)" if found else ""
            yield _heading("asynchronous attractors that move", len(found), complete) + sizes
            yield from table([[values for _, values in found]])
        yield "three-valued solution:"
        yield from table([self.three_valued])


def _heading(what: str, count: int, complete: bool) -> str:
    return f"{what}: {count or 'none'}" if complete else f"{what}: more than {count}; --limit shows more"


def table(groups: Sequence[Sequence[Mapping[str, Any]]]) -> Iterator[str]:
    """A line for each state; or, where the names would not fit across, for each name. Groups are set apart."""
    groups = [group for group in groups if group]
    names = list(groups[0][0]) if groups else []
    if names and sum(len(name) + 1 for name in names) <= _MAX_TABLE_WIDTH:
        yield "  " + " ".join(names)
        for number, group in enumerate(groups):
            if number:
                yield "  " + " ".join("-" * len(name) for name in names)
            yield from ("  " + " ".join(_SIGNS[state[name]].rjust(len(name)) for name in names) for state in group)
        return
    width = max(map(len, names), default=0)
    for name in names:
        yield f"  {name:<{width}} " + " ".join("".join(_SIGNS[state[name]] for state in group) for group in groups)


def analyse(system: System, limit: int = DEFAULT_LIMIT, max_period: int | None = None) -> Dynamics:
    """Up to `limit` of each kind of attractor. In a large system, cycles are searched for up to `max_period` only."""
    points = fixed_points(system, limit)
    if StateSpace.fits(system):
        space = StateSpace(system)
        return Dynamics(
            system,
            points,
            space.synchronous_cycles(limit),
            None,
            space.asynchronous_attractors(limit),
            three_valued(system),
        )
    cycles = cycles_up_to(system, max_period, limit) if max_period else None
    return Dynamics(system, points, cycles, max_period, None, three_valued(system))
