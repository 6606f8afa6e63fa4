"""The compiled loops of clean-up. They measure MCR's circular distance on the rows that `packing` makes."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from indicant.runtime.compiling import compiled

TILE = 64
"""Items are stored in tiles of shape (words, TILE), so that one instruction compares a word of several items."""

Words = NDArray[Any]
Indices = NDArray[np.int64]


def _gaps(builder: Any, x: Any, y: Any, modulus: Any) -> Any:
    """The distances of words, or LLVM vectors of them: Hamming's for 64 bits of code, and circular for bytes."""
    lanes = getattr(x.type, "count", 0)
    if (x.type.element if lanes else x.type).width == 64:
        return _call(builder, f"llvm.ctpop.v{lanes}i64" if lanes else "llvm.ctpop.i64", x.type, builder.xor(x, y))
    straight = builder.select(builder.icmp_unsigned(">", x, y), builder.sub(x, y), builder.sub(y, x))
    # Bytes wrap at 256, which is right for that modulus too.
    modulus = builder.trunc(modulus, ir.IntType(8))
    around = builder.sub(_repeated(builder, modulus, lanes) if lanes else modulus, straight)
    nearer = builder.select(builder.icmp_unsigned("<", straight, around), straight, around)
    return builder.zext(nearer, ir.VectorType(ir.IntType(32), lanes) if lanes else ir.IntType(32))


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    return builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [argument.type]), name), [argument]
    )


def _repeated(builder: Any, word: Any, lanes: int) -> Any:
    one = builder.insert_element(ir.VectorType(word.type, lanes)(None), word, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), lanes)([0] * lanes))


def _typed_measure(typing: Any, tiles: Any, t: Any, queries: Any, q: Any, modulus: Any, out: Any) -> Any:
    """Fill `out` with the distances from `queries[q]` to the items of `tiles[t]`, and return the least.

    Written as LLVM vectors, which keeps all the sums in registers; numba's own loops are three times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tiles, queries, out = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 2, 5))
        words, bits = builder.extract_value(queries.shape, 1), signature.args[0].dtype.bitwidth
        column, wide = ir.VectorType(ir.IntType(bits), TILE), ir.VectorType(ir.IntType(64), TILE)
        tile = builder.gep(builder.bitcast(tiles.data, column.as_pointer()), [builder.mul(arguments[1], words)])
        query = builder.gep(queries.data, [builder.mul(arguments[3], words)])
        sums = cgutils.alloca_once_value(builder, ir.VectorType(ir.IntType(max(bits, 32)), TILE)([0] * TILE))
        with cgutils.for_range(builder, words) as loop:
            word = _repeated(builder, builder.load(builder.gep(query, [loop.index])), TILE)
            gaps = _gaps(builder, builder.load(builder.gep(tile, [loop.index]), align=1), word, arguments[4])
            builder.store(builder.add(builder.load(sums), gaps), sums)
        total = builder.zext(builder.load(sums), wide)
        builder.store(total, builder.bitcast(out.data, wide.as_pointer()), align=8)
        return _call(builder, f"llvm.vector.reduce.smin.v{TILE}i64", wide.element, total)

    is_dense = tiles.layout == queries.layout == out.layout == "C" and tiles.dtype == queries.dtype
    return (types.int64(tiles, types.int64, queries, types.int64, types.int64, out), generate) if is_dense else None


def _typed_gap(typing: Any, a: Any, b: Any, modulus: Any) -> Any:
    """The distance of two words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(_gaps(builder, *arguments), ir.IntType(64))

    return types.int64(a, b, types.int64), generate


_measure: Any = intrinsic(_typed_measure)
_gap: Any = intrinsic(_typed_gap)


@compiled
def distances(tiles: Words, queries: Words, modulus: int) -> Indices:
    """Every distance, of shape (queries, tiles × TILE)."""
    result = np.empty((len(queries), len(tiles) * TILE), np.int64)
    for t in range(len(tiles)):
        for q in range(len(queries)):
            _measure(tiles, t, queries, q, modulus, result[q, t * TILE : (t + 1) * TILE])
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
        for q in range(len(queries)):
            if _measure(tiles, t, queries, q, modulus, out) <= limits[q]:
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
