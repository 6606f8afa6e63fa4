"""The cover relation, by Lindig's test for lower neighbours."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.lattice.bits import Words, doubled
from indicant.lattice.enumeration import COLUMN, DEPTH
from indicant.runtime.compiling import BUDGET, DONE, WORK, helper, lowest_bit


@helper
def _slot(table: Any, intents: Words, sets: Words, row: int) -> int:
    """Where `sets[row]` is, or would go, in an open-addressed table of the intents."""
    code = np.int64(0)
    for w in range(sets.shape[1]):
        code = (code ^ sets[row, w]) * -0x61C8864680B583EB
        code = (code ^ code >> 32) * -0x61C8864680B583EB
    slot = code >> 24 & len(table) - 1
    while table[slot] >= 0:
        w = 0
        while w < sets.shape[1] and intents[table[slot], w] == sets[row, w]:
            w += 1
        if w == sets.shape[1]:
            break
        slot = slot + 1 & len(table) - 1
    return int(slot)


def lower_covers(meter: Words, rows: Words, holders: Words, intents: Words, nodes: Words) -> NDArray[np.int32]:
    """Rows of (upper, lower) among the intents that `close_by_one` gave. `holders` has each column's objects.

    Adding a column to an intent gives a neighbour if every column that comes with it has just as many of the objects.
    """
    words, columns = rows.shape[1], len(holders) - 1
    size = 4
    while size < 2 * len(intents):
        size *= 2
    table = np.full(size, -1, np.int32)
    for concept in range(len(intents)):
        table[_slot(table, intents, intents, concept)] = concept
    extents = np.empty((nodes[:, DEPTH].max() + 1, holders.shape[1]), np.int64)
    members, met = np.empty(len(rows), np.int64), np.empty(words, np.int64)
    closures, counts = np.full((columns, words), -1, np.int64), np.zeros(columns, np.int64)
    edges, found = np.empty((256, 2), np.int32), 0
    for concept in range(len(intents)):
        if meter[WORK] > meter[BUDGET]:
            break
        depth, column, size = nodes[concept, DEPTH], nodes[concept, COLUMN], 0
        for w in range(holders.shape[1]):
            rest = holders[column, w] & extents[depth - 1, w] if depth else holders[columns, w]
            extents[depth, w] = rest
            while rest:
                members[size] = 64 * w + lowest_bit(rest)
                size += 1
                rest &= rest - 1
        touched = 0
        for w in range(words):
            met[w] = 0
            for i in range(size):
                row = members[i]
                rest = rows[row, w] & ~intents[concept, w]
                met[w] |= rest
                while rest:
                    k = 64 * w + lowest_bit(rest)
                    counts[k] += 1
                    for v in range(words):
                        closures[k, v] &= rows[row, v]
                    touched += 1
                    rest &= rest - 1
        for w in range(words):
            rest = met[w]
            while rest:
                k = 64 * w + lowest_bit(rest)
                rest &= rest - 1
                is_cover = True  # and k the first of the columns that give it
                for v in range(words):
                    gained = closures[k, v] & ~intents[concept, v]
                    while gained and is_cover:
                        other = 64 * v + lowest_bit(gained)
                        is_cover = other >= k and counts[other] == counts[k]
                        gained &= gained - 1
                lower = table[_slot(table, intents, closures, k)] if is_cover else -1
                if lower >= 0:  # in an iceberg it may be missing
                    if found == len(edges):
                        edges = doubled(edges)
                    edges[found, 0], edges[found, 1] = concept, lower
                    found += 1
                for v in range(words):
                    closures[k, v] = -1
        for w in range(words):
            while met[w]:
                counts[64 * w + lowest_bit(met[w])] = 0
                met[w] &= met[w] - 1
        meter[WORK] += holders.shape[1] + (2 * touched + size) * words
        meter[DONE] = concept
    return edges[:found]
