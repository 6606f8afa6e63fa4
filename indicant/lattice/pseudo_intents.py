"""The Duquenne–Guigues basis, after LinCbO (Janostik, Konecny and Krajča).

It walks the tree of intents again in lectic order. An intent with one more column, closed under the implications
found so far, is a pseudo-intent unless it gains an earlier column or is an intent itself.

Under the earlier implications, the columns on the path to a pseudo-intent imply all of it. So those few columns serve
as its premise, and the premises form a trie in which closing visits only what applies.
"""

from __future__ import annotations

import numpy as np

from indicant.lattice.bits import Words, below, bit, doubled
from indicant.lattice.enumeration import COLUMN, DEPTH
from indicant.runtime.compiling import BUDGET, DONE, WORK, lowest_bit

_KEY, _CHILD, _SIBLING, _IMPLICATION = range(4)


def pseudo_intents(
    meter: Words, rows: Words, weights: Words, holders: Words, intents: Words, nodes: Words, least: int, most: int
) -> tuple[Words, Words, Words]:
    """The premises other than the empty one, their closures and their supports. It stops at `most` + 1."""
    words, columns, height = rows.shape[1], len(holders) - 1, nodes[:, DEPTH].max() + 2
    premises, closures = np.empty((256, words), np.int64), np.empty((256, words), np.int64)
    supports, found = np.empty(256, np.int64), 0
    trie, twigs = np.full((256, 4), -1, np.int64), 1
    path, trying, forks = np.zeros(height, np.int64), np.full(height, columns), np.empty(height + 1, np.int64)
    # Why a column failed: one that it brings. Further down it fails again, unless the intent has that one by then.
    witnesses = np.full((height, columns), -1, np.int32)
    closed, everything = np.empty(words, np.int64), np.array([below(columns, w) for w in range(words)])
    depth, upcoming = 0, 1
    while depth >= 0 and found <= most and meter[WORK] <= meter[BUDGET]:
        parent, column = path[depth], trying[depth] - 1
        while column > nodes[parent, COLUMN]:
            witness = witnesses[depth - 1, column] if depth else -1
            if witness >= 0 and not intents[parent, witness >> 6] & bit(witness):
                witnesses[depth, column] = witness
            elif not intents[parent, column >> 6] & bit(column):
                break
            column -= 1
        meter[WORK] += trying[depth] - column
        trying[depth] = column
        if column <= nodes[parent, COLUMN]:
            depth -= 1
            continue
        is_child = upcoming < len(nodes) and nodes[upcoming, DEPTH] == depth + 1 and nodes[upcoming, COLUMN] == column

        for w in range(words):
            closed[w] = intents[parent, w]
        closed[column >> 6] |= bit(column)
        witness, is_growing, is_intent, steps = -1, True, False, 0
        while is_growing and witness < 0:
            is_intent = is_child
            for w in range(words if is_child else 0):
                is_intent &= closed[w] == intents[upcoming, w]
            is_growing, twig, level = False, -1 if is_intent else trie[0, _CHILD], 0
            while witness < 0 and (twig >= 0 or level):
                steps += 1
                if twig < 0:
                    level -= 1
                    twig = trie[forks[level], _SIBLING]
                elif not closed[trie[twig, _KEY] >> 6] & bit(trie[twig, _KEY]):
                    twig = trie[twig, _SIBLING]
                else:
                    implication = trie[twig, _IMPLICATION]
                    for w in range(words if implication >= 0 else 0):
                        gained = closures[implication, w] & ~closed[w]
                        if gained:
                            closed[w] |= gained
                            is_growing = True
                            if witness < 0 and gained & below(column, w):
                                witness = 64 * w + lowest_bit(gained)
                    forks[level] = twig
                    twig, level = trie[twig, _CHILD], level + 1
        meter[WORK] += steps + words

        if witness < 0 and not is_intent:
            if found == len(premises):
                premises, closures, supports = doubled(premises), doubled(closures), doubled(supports)
            support = 0
            for w in range(words):
                premises[found, w], closures[found, w] = closed[w], everything[w]
            for v in range(holders.shape[1]):
                rest = holders[column, v]
                for level in range(1, depth + 1):
                    rest &= holders[nodes[path[level], COLUMN], v]
                while rest:
                    row = 64 * v + lowest_bit(rest)
                    support += weights[row]
                    for w in range(words):
                        closures[found, w] &= rows[row, w]
                    rest &= rest - 1
            meter[WORK] += holders.shape[1] * (depth + 1)
            supports[found], is_intent = support, True
            for w in range(words):
                gained = closures[found, w] & ~closed[w]
                is_intent &= not gained
                if witness < 0 and gained & below(column, w):
                    witness = 64 * w + lowest_bit(gained)
            if support < least:
                witness = column
            elif not is_intent:
                twig = 0
                for level in range(depth + 1):  # in lectic order, a key that is there already is the newest child
                    key = nodes[path[level + 1], COLUMN] if level < depth else column
                    if trie[twig, _CHILD] < 0 or trie[trie[twig, _CHILD], _KEY] != key:
                        if twigs == len(trie):
                            trie = doubled(trie)
                        trie[twigs, _KEY], trie[twigs, _SIBLING] = key, trie[twig, _CHILD]
                        trie[twigs, _CHILD], trie[twigs, _IMPLICATION], trie[twig, _CHILD] = -1, -1, twigs
                        twigs += 1
                    twig = trie[twig, _CHILD]
                trie[twig, _IMPLICATION] = found
                found += 1
        witnesses[depth, column] = witness
        if is_child:
            depth += 1
            path[depth], trying[depth], meter[DONE] = upcoming, columns, upcoming
            upcoming += 1
    return premises[:found], closures[:found], supports[:found]
