"""The compiled loops of clean-up. They measure MCR's circular distance on the rows that `packing` makes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from indicant.compiling import compiled

TILE = 64
"""Items are stored in tiles of shape (words, TILE), so that one instruction compares a word of several items."""

Words = NDArray[Any]
Indices = NDArray[np.int64]


def _typed_gap(context: Any, a: Any, b: Any, modulus: Any) -> Any:
    """The distance of two words: Hamming's for 64 bits of code, and the circular one for a component in a byte."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, y, r = arguments
        if a == types.uint64:
            return builder.ctpop(builder.xor(x, y))
        straight = builder.select(builder.icmp_unsigned(">", x, y), builder.sub(x, y), builder.sub(y, x))
        around = builder.sub(builder.trunc(r, x.type), straight)  # modulo 256, which is right for that modulus too
        return builder.zext(builder.select(builder.icmp_unsigned("<", straight, around), straight, around), r.type)

    return types.int64(a, b, types.int64), generate


_gap: Any = intrinsic(_typed_gap)


@compiled
def _measure(tile: Words, query: Words, modulus: int, out: Indices) -> int:
    """Fill in the distances from a query to a tile's items, and return the least. Words come in fours."""
    for i in range(TILE):
        out[i] = 0
    for w in range(0, len(query), 4):
        a, b, c, d = query[w], query[w + 1], query[w + 2], query[w + 3]
        for i in range(tile.shape[1]):
            first = _gap(tile[w, i], a, modulus) + _gap(tile[w + 1, i], b, modulus)
            out[i] += first + _gap(tile[w + 2, i], c, modulus) + _gap(tile[w + 3, i], d, modulus)
    least = out[0]
    for i in range(TILE):
        least = min(least, out[i])
    return int(least)


@compiled
def distances(tiles: Words, queries: Words, modulus: int) -> Indices:
    """Every distance, of shape (queries, tiles × TILE)."""
    result = np.empty((len(queries), len(tiles) * TILE), np.int64)
    for t in range(len(tiles)):
        for q in range(len(queries)):
            _measure(tiles[t], queries[q], modulus, result[q, t * TILE : (t + 1) * TILE])
    return result


@compiled
def within(tiles: Words, count: int, queries: Words, modulus: int, limit: int, tighten: bool) -> Indices:
    """Rows of (query, item, distance) for the distances up to a limit.

    With `tighten`, each hit lowers its query's limit, so that a query's last row is its nearest item.
    """
    hits = [0][:0]
    limits = np.full(len(queries), limit)
    out = np.empty(TILE, np.int64)
    for t in range(len(tiles)):
        tile = tiles[t]
        for q in range(len(queries)):
            if _measure(tile, queries[q], modulus, out) <= limits[q]:
                for i in range(min(TILE, count - t * TILE)):
                    if out[i] <= limits[q]:
                        hits.extend((q, t * TILE + i, out[i]))
                        if tighten:
                            limits[q] = out[i] - 1
    return np.array(hits).reshape(-1, 3)


@compiled
def chained(first: Indices, following: Indices, owners: Indices) -> Indices:
    """Rows of (position in `owners`, link) for all links of the owners' chains. A chain ends at −1."""
    found = [0][:0]
    for position, owner in enumerate(owners):
        link = first[owner]
        while link >= 0:
            found.extend((position, link))
            link = following[link]
    return np.array(found).reshape(-1, 2)


@compiled
def nearest_in_chains(
    rows: Words, first: Indices, following: Indices, owners: Indices, queries: Words, modulus: int
) -> Indices:
    """For each owner and query, the least distance to a row of the owner's chain, and that row."""
    result = np.full((len(owners), 2), 1 << 40)
    for k in range(len(owners)):
        link = first[owners[k]]
        while link >= 0:
            distance = 0
            for w in range(rows.shape[1]):
                distance += _gap(rows[link, w], queries[k, w], modulus)
            if distance < result[k, 0]:
                result[k, 0], result[k, 1] = distance, link
            link = following[link]
    return result
