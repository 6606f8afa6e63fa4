"""All intents, by Close-by-One (Kuznetsov) with the occurrence deliver of LCM (Uno, Kiyomi and Arimura)."""

from __future__ import annotations

import numpy as np

from indicant.lattice.bits import Words, below, bit
from indicant.runtime.compiling import BUDGET, DONE, WORK, lowest_bit

SUPPORT, DEPTH, COLUMN = range(3)
"""What is kept of each concept: its weight of objects, and its place in the tree of the search."""


def close_by_one(
    meter: Words, rows: Words, weights: Words, starts: Words, least: int, intents: Words, nodes: Words
) -> int:
    """Write the intents that objects of at least `least` weight share, in lectic order, until the arrays are full.

    Each column has one bucket of objects, from `starts[column]`. Children are taken from the last column to the first,
    and a child fills only later buckets, so it never overwrites one that is still waiting.
    """
    words, columns = rows.shape[1], len(starts) - 1
    buckets = np.empty(starts[-1] + len(rows), np.int32)
    buckets[starts[-1] :] = np.arange(len(rows))  # the root's, as column −1
    ends = starts.copy()
    intents[-1] = 0  # the root's parent
    waiting = np.zeros((columns + 1, 3), np.int64)  # a column, its parent, and the end of its bucket
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = -1, -1, len(buckets)
    pending, count = min(len(rows), 1), 0
    while pending and count < len(nodes) and meter[WORK] <= meter[BUDGET]:
        pending -= 1
        column, parent, end = waiting[pending, 0], waiting[pending, 1], waiting[pending, 2]
        start = starts[column]
        meter[WORK] += end - start + words

        # The child is canonical unless its objects share an earlier column that the parent lacks.
        shared = np.int64(0)
        for w in range((column + 63) >> 6):
            shared = ~intents[parent, w] & below(column, w)
            i = start
            while shared and i < end:
                shared &= rows[buckets[i], w]
                i += 1
            if shared:
                break
        if shared:
            continue
        support = 0
        for i in range(start, end):
            support += weights[buckets[i]]
        if support < least:
            continue

        nodes[count, SUPPORT], nodes[count, COLUMN] = support, column
        nodes[count, DEPTH] = nodes[parent, DEPTH] + 1 if count else 0
        delivered = 0
        for w in range(words):
            intent = intents[parent, w] | (bit(column) if w == column >> 6 else 0)
            later, met = ~(intent | below(column + 1, w)), np.int64(0)
            for i in range(start, end if later else start):
                row = buckets[i]
                rest = rows[row, w] & later
                met |= rest
                while rest:
                    k = 64 * w + lowest_bit(rest)
                    buckets[ends[k]] = row
                    ends[k] += 1
                    rest &= rest - 1
            while met:
                k = 64 * w + lowest_bit(met)
                delivered += ends[k] - starts[k]
                if ends[k] - starts[k] == end - start:
                    intent |= bit(k)
                else:
                    waiting[pending, 0], waiting[pending, 1], waiting[pending, 2] = k, count, ends[k]
                    pending += 1
                ends[k] = starts[k]
                met &= met - 1
            intents[count, w] = intent
        count += 1
        meter[WORK] += delivered + words * (end - start)
        meter[DONE] = count
    return count
