"""All intents of a narrow, dense table, by In-Close (Andrews): an intent is one word, and extents are bit sets."""

from __future__ import annotations

import numpy as np

from indicant.lattice.bits import Words, below, bit, pack, unpack
from indicant.lattice.enumeration import COLUMN, DEPTH, SUPPORT
from indicant.runtime.compiling import BUDGET, DONE, WORK, bit_count, lowest_bit


def suits(rows: int, columns: int, crosses: int) -> bool:
    """Whether bit sets, which cost by the row, beat lists of rows. The curve was measured on random tables."""
    return 0 < columns <= 64 and 0 < rows <= 150 * 60 ** (crosses / (rows * columns or 1))


def shared_columns(rows: Words) -> Words:
    """For each byte of an extent, and each value of that byte, the columns that those rows share."""
    eights = np.append(rows, np.full(-len(rows) % 64, -1)).reshape(-1, 8)
    table = np.full((len(eights), 1), -1)
    for i in range(8):
        table = np.hstack([table, table & eights[:, i, None]])
    return table.ravel()


def weight_planes(weights: Words) -> Words:
    """The rows whose weight has each bit."""
    return pack(unpack(weights[:, None], int(weights.max(initial=1)).bit_length()).T)


def in_close(
    meter: Words, holders: Words, shared: Words, planes: Words, least: int, intents: Words, nodes: Words
) -> int:
    """As `close_by_one`, in the same order; and as there, each column has one place for an extent.

    Indices are unsigned and choices are arithmetic: checks for negative indices, and branches that cannot be
    predicted, would take two thirds of the time.
    """
    columns, words, at = len(holders) - 1, holders.shape[1], np.uint64
    extents = holders.copy()  # the last is the root's
    waiting = np.zeros((columns + 2, 2), np.int64)  # a column, and the depth of its concept
    waiting[0, 0] = columns
    # By depth: the parent's intent, and the columns that may yet give a concept below it.
    above, live = np.zeros(columns + 2, np.int64), np.zeros(columns + 2, np.int64)
    live[0] = below(columns, 0)
    pending, count, work = 1, 0, 0
    while pending and count < len(nodes) and work <= meter[BUDGET]:
        pending -= 1
        column, depth, support = waiting[at(pending), 0], waiting[at(pending), 1], 0
        for plane in range(len(planes)):
            for w in range(words):
                support += bit_count(extents[at(column), at(w)] & planes[at(plane), at(w)]) << plane
        if support < least:
            continue
        own = bit(column) if depth else np.int64(0)
        intent, earlier = above[at(depth)] | own, own - 1 if depth else own
        rest = kept = live[at(depth)] & ~(own | earlier)
        while rest:
            k, mask = lowest_bit(rest), rest & -rest
            rest ^= mask
            lost = left = np.int64(0)
            missed = ~intent & mask - 1  # earlier columns that come with this one
            for w in range(words):
                extent = extents[at(k), at(w)] = extents[at(column), at(w)] & holders[at(k), at(w)]
                lost |= extent ^ extents[at(column), at(w)]
                left |= extent
                for byte in range(8):
                    missed &= shared[at((8 * w + byte << 8) + (extent >> 8 * byte & 255))]
            intent |= mask * (lost == 0)
            # A column that brings one from before this concept's own does so everywhere below it.
            kept ^= mask * ((lost == 0) | (left == 0) | (missed & earlier != 0))
            waiting[at(pending), 0], waiting[at(pending), 1] = k, depth + 1
            pending += (lost != 0) & (left != 0) & (missed == 0)
            work += 8 * words
        above[at(depth + 1)], live[at(depth + 1)], intents[count, 0] = intent, kept, intent
        nodes[count, SUPPORT], nodes[count, DEPTH], nodes[count, COLUMN] = support, depth, column if depth else -1
        count += 1
        meter[WORK], meter[DONE] = work, count
    return count
