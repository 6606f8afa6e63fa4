"""A relation that is not stored as facts: which entities lie nearest in a similarity block."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Likeness:
    relation: int
    entities: NDArray[Any]
    directions: NDArray[Any]
    """A unit vector for each entity."""

    @cached_property
    def _slots(self) -> dict[int, int]:
        return {entity: slot for slot, entity in enumerate(self.entities.tolist())}

    def nearest(self, subjects: Iterable[int]) -> dict[int, dict[int, float]]:
        """For each subject, the others that are most like it, with their cosines."""
        found: dict[int, dict[int, float]] = {subject: {} for subject in subjects}
        for subject in found.keys() & self._slots.keys():
            scores = self.directions @ self.directions[self._slots[subject]]
            scores[self._slots[subject]] = -np.inf
            best = np.argpartition(-scores, min(NEIGHBOURS, len(scores) - 1))[: min(NEIGHBOURS, len(scores) - 1)]
            found[subject] = dict(zip(self.entities[best].tolist(), scores[best].tolist(), strict=True))
        return found
