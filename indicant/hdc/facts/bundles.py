"""How facts are held in vectors, and recalled from them.

A fact is stored twice: as the trace `relation * (object >> k)` in a bundle that belongs to its subject, and as the
inverse relation's trace of the subject in a bundle of its object. A *role* is a relation in one direction: 2n forwards
and 2n + 1 backwards, so `role >> 1` is its relation and `role ^ 1` its inverse. Each role has its own shift k. Without
it, three of the facts that two relations and two objects make would interfere with the fourth.

Binding keeps distances, so unbinding a role from a bundle and cleaning up among its fillers is the same as comparing
the bundle with the fillers' traces. Those are bound once. A faint match on one side is a candidate, and it is recalled
if the two sides together are beyond chance.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, count, islice, pairwise
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError
from indicant.hdc import kernels
from indicant.hdc.facts.likeness import Likeness
from indicant.hdc.kernels import Indices, Words
from indicant.hdc.packing import Codebook, pack, unpack
from indicant.hdc.space import Space
from indicant.names import Lexicon, loosely, run_together
from indicant.runtime.devices import one_thread
from indicant.runtime.progress import Progress

FALSE_RECALL_RATE = 1e-7
"""For each bundle that is searched."""
_MEMBER_DEVIATIONS = 12
_CANDIDATE_DEVIATIONS = 3.5
_MAX_LOAD, _THREADS = 31, 4
_BUNDLES_AT_ONCE = 16
_CHUNK_COMPONENTS = 1 << 19  # torch is several times slower on batches that leave the cache

Trace = tuple[int, int]
"""A role, and the entity that fills it."""


@dataclass(frozen=True, eq=False)
class Fillers:
    """The entities that fill a role, for whichever subjects."""

    entities: Indices = field(default_factory=lambda: np.empty(0, np.int64))

    @cached_property
    def slots(self) -> dict[int, int]:
        return {entity: slot for slot, entity in enumerate(self.entities.tolist())}


class Bundles:
    def __init__(self, space: Space, entities: Iterable[str] = (), relations: Iterable[str] = ()) -> None:
        self.space = space
        self.entities = Lexicon("name", loosely, entities)
        self.relations = Lexicon("relation", run_together, relations)
        # An even load has ties, which make it as noisy as the next odd one.
        self.capacity = min(_MAX_LOAD, space.capacity(_MEMBER_DEVIATIONS) - 1 | 1)
        if self.capacity < 1:
            raise InputError(f"{space.dim} dimensions are too few to hold facts; use 256 or more")
        self.revision = 0
        self.likeness: Likeness | None = None
        self.aliases: dict[str, int] = {}
        """Further English names of roles."""
        self.fillers: list[Fillers] = []
        self.offsets: list[int] = []
        """Each relation's roles are shifted by 2n + 1 and 2n + 2. Its n stays when other relations are forgotten."""
        self.may_list_removed_facts = False
        """Whether `fillers` may have entries that no fact needs, as those of a version 1 file may."""
        self._codebooks: dict[int, Codebook] = {}
        self.hold(pack(space.stack([])), np.empty(0, np.int64), np.empty(0, np.uint8))

    def hold(self, rows: Words, owners: Indices, loads: NDArray[np.uint8]) -> None:
        """Take these bundles, and link each owner's into a chain."""
        self.rows, self.owners, self.loads, self.count = rows, owners, loads, len(rows)
        self.first, self.following = np.full(len(self.entities), -1), np.full(len(rows), -1)
        order = np.argsort(owners, kind="stable")
        self.following[order[:-1]] = np.where(owners[order[:-1]] == owners[order[1:]], order[1:], -1)
        present, starts = np.unique(owners, return_index=True)
        self.first[present] = starts

    def copy(self) -> Bundles:
        twin = copy(self)
        twin.entities, twin.relations = self.entities.copy(), self.relations.copy()
        twin.fillers, twin.offsets, twin._codebooks = list(self.fillers), list(self.offsets), dict(self._codebooks)
        for name in ("rows", "owners", "loads", "first", "following"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def has(self, entity: int, role: int) -> bool:
        """Whether an entity has this role, with any filler."""
        return entity in self.fillers[role ^ 1].slots

    @one_thread(with_torch=True)
    def _traces(self, role: int, entities: Sequence[int]) -> Words:
        key = self.space[f"\0{'inverse' if role & 1 else 'relation'} {self.relations.names[role >> 1]}"]
        names, step = [self.entities.names[entity] for entity in entities], max(1, _CHUNK_COMPONENTS // self.space.dim)
        chunks = (self.space.symbols(names[start : start + step]) for start in range(0, max(len(names), 1), step))
        shift = 2 * self.offsets[role >> 1] + (role & 1) + 1
        return np.vstack([pack((symbols >> shift) * key) for symbols in chunks])

    def codebook(self, role: int) -> Codebook:
        """The traces of a role's fillers. They follow from the names."""
        if role not in self._codebooks:
            self._codebooks[role] = Codebook.of(self.space, self._traces(role, self.fillers[role].entities.tolist()))
        return self._codebooks[role]

    @property
    def trace_bytes(self) -> int:
        return sum(len(fillers.entities) for fillers in self.fillers) * int(self.rows.shape[1]) * self.rows.itemsize

    def all_traces(self) -> Words:
        books = map(self.codebook, range(len(self.fillers)))
        return np.vstack([self.rows[:0], *(book.rows(np.arange(book.count)) for book in books)])

    def hold_traces(self, traces: Words) -> None:
        """Take what `all_traces` gave. Recall then needs no binding, and so need not wait for torchhd's import."""
        parts = np.split(traces, np.cumsum([len(fillers.entities) for fillers in self.fillers], dtype=int))[:-1]
        self._codebooks = {role: Codebook.of(self.space, part) for role, part in enumerate(parts)}

    def _bundled(self, traces: Words) -> Words:
        """From (bundles, load, words) to (bundles, words)."""
        return pack(unpack(self.space, traces).bundled())

    @one_thread(with_torch=True)
    def fill(self, facts: Indices, progress: Progress | None = None) -> None:
        """Store distinct rows of (subject, relation, object), in place of anything held before."""
        self.make_room()
        owners, fillers = np.append(facts[:, 0], facts[:, 2]), np.append(facts[:, 2], facts[:, 0])
        roles = np.append(2 * facts[:, 1], 2 * facts[:, 1] + 1)
        size = max(1, len(self.entities))
        pairs, trace_of = np.unique(roles * size + fillers, return_inverse=True)
        ends = np.searchsorted(pairs, np.arange(2 * len(self.relations) + 1) * size)
        self.fillers = [Fillers(pairs[start:end] % size) for start, end in pairwise(ends)]
        traces = np.empty((len(pairs), self.rows.shape[1]), self.rows.dtype)
        for role, start in enumerate(ends[:-1]):
            if progress:
                progress("binding", int(start), len(pairs))
            traces[start : ends[role + 1]] = self.codebook(role).rows(np.arange(ends[role + 1] - start))

        order = np.lexsort((trace_of, owners))
        owners, trace_of = owners[order], trace_of[order]
        degrees = np.bincount(owners)
        rank = np.arange(len(owners)) - (np.cumsum(degrees) - degrees)[owners]
        # An owner's traces are spread evenly over as few bundles as will hold them.
        part = rank * -(-degrees[owners] // self.capacity) // degrees[owners]
        starts = np.flatnonzero((rank == 0) | (np.diff(part, prepend=0) != 0))
        loads = np.diff(starts, append=len(owners))
        rows, done = np.empty((len(starts), traces.shape[1]), traces.dtype), 0
        chunks = []
        for load in np.unique(loads):
            alike, step = np.flatnonzero(loads == load), max(1, _CHUNK_COMPONENTS // (load * self.space.dim))
            chunks += np.split(alike, range(step, len(alike), step))

        def bundled(chunk: Indices) -> Words:
            return self._bundled(traces[trace_of[starts[chunk, None] + np.arange(loads[chunk[0]])]])

        pool = ThreadPoolExecutor(min(_THREADS, os.cpu_count() or 1))  # whole chunks, so no thread waits on another
        try:
            for chunk, packed in zip(chunks, pool.map(bundled, chunks), strict=True):
                rows[chunk], done = packed, done + int(loads[chunk].sum())
                if progress:
                    progress("bundling", done, len(owners))
        finally:
            pool.shutdown(cancel_futures=True)
        self.hold(rows, owners[starts], loads.astype(np.uint8))

    @property
    def threshold(self) -> float:
        """The mean similarity, over a fact's two sides, at which it is recalled."""
        return self.space.threshold(self.count, FALSE_RECALL_RATE) / sqrt(2)

    def links(self, entities: Sequence[int]) -> Indices:
        """Rows of (position among the entities, bundle)."""
        return kernels.chained(self.first, self.following, np.array(entities, np.int64))

    def _confirmed(self, role: int, subjects: Sequence[int], links: Indices) -> tuple[NDArray[Any], ...]:
        """Each recalled fact's subject (by position), filler, score, and distance on the subject's side."""
        hits = self.codebook(role).above(self.rows[links[:, 1]], _CANDIDATE_DEVIATIONS * self.space.noise)
        link, slot, distances = hits.T
        positions, fillers = links[link, 0], self.fillers[role].entities[slot]
        slots = self.fillers[role ^ 1].slots
        inverses = self.codebook(role ^ 1).rows(np.array([slots[subject] for subject in subjects], np.int64))[positions]
        back = kernels.nearest_in_chains(self.rows, self.first, self.following, fillers, inverses, self.space.modulus)
        scores = 1 - (distances + back[:, 0]) / (2 * self.space.chance_distance)
        kept = scores >= self.threshold
        return positions[kept], fillers[kept], scores[kept], distances[kept]

    def recall(self, role: int, subjects: Iterable[int]) -> dict[int, dict[int, float]]:
        """For each subject, the fillers of a role with their scores."""
        if self.likeness and role == 2 * self.likeness.relation:
            return self.likeness.nearest(subjects)
        found: dict[int, dict[int, float]] = {subject: {} for subject in subjects}
        slots = self.fillers[role ^ 1].slots
        if asked := [subject for subject in found if subject in slots]:
            columns = (column.tolist() for column in self._confirmed(role, asked, self.links(asked))[:3])
            for position, filler, score in zip(*columns, strict=True):
                if score > (fillers := found[asked[position]]).get(filler, 0):
                    fillers[filler] = score
        return found

    def _members(self, bundle: int) -> list[Trace]:
        owner, found = int(self.owners[bundle]), []
        for role in range(len(self.fillers)):
            if self.has(owner, role):
                _, fillers, _, distances = self._confirmed(role, [owner], np.array([[0, bundle]]))
                found += [(d, role, filler) for d, filler in zip(distances.tolist(), fillers.tolist(), strict=True)]
        if len(found) < self.loads[bundle]:
            raise InputError(f"what is known of '{self.entities.names[owner]}' is too corrupted to be changed")
        # A fact in another of the owner's bundles is confirmed too, if by chance it is a candidate here.
        return [(role, filler) for _, role, filler in sorted(found)[: self.loads[bundle]]]

    def _trace(self, role: int, filler: int) -> Words:
        return self.codebook(role).rows(np.array([self.fillers[role].slots[filler]]))

    def make_room(self) -> None:
        """For the names that have been added."""
        self.fillers += [Fillers() for _ in range(len(self.fillers), 2 * len(self.relations))]
        if missing := len(self.relations) - len(self.offsets):
            taken = set(self.offsets)
            self.offsets += islice((offset for offset in count() if offset not in taken), missing)
        if len(self.first) < len(self.entities):
            self.first = np.append(self.first, np.full(len(self.entities) - len(self.first), -1))

    def _admit(self, role: int, filler: int) -> None:
        self.make_room()
        if filler not in (old := self.fillers[role]).slots:
            codebook = self.codebook(role).extended(self._traces(role, [filler]))
            self.fillers[role], self._codebooks[role] = Fillers(np.append(old.entities, filler)), codebook

    def dismiss(self, role: int, filler: int) -> None:
        """Take an entity off the list of a role's fillers."""
        slot, entities = self.fillers[role].slots[filler], self.fillers[role].entities.copy()
        entities[slot] = entities[-1]
        self.fillers[role] = Fillers(entities[:-1])
        if role in self._codebooks:
            self._codebooks[role] = self._codebooks[role].without(slot)

    def _recalls_any(self, owner: int, role: int) -> bool:
        """Read a few bundles at a time, since the first ones settle it for a name with thousands of facts."""
        links = self.links([owner])
        parts = np.split(links, range(_BUNDLES_AT_ONCE, len(links), _BUNDLES_AT_ONCE))
        return any(len(self._confirmed(role, [owner], part)[0]) for part in parts)

    def keep_entities(self, kept: NDArray[np.bool_]) -> None:
        """Drop the other entities, which must own no fact and fill no role, and number these afresh."""
        numbers, used = np.cumsum(kept) - 1, np.flatnonzero(self.loads)
        self.entities = Lexicon("name", loosely, compress(self.entities.names, kept.tolist()))
        self.fillers = [Fillers(numbers[fillers.entities]) for fillers in self.fillers]
        self.hold(self.rows[used], numbers[self.owners[used]], self.loads[used])
        if likeness := self.likeness:
            staying = kept[likeness.entities]
            self.likeness = Likeness(
                likeness.relation, numbers[likeness.entities[staying]], likeness.directions[staying]
            )
        self.revision += 1

    def keep_relations(self, kept: Sequence[int]) -> dict[int, int]:
        """Drop the other relations, which must have no fact. Returns the new number of each role that stays."""
        staying = [2 * relation + backwards for relation in kept for backwards in (0, 1)]
        roles = {old: new for new, old in enumerate(staying)}
        self.relations = Lexicon("relation", run_together, [self.relations.names[relation] for relation in kept])
        self.offsets = [self.offsets[relation] for relation in kept]
        self.fillers = [self.fillers[role] for role in staying]
        self._codebooks = {roles[role]: codebook for role, codebook in self._codebooks.items() if role in roles}
        self.aliases = {alias: roles[role] for alias, role in self.aliases.items() if role in roles}
        if self.likeness:
            self.likeness = replace(self.likeness, relation=kept.index(self.likeness.relation))
        self.revision += 1
        return roles

    def _spare(self, owner: int, taken: dict[int, list[Trace]]) -> int:
        """One of the owner's bundles that has room; a new one if need be."""
        for bundle in self.links([owner])[:, 1].tolist():
            if (len(taken[bundle]) if bundle in taken else self.loads[bundle]) < self.capacity:
                return int(bundle)
        if self.count == len(self.rows):
            for name in ("rows", "owners", "loads", "following"):
                old = getattr(self, name)
                setattr(self, name, np.concatenate([old, np.zeros((16 + len(old) // 4, *old.shape[1:]), old.dtype)]))
        bundle, self.count = self.count, self.count + 1
        self.owners[bundle], self.following[bundle] = owner, self.first[owner]
        self.first[owner] = bundle
        return bundle

    def change(self, subject: int, relation: int, thing: int, present: bool) -> bool:
        """Add or remove one fact, by reading the two bundles that it concerns and bundling them again."""
        if self.likeness and relation == self.likeness.relation:
            raise InputError(f"'{self.relations.names[relation]}' is worked out from likeness, and holds no facts")
        sides = (subject, 2 * relation, thing), (thing, 2 * relation + 1, subject)
        if present:
            for _, role, filler in sides:
                self._admit(role, filler)
        if (thing in self.recall(2 * relation, [subject])[subject]) == present:
            return False
        contents: dict[int, list[Trace]] = {}
        for owner, role, filler in sides:
            if present:
                bundle = self._spare(owner, contents)
            else:
                chains = self.rows, self.first, self.following, np.array([owner])
                bundle = int(kernels.nearest_in_chains(*chains, self._trace(role, filler), self.space.modulus)[0, 1])
            members = set(contents[bundle] if bundle in contents else self._members(bundle))
            contents[bundle] = sorted(members | {(role, filler)} if present else members - {(role, filler)})
        blank = np.zeros_like(self.rows[:1])
        rows = [
            self._bundled(np.vstack([self._trace(*t) for t in ts])[None]) if ts else blank for ts in contents.values()
        ]
        self.rows[list(contents)], self.loads[list(contents)] = np.vstack(rows), list(map(len, contents.values()))
        if not present:
            for owner, role, _ in sides:
                if not self._recalls_any(owner, role):
                    self.dismiss(role ^ 1, owner)
        self.revision += 1
        return True
