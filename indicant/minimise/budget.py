"""Effort, counted in steps of work and never by the clock, so that results repeat."""

from __future__ import annotations

from typing import Literal

Effort = Literal["fast", "normal", "high"]


class Budget:
    """Steps that may still be taken. A search that finds it spent returns the best that it has."""

    __slots__ = ("left",)

    def __init__(self, steps: int) -> None:
        self.left = steps

    @property
    def spent(self) -> bool:
        return self.left < 0
