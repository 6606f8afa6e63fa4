"""Clean-up: from a noisy vector to the known one that it stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from indicant.errors import InputError
from indicant.hdc.packing import Codebook, pack, unpack
from indicant.hdc.space import FALSE_MATCH_RATE, Hypervector, Space
from indicant.hopfield import settle

if TYPE_CHECKING:
    from indicant.hdc.products import Products

_NAMES_AT_ONCE = 4096
_MAX_BLENDED = 256


class Match(NamedTuple):
    name: str
    score: float
    """The similarity, exactly as torchhd's `cosine_similarity` has it."""


class ItemMemory:
    """Named vectors, packed for search. Give it names, for their own vectors, or a mapping from names to vectors.

    Noise matches some item at no more than `false_match_rate` a query.

    >>> space = Space()
    >>> memory = ItemMemory(space, ["red", "green", "round"])
    >>> memory.clean_up(space["red"].corrupted(0.5)).name, memory.clean_up(space["blue"])
    ('red', None)
    """

    def __init__(
        self,
        space: Space,
        items: Iterable[str] | Mapping[str, Hypervector] = (),
        false_match_rate: float = FALSE_MATCH_RATE,
    ) -> None:
        space.threshold(1, false_match_rate)
        self.space, self.false_match_rate = space, false_match_rate
        self.names: list[str] = []
        self._positions: dict[str, int] = {}
        self._codebook = Codebook.of(space, pack(space.stack([])))
        self._products: Products | None = None
        self.add(items)

    def add(self, items: Iterable[str] | Mapping[str, Hypervector]) -> None:
        """Add names, or named vectors. A name that is here already keeps its vector, and may not be given another."""
        given = items if isinstance(items, Mapping) else {}
        for name, vector in given.items():
            if name in self and self[name] != vector:
                raise InputError(f"'{name}' has another vector in this memory")
        names = [name for name in dict.fromkeys([items] if isinstance(items, str) else items) if name not in self]
        chunks = (names[start : start + _NAMES_AT_ONCE] for start in range(0, len(names), _NAMES_AT_ONCE))
        if rows := [pack(self.space.stack(given[n] for n in c) if given else self.space.symbols(c)) for c in chunks]:
            self._codebook = self._codebook.extended(np.vstack(rows))
            self._positions.update((name, i) for i, name in enumerate(names, len(self.names)))
            self.names += names

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __getitem__(self, name: str) -> Hypervector:
        return unpack(self.space, self._codebook.rows(np.array([self._positions[name]]))[0])

    def vectors(self, positions: ArrayLike | None = None) -> Hypervector:
        """The items as one batch."""
        return unpack(
            self.space, self._codebook.rows(np.arange(len(self)) if positions is None else np.array(positions))
        )

    @property
    def threshold(self) -> float:
        return self.space.threshold(len(self), self.false_match_rate)

    def similarities(self, query: Hypervector) -> NDArray[Any]:
        """To every item: of shape (items,), or (queries, items) for a batch."""
        scores = self._codebook.similarities(pack(self.space.vector(query)))
        return scores.reshape(*query.components.shape[:-1], len(self))

    def nearest(self, query: Hypervector, count: int = 5) -> list[Match]:
        """The most similar items, whether or not they match."""
        scores = self.similarities(self._single(query))
        best = np.argpartition(-scores, count)[:count] if count < len(self) else np.arange(len(self))
        return [Match(self.names[i], float(scores[i])) for i in sorted(best, key=lambda i: (-scores[i], i))]

    def matches(self, query: Hypervector) -> list[Match]:
        """Every item that the query resembles beyond chance, best first: the members of a bundle."""
        hits = self._codebook.above(pack(self._single(query)), self.threshold).tolist()
        return [self._match(item, distance) for _, item, distance in sorted(hits, key=lambda hit: hit[2])]

    def clean_up(self, query: Hypervector) -> Match | None:
        """The most similar item, or None if chance explains it."""
        return self.clean_up_all(self._single(query))[0]

    def clean_up_all(
        self, queries: Hypervector | Iterable[Hypervector], device: str | None = None
    ) -> list[Match | None]:
        """With a torch `device`, such as "cuda", the search is a matrix product there. The result is the same."""
        rows = pack(self.space.vector(queries) if isinstance(queries, Hypervector) else self.space.stack(queries))
        found: list[Match | None] = [None] * len(rows)
        if device is None:
            hits = self._codebook.above(rows, self.threshold, best_only=True)
        else:
            from indicant.hdc.products import Products

            if self._products is None or not self._products.are_of(self._codebook, device):
                self._products = Products(self._codebook, device)
            hits = self._products.best_above(rows, self.threshold)
        for query, item, distance in hits.tolist():
            found[query] = self._match(item, distance)
        return found

    def complete(
        self, cue: Hypervector, known: ArrayLike | None = None, beta: float = 64.0, steps: int = 8
    ) -> Hypervector | None:
        """Modern-Hopfield pattern completion (Ramsauer and others): iterate a softmax-weighted blend of the items.

        `known` marks the cue's components that can be trusted. A high `beta` settles on one item, and a low one on a
        blend of those that are alike. A cue that matches nothing gives None.
        """
        state = self._single(cue)
        if known is not None:
            if np.shape(known) != (self.space.dim,):
                raise InputError(f"`known` must hold a truth value for each of the {self.space.dim} components")
            state = Hypervector(self.space, np.where(known, state.components, state.corrupted(1).components))
        if self.clean_up(state) is None:
            return None

        def blend(shares: NDArray[Any]) -> Hypervector:
            heavy = np.argsort(-shares, kind="stable")[:_MAX_BLENDED]
            return self.space.from_phasors(shares[heavy] @ self.vectors(heavy).phasors())

        return settle(state, self.similarities, blend, beta, steps)[0]

    def _single(self, query: Hypervector) -> Hypervector:
        if (query := self.space.vector(query)).components.ndim != 1:
            raise InputError("expected one vector, not a batch; see clean_up_all")
        return query

    def _match(self, item: int, distance: int) -> Match:
        return Match(self.names[item], 1 - distance / self.space.chance_distance)
