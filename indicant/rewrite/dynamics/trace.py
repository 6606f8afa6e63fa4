"""One run of a system, under given inputs."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from indicant.errors import InputError
from indicant.forms.evaluation import fold
from indicant.rewrite.dynamics.analysis import table
from indicant.rewrite.dynamics.system import System, label

if TYPE_CHECKING:
    from indicant.forms.drawing import Picture

Update = Literal["sync", "async"]
MAX_STEPS = 100_000
_DEFAULT_STEPS = 12


class Trace(NamedTuple):
    signals: dict[str, list[float]]
    """Each name's value at each step. With `settle`, ½ marks one that would not come to rest."""

    def waveform(self) -> Picture:
        from indicant.forms.drawing import waveform

        return waveform(self.signals)

    def __str__(self) -> str:
        return "\n".join(
            table([[dict(zip(self.signals, row, strict=True)) for row in zip(*self.signals.values(), strict=True)]])
        )


def trace(
    system: System,
    inputs: Mapping[str, Sequence[int]] | None = None,
    start: Mapping[str, int] | None = None,
    steps: int | None = None,
    update: Update = "sync",
    settle: bool = False,
    seed: int = 0,
) -> Trace:
    """Run a system. Whatever is not given starts at 0, and an input keeps its last value.

    A `sync` step updates every node at once, and an `async` step one of the unstable nodes, at random.
    With `settle`, each step goes on updating until nothing changes, so that inputs change slowly.
    """
    waves = {system.find(name): wave for name, wave in (inputs or {}).items()}
    given = {system.find(name): value for name, value in (start or {}).items()}
    for leaf in (*waves, *given):
        if leaf not in (system.inputs if leaf in waves else system.variables) or leaf in system.clamped:
            raise InputError(
                f"{label(leaf)} cannot be given {'as an input' if leaf in waves else 'a start'}: "
                "it has a rule, or is clamped"
            )
    steps = steps or max(map(len, waves.values()), default=0) or _DEFAULT_STEPS
    if not 0 < steps <= MAX_STEPS or update not in ("sync", "async"):
        raise InputError(f"a trace takes 1 to {MAX_STEPS:,} steps, updated sync or async")
    values = dict.fromkeys(system.variables, 0) | given | system.clamped
    generator = random.Random(seed)

    def advance() -> bool:
        wanted = fold(list(system.next.values()), values.__getitem__, 1)
        unstable = [node for node, value in zip(system.next, wanted, strict=True) if value != values[node]]
        for node in [generator.choice(unstable)] if update == "async" and unstable else unstable:
            values[node] ^= 1
        return bool(unstable)

    patience = 50 + len(system.next) * (2 if update == "sync" else 20)
    rows: list[list[dict[str, int]]] = []
    for step in range(steps):
        if step and not settle:
            advance()
        values |= {leaf: wave[min(step, len(wave) - 1)] for leaf, wave in waves.items()}
        seen = [list(values.values())]
        while settle and len(seen) <= patience and advance():
            seen.append(list(values.values()))
        rows.append(system.states(seen[-1:] if len(seen) <= patience else seen[patience // 2 :]))
    return Trace(
        {name: [row[0][name] if len({s[name] for s in row}) == 1 else 0.5 for row in rows] for name in rows[0][0]}
    )
