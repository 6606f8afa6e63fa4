"""Clean-up on a torch device. With Johnson's code written as ±1, a matrix product gives every distance exactly."""

from __future__ import annotations

import numpy as np
import torch

from indicant.hdc.kernels import Indices, Words
from indicant.hdc.packing import Codebook, johnson_code, unpack
from indicant.runtime.devices import torch_device

_ROWS_AT_ONCE = 4096


class Products:
    """A codebook's vectors, kept on a device at a byte a component."""

    def __init__(self, codebook: Codebook, device: str) -> None:
        self.codebook, self.device = codebook, torch_device(device)
        starts = range(0, codebook.count, _ROWS_AT_ONCE)
        self._items = {
            i: self._moved(codebook.rows(np.arange(i, min(i + _ROWS_AT_ONCE, codebook.count)))) for i in starts
        }

    def are_of(self, codebook: Codebook, device: str) -> bool:
        return codebook is self.codebook and torch_device(device) == self.device

    def _moved(self, rows: Words) -> torch.Tensor:
        return torch.tensor(unpack(self.codebook.space, rows).components, device=self.device)

    def _distances(self, queries: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        space = self.codebook.space
        agreement = torch.zeros(len(queries), len(items), device=self.device)
        for ours, theirs in zip(johnson_code(queries, space.modulus), johnson_code(items, space.modulus), strict=True):
            agreement.addmm_(2 * ours.float() - 1, (2 * theirs.float() - 1).T)
        return ((space.dim * space.modulus // 2 - agreement) / 2).long()

    def best_above(self, queries: Words, similarity: float) -> Indices:
        """Rows of (query, item, distance) for each query's nearest item, the first of equals, if it is so similar."""
        hits = [np.empty((0, 3), np.int64)]
        for start in range(0, len(queries), _ROWS_AT_ONCE):
            some = self._moved(queries[start : start + _ROWS_AT_ONCE])
            least = torch.full((len(some),), self.codebook.limit(similarity) + 1, device=self.device)
            best = torch.full_like(least, -1)
            for first, items in self._items.items():
                distances, nearest = self._distances(some, items).min(1)
                best, least = torch.where(distances < least, nearest + first, best), torch.minimum(distances, least)
            table = np.column_stack([np.arange(start, start + len(some)), best.cpu().numpy(), least.cpu().numpy()])
            hits.append(table[table[:, 1] >= 0])
        return np.vstack(hits)
