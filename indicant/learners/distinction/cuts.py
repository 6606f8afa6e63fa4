"""The compiled search for the best cut of each binned column."""

from __future__ import annotations

import numpy as np

from indicant.backends.protocol import Array
from indicant.runtime.compiling import compiled

MISSING_BIN = 255


@compiled
def best_cuts(
    bins: Array,
    counts: Array,
    is_category: Array,
    rows: Array,
    slopes: Array,
    totals: Array,
    prices: Array,
) -> tuple[Array, Array, Array]:
    """For each column and side, the best gain and its cut; and each column's order of bins, which the cut parts.

    `slopes` has, for each row, the loss's gradient by K outputs and then its K curvatures. A set of rows gains what a
    Newton step on its outputs would, less the price of each. `totals` are the curvatures of all rows, for the share
    that an intercept would take over. Without them a set gains the plain sum of the first column.
    """
    ridge, vote_price, value_price, blur = prices
    width, outputs = slopes.shape[1], len(totals)
    starts = np.zeros(len(counts) + 1, np.int64)
    starts[1:] = np.cumsum(counts + 1)
    sums, filled = np.zeros((starts[-1], width), np.float32), np.zeros(starts[-1], np.bool_)
    own = np.empty(width, np.float32)
    for i in range(len(rows)):
        for k in range(width):
            own[k] = slopes[rows[i], k]
        for column in range(len(counts)):
            slot = np.uint64(starts[column] + min(bins[rows[i], column], counts[column]))
            filled[slot] = True
            if width == 2:
                sums[slot, 0] += own[0]
                sums[slot, 1] += own[1]
            else:
                for k in range(width):
                    sums[slot, np.uint64(k)] += own[np.uint64(k)]

    gains, cuts = np.full((len(counts), 2), -np.inf), np.zeros((len(counts), 2), np.int64)
    orders = np.full((len(counts), MISSING_BIN), -1, np.int16)
    running, keys, along = np.empty(width), np.empty(MISSING_BIN), np.empty(MISSING_BIN)
    for column in range(len(counts)):
        start, used, order = starts[column], 0, orders[column]
        for b in range(counts[column]):
            if filled[start + b]:
                order[used] = b
                used += 1
        if is_category[column]:  # in the order of their effect on the output that they affect most
            most = -1.0
            for k in range(max(outputs, 1)):
                spread = 0.0
                for j in range(used):
                    spread += sums[start + order[j], k] ** 2 / (
                        sums[start + order[j], outputs + k] + 1 if outputs else 1
                    )
                if spread > most:
                    most = spread
                    for j in range(used):
                        keys[j] = sums[start + order[j], k] / (
                            sums[start + order[j], outputs + k] + 1 if outputs else 1
                        )
            for j in range(1, used):
                while j and keys[j - 1] > keys[j]:
                    keys[j - 1], keys[j], order[j - 1], order[j] = keys[j], keys[j - 1], order[j], order[j - 1]
                    j -= 1
        for side in range(2):
            running[:] = 0
            is_tick = is_category[column] and counts[column] == 1 and filled[start + 1]  # one mark, and blanks
            for taken in range(1, used + is_tick):
                slot = start + order[used - taken if side else taken - 1]
                for k in range(width):
                    running[k] += sums[slot, k]
                gain, first = (0.0, 0.0) if outputs else (running[0], 0.0)
                for k in range(outputs):
                    curvature = running[outputs + k]
                    one = running[k] ** 2 / (2 * (curvature * max(0.0, 1 - curvature / totals[k]) + ridge))
                    gain += max(0.0, one - vote_price)
                    first = max(first, one)
                gain += min(first, vote_price)  # one vote comes with the rule
                if is_category[column]:
                    gain -= value_price * max(0, min(taken, counts[column] - taken) - 1)
                along[taken] = gain
                if gain > gains[column, side]:
                    gains[column, side], cuts[column, side] = gain, taken
            if used > 2 and not is_category[column]:
                # The very best cut is partly luck. The median of the likely ones holds better on new rows.
                mass = 0.0
                for taken in range(1, used):
                    lag = (gains[column, side] - along[taken]) / blur
                    mass += np.exp(-lag) if lag < 12 else 0.0
                    keys[taken] = mass
                cuts[column, side] = 1 + np.searchsorted(keys[1:used], mass / 2)
                gains[column, side] = along[cuts[column, side]]
            if side:
                cuts[column, side] = used - cuts[column, side]
    return gains, cuts, orders
