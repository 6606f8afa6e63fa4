"""Vectors packed for search.

Up to modulus 16 a component is written in Johnson's code, of modulus / 2 bits, in which Hamming distance is exactly
circular distance. At modulus 4 that is Gray's code. Above 16 a byte is smaller, and holds the component as it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.hdc import kernels
from indicant.hdc.kernels import TILE, Indices, Words
from indicant.hdc.space import Hypervector, Space

_MAX_CODED_MODULUS = 16
_CHUNK = 1024


def johnson_code(components: Any, modulus: int) -> Iterator[Any]:
    """Each bit of the code in turn, for an array or a tensor."""
    return ((components > bit) & (components <= bit + modulus // 2) for bit in range(modulus // 2))


def pack(vectors: Hypervector) -> Words:
    """One row of words for each vector."""
    space = vectors.space
    values = vectors.components.reshape(-1, space.dim)
    is_coded = space.modulus <= _MAX_CODED_MODULUS
    if is_coded:
        values = np.hstack([np.packbits(bits, axis=1) for bits in johnson_code(values, space.modulus)])
    rows = np.zeros((len(values), values.shape[1] + -values.shape[1] % 8), np.uint8)
    rows[:, : values.shape[1]] = values
    return rows.view(np.uint64) if is_coded else rows


def unpack(space: Space, rows: Words) -> Hypervector:
    if space.modulus > _MAX_CODED_MODULUS:
        return Hypervector(space, rows[..., : space.dim].copy())
    width, data = -(-space.dim // 8), np.ascontiguousarray(rows).view(np.uint8)
    first, *others = (
        np.unpackbits(data[..., bit * width : (bit + 1) * width], axis=-1, count=space.dim)
        for bit in range(space.modulus // 2)
    )
    ones = sum(others, first)
    # The code fills up from its first bit on the way to the half turn, and empties from there on the way back.
    returning = (ones > 0) & (first == 0)
    return Hypervector(space, ones + returning * (space.modulus - 2 * ones))


@dataclass(frozen=True, eq=False)
class Codebook:
    """An immutable list of packed vectors, laid out for the kernels."""

    space: Space
    tiles: Words
    count: int

    @classmethod
    def of(cls, space: Space, rows: Words) -> Codebook:
        tiles = np.zeros((-(-len(rows) // TILE), rows.shape[1], TILE), rows.dtype)
        positions = np.arange(len(rows))
        tiles[positions // TILE, :, positions % TILE] = rows
        return cls(space, tiles, len(rows))

    def extended(self, rows: Words) -> Codebook:
        whole = self.count // TILE
        tail = Codebook.of(self.space, np.vstack([self.rows(np.arange(whole * TILE, self.count)), rows]))
        return Codebook(self.space, np.concatenate([self.tiles[:whole], tail.tiles]), self.count + len(rows))

    def without(self, position: int) -> Codebook:
        """The last vector takes the place of the one that goes."""
        last, tiles = self.count - 1, self.tiles.copy()
        tiles[position // TILE, :, position % TILE] = tiles[last // TILE, :, last % TILE]
        tiles[last // TILE, :, last % TILE] = 0
        return Codebook(self.space, tiles[: -(-last // TILE)], last)

    def rows(self, positions: Indices) -> Words:
        return np.ascontiguousarray(self.tiles[positions // TILE, :, positions % TILE])

    def similarities(self, queries: Words) -> NDArray[Any]:
        """Of shape (queries, count)."""
        distances = kernels.distances(self.tiles, queries, self.space.modulus)[:, : self.count]
        return 1 - distances / self.space.chance_distance

    def limit(self, similarity: float) -> int:
        """The greatest distance that has this similarity."""
        return int(np.floor((1 - similarity) * self.space.chance_distance))

    def above(self, queries: Words, similarity: float, best_only: bool = False) -> Indices:
        """Rows of (query, item, distance) where the similarity is reached; with `best_only`, a query's last is best."""
        limit = self.limit(similarity)
        # In chunks, which keeps the queries in the cache and lets Ctrl-C through.
        parts = []
        for start in range(0, max(len(queries), 1), _CHUNK):
            chunk = queries[start : start + _CHUNK]
            parts.append(kernels.within(self.tiles, self.count, chunk, self.space.modulus, limit, best_only))
            parts[-1][:, 0] += start
        return parts[0] if len(parts) == 1 else np.vstack(parts)
