"""A crisp table of rows and columns. Every kind of context is brought to one, so one set of kernels serves all."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from indicant.errors import Undecided
from indicant.lattice.bits import Truths, Words, pack, unpack
from indicant.lattice.covers import lower_covers
from indicant.lattice.dense import in_close, shared_columns, suits, weight_planes
from indicant.lattice.enumeration import close_by_one
from indicant.lattice.pseudo_intents import pseudo_intents
from indicant.runtime.compiling import run_metered
from indicant.runtime.progress import Progress

MAX_CONCEPTS = 2_000_000
_WORK_A_CONCEPT = 20_000
_WORDS_A_CONCEPT = 16  # wider intents lower the limit, so that they never take more room than this would
_SMALL_CELLS, _SMALL_CONCEPTS = 6000, 1500


class TooManyConcepts(Undecided):
    """A lattice is past its limit. No part of it is returned."""

    def __init__(self, what: str) -> None:
        hint = "give a minimum support, such as 10%, to keep only the frequent concepts; or use fewer columns or grades"
        super().__init__(f"{what}; {hint}")


class Tree(NamedTuple):
    """The intents that some row has, as the search found them."""

    intents: Words
    nodes: Words
    least: int
    limit: int


class Incidence:
    """Sets of columns are packed, with the rarest column first, which keeps the search small. Equal rows are merged."""

    def __init__(self, table: Truths) -> None:
        self.size, self.width = table.shape
        self.order = np.argsort(table.sum(0), kind="stable")
        self._positions = np.argsort(self.order)
        packed = self.packed(table)
        as_bytes = packed.view(f"V{packed.shape[1] * 8}").ravel()
        _, firsts, self._row_of, self.weights = np.unique(as_bytes, True, True, True)
        self.rows, self.everything = packed[firsts], pack(np.ones(self.width, bool))

    def packed(self, columns: Truths) -> Words:
        return pack(columns.take(self.order, axis=-1))

    def unpacked(self, intents: Words) -> Truths:
        return unpack(intents, self.width).take(self._positions, axis=-1)

    def extent(self, intent: Words) -> Truths:
        holds: Truths = (self.rows & intent == intent).all(1)
        return holds[self._row_of]

    def intent(self, extent: Truths) -> Words:
        shared: Words = np.bitwise_and.reduce(self.rows[self._row_of[extent]], 0)
        return shared & self.everything

    @cached_property
    def _holders(self) -> Words:
        """The rows of each column, and last all the rows."""
        return pack(np.vstack([unpack(self.rows, self.width).T, np.ones(len(self.rows), bool)]))

    def _run(
        self, stage: str, kernel: Callable[..., Any], *arguments: Any, limit: int, total: int, progress: Progress | None
    ) -> Any:
        result = run_metered(
            kernel,
            *arguments,
            budget=min(_WORK_A_CONCEPT * max(limit, MAX_CONCEPTS), 2**62),
            is_small=len(self.rows) * self.width <= _SMALL_CELLS and total <= _SMALL_CONCEPTS,
            report=progress and (lambda done: progress(stage if total else f"{done:,} {stage}", done, total)),
        )
        if result is None:
            raise TooManyConcepts(f"finding the {stage} takes more work than the limit on concepts allows")
        return result

    def _search(self) -> tuple[Any, ...]:
        """The quicker kernel, and its arguments."""
        counts = np.bitwise_count(self._holders[:-1].view(np.uint64)).sum(1, np.int64)
        if suits(len(self.rows), self.width, int(counts.sum())):
            return in_close, self._holders, shared_columns(self.rows), weight_planes(self.weights)
        return close_by_one, self.rows, self.weights, np.append(0, np.cumsum(counts))

    def tree(self, least: int, limit: int, progress: Progress | None) -> Tree:
        most = min(limit, max(limit, MAX_CONCEPTS) * _WORDS_A_CONCEPT // self.rows.shape[1], 2**31 - 2)
        search, room = self._search(), min(most, MAX_CONCEPTS, 2 ** min(len(self.rows), self.width)) + 1
        while True:
            # Memory that is never written costs nothing, whereas growing the arrays costs as much as the search.
            intents, nodes = np.empty((room, self.rows.shape[1]), np.int64), np.empty((room, 3), np.int64)
            count = self._run("concepts", *search, least, intents, nodes, limit=limit, total=0, progress=progress)
            if count < room or room > most:
                break
            room = min(8 * room, most + 1)
        for array in (intents, nodes):
            array.resize((count, array.shape[1]), refcheck=False)
        tree = Tree(intents, nodes, least, most)
        if len(tree.nodes) + self.has_empty_concept(least) > most:
            raise TooManyConcepts(f"there are more than {most:,} concepts")
        return tree

    def has_empty_concept(self, least: int) -> bool:
        """Whether the bottom concept has no objects, and so is not in the tree, and yet is wanted."""
        return not least and not (self.rows == self.everything).all(1).any()

    def covers(self, tree: Tree, progress: Progress | None) -> Any:
        count, edges = len(tree.nodes), np.empty((0, 2), np.int32)
        if count:
            arguments = self.rows, self._holders, tree.intents, tree.nodes
            edges = self._run("covers", lower_covers, *arguments, limit=tree.limit, total=count, progress=progress)
        if self.has_empty_concept(tree.least):
            atoms = np.flatnonzero(np.bincount(edges[:, 0], minlength=count) == 0)
            edges = np.vstack([edges, np.column_stack([atoms, np.full(len(atoms), count)]).astype(np.int32)])
        return edges

    def basis(self, tree: Tree, progress: Progress | None) -> tuple[Words, Words, Words]:
        """Pseudo-intents, their closures and their supports."""
        top, count = self.intent(np.ones(self.size, bool)), len(tree.nodes)
        first = (np.zeros_like(top)[None], top[None], np.array([self.size]))
        parts = [tuple(part[: int(top.any() and self.size >= tree.least)] for part in first)]
        if count:
            arguments = self.rows, self.weights, self._holders, tree.intents, tree.nodes, tree.least, tree.limit
            parts.append(
                self._run("implications", pseudo_intents, *arguments, limit=tree.limit, total=count, progress=progress)
            )
        premises, closures, supports = map(np.concatenate, zip(*parts, strict=True))
        if len(supports) > tree.limit:
            raise TooManyConcepts(f"there are more than {tree.limit:,} implications")
        return premises, closures, supports

    def lower_neighbours(self, intent: Words) -> list[Words]:
        """The intents of the largest extents that one more column leaves."""
        inside = unpack(self.rows[(self.rows & intent == intent).all(1)], self.width)
        missing = np.flatnonzero(~unpack(intent, self.width))
        return [pack(np.asarray(inside[kept].all(0))) for kept in _maximal(inside[:, missing].T)]

    def upper_neighbours(self, intent: Words) -> list[Words]:
        """The largest intents that one more row leaves."""
        shared = self.rows & intent
        return [pack(columns) for columns in _maximal(unpack(shared[(shared != intent).any(1)], self.width))]


def _maximal(sets: Truths) -> list[Truths]:
    """The distinct sets that no other contains."""
    words, found = pack(sets), []
    rest = np.argsort(-sets.sum(1), kind="stable")
    while len(rest):
        found.append(sets[rest[0]])
        rest = rest[(words[rest] & ~words[rest[0]]).any(1)]
    return found
