"""Modular composite representations (Snaider and Franklin): vectors of integers modulo r.

torchhd's MCRTensor binds and permutes. A `Hypervector` keeps its components as bytes between operations, because a
plain tensor loses its modulus when it is copied and leaves the range under `*` and `+`. Bundling is torchhd's rule in
double precision: its own sums are float32, whose rounding breaks ties differently from one CPU to the next.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from math import floor, sqrt
from numbers import Integral
from operator import mul
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError

Components = NDArray[np.uint8]

MAX_DIM = 65_536
FALSE_MATCH_RATE = 1e-6
_MEMBER_SIMILARITY = 0.8
"""A member's similarity to a bundle of k is about this over √k."""
_TIE_TOLERANCE = 1e-9
"""Far above the rounding error of a sum of phasors, which is all that differs between CPUs."""


@dataclass(frozen=True)
class Space:
    """Where hypervectors live. A name has the same vector in equal spaces, in every process.

    >>> space = Space()
    >>> apple = space.record({"color": "red", "shape": "round", "taste": "sweet"})
    >>> round((apple / space["color"]).similarity(space["red"]), 1)
    0.5
    """

    dim: int = 1024
    modulus: int = 4
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("dim", "modulus", "seed"):
            if not isinstance(value := getattr(self, name), Integral):
                raise InputError(f"the {name} must be a whole number, not {value!r}")
            object.__setattr__(self, name, int(value))
        if not 1 <= self.dim <= MAX_DIM:
            raise InputError(f"the dimension must be from 1 to {MAX_DIM:,}, not {self.dim}")
        if self.modulus % 2 or not 2 <= self.modulus <= 256:
            raise InputError(f"the modulus must be even, from 2 to 256, not {self.modulus}; odd ones bias similarity")

    def __getitem__(self, name: str) -> Hypervector:
        return Hypervector(self, self.symbols([name]).components[0])

    def symbols(self, names: Iterable[str]) -> Hypervector:
        """The vectors of many names, as one batch of shape (names, dim)."""
        return self._drawn(b"name " + str(name).encode(errors="surrogatepass") for name in names)

    def _drawn(self, keys: Iterable[bytes]) -> Hypervector:
        # SHAKE and no library's generator, whose stream may change: saved memories rest on these vectors.
        prefix, pending = f"{self.seed} ".encode(), list(keys)
        components = np.empty((len(pending), self.dim), np.uint8)
        for start in range(0, len(pending), 256):
            stream = b"".join(hashlib.shake_128(prefix + k).digest(2 * self.dim) for k in pending[start : start + 256])
            draws = np.frombuffer(stream, "<u2").reshape(-1, self.dim)
            components[start : start + 256] = draws * np.uint32(self.modulus) >> 16
        return Hypervector(self, components)

    def vector(self, item: Hypervector | str) -> Hypervector:
        """A name's vector, or a vector that is checked to be of this space."""
        if isinstance(item, str):
            return self[item]
        if not isinstance(item, Hypervector):
            raise InputError(f"expected a name or a Hypervector, not {type(item).__name__}; see Space.from_tensor")
        if item.space != self:
            raise InputError(f"a vector of {item.space} cannot be used in {self}")
        return item

    def from_tensor(self, tensor: Any) -> Hypervector:
        """An MCRTensor of shape (dim,) or (n, dim)."""
        if (modulus := getattr(tensor, "block_size", self.modulus)) != self.modulus:
            raise InputError(f"this tensor's block size is {modulus}, but the space's modulus is {self.modulus}")
        values = np.asarray(tensor.detach().cpu().numpy() if hasattr(tensor, "detach") else tensor)
        if values.shape[-1:] != (self.dim,):
            raise InputError(f"this tensor has shape {values.shape}, but the space has {self.dim} dimensions")
        if not ((values >= 0) & (values < self.modulus) & (values == values.round())).all():
            raise InputError(f"components must be whole numbers below {self.modulus}; a tensor's * and + leave them")
        return Hypervector(self, values.astype(np.uint8))

    def stack(self, items: Iterable[Hypervector | str]) -> Hypervector:
        rows = [self.vector(item).components for item in items]
        return Hypervector(self, np.stack(rows) if rows else np.empty((0, self.dim), np.uint8))

    def bundle(self, items: Iterable[Hypervector | str] | Hypervector) -> Hypervector:
        """One vector that resembles each of the items equally, whatever their order. It represents their set."""
        if isinstance(items, Hypervector):  # a batch
            items = [Hypervector(items.space, row) for row in items.components.reshape(-1, items.space.dim)]
        members = sorted(map(self.vector, items), key=lambda member: member.components.tobytes())
        if not members:
            raise InputError("there is nothing to bundle")
        return Hypervector(self, np.stack([member.components for member in members], -2)).bundled()

    def bind(self, items: Iterable[Hypervector | str]) -> Hypervector:
        """One vector that resembles none of the items, and from which the others recover each one."""
        return reduce(mul, map(self.vector, items), Hypervector(self, np.zeros(self.dim, np.uint8)))

    def record(self, fields: Mapping[str, Hypervector | str]) -> Hypervector:
        """The bundle of each role bound to its filler. `record / role` resembles the filler."""
        return self.bundle(self[role] * self.vector(filler) for role, filler in fields.items())

    def sequence(self, items: Iterable[Hypervector | str]) -> Hypervector:
        """The bundle of the first item permuted once, the second twice, and so on. `sequence << 1` has the first."""
        return self.bundle(self.vector(item) >> position for position, item in enumerate(items, 1))

    def from_phasors(self, phasors: NDArray[np.complex128]) -> Hypervector:
        """The vector nearest in angle to complex components. Every sum is rounded to a phase here.

        A component halfway between two phases takes either at random, and one that cancels to zero takes any. A fixed
        choice would make unrelated bundles alike. The draws follow from the vector, so they are the same everywhere.
        """
        sums = np.reshape(phasors, (-1, self.dim))
        steps = np.angle(sums) * (self.modulus / (2 * np.pi))
        lower, upper = (np.rint(steps + nudge).astype(np.int16) for nudge in (-_TIE_TOLERANCE, _TIE_TOLERANCE))
        has_cancelled = (abs(sums.real) < _TIE_TOLERANCE) & (abs(sums.imag) < _TIE_TOLERANCE)
        is_halfway = lower != upper
        phases = lower % self.modulus
        phases[has_cancelled] = -1
        tied = np.flatnonzero((is_halfway | has_cancelled).any(1))
        draws = self._drawn(b"ties " + row.astype("<i2").tobytes() for row in phases[tied]).components
        either = (phases[tied] + is_halfway[tied] * (draws % 2)) % self.modulus
        phases[tied] = np.where(has_cancelled[tied], draws, either)
        return Hypervector(self, phases.astype(np.uint8).reshape(np.shape(phasors)))

    @cached_property
    def circle(self) -> NDArray[np.complex128]:
        """Each phase as a point on the unit circle."""
        return np.exp(2j * np.pi * np.arange(self.modulus) / self.modulus)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of the similarity of unrelated vectors."""
        steps = np.arange(self.modulus)
        return float(np.minimum(steps, self.modulus - steps).std()) / (self.modulus / 4) / sqrt(self.dim)

    def threshold(self, candidates: float = 1, false_match_rate: float = FALSE_MATCH_RATE) -> float:
        """The similarity that noise reaches with any of so many candidates, at no more than this rate."""
        if not 0 < false_match_rate < 1:
            raise InputError(f"the false-match rate must lie between 0 and 1, not {false_match_rate}")
        # A component's distance has lighter tails than a normal law. Half a step corrects for its being discrete.
        deviations = -NormalDist().inv_cdf(false_match_rate / max(candidates, 1))
        return deviations * self.noise + 0.5 / self.chance_distance

    def capacity(self, deviations: float) -> int:
        """How many members a bundle holds while each stands this many standard deviations above the noise."""
        return floor((_MEMBER_SIMILARITY / (deviations * self.noise)) ** 2)

    @property
    def chance_distance(self) -> float:
        """The mean distance of unrelated vectors. Similarity is 1 − distance / this."""
        return self.dim * self.modulus / 4


class Hypervector:
    """An immutable vector of a space, or a batch of them. `*` binds, `/` unbinds, `~` inverts and `>>` permutes.

    `+` bundles, and is associative: `a + b + c` is one bundle of three. `Space.bundle` treats each item as one member.
    """

    __slots__ = ("_terms", "components", "space")
    __array_ufunc__ = None

    def __init__(self, space: Space, components: Components, terms: Sequence[Hypervector] = ()) -> None:
        self.space, self.components, self._terms = space, components, terms
        components.flags.writeable = False

    def to_tensor(self) -> Any:
        """As a torchhd MCRTensor."""
        return self._tensor(np.int64)

    def _tensor(self, dtype: type = np.int16) -> Any:
        import torch
        from torchhd import MCRTensor

        tensor: Any = torch.from_numpy(self.components.astype(dtype)).as_subclass(MCRTensor)
        tensor.block_size = self.space.modulus
        return tensor

    def _holding(self, tensor: Any) -> Hypervector:
        return Hypervector(self.space, tensor.numpy().astype(np.uint8))

    def __mul__(self, other: Hypervector | str) -> Hypervector:
        return self._holding(self._tensor().bind(self.space.vector(other)._tensor()))

    def __invert__(self) -> Hypervector:
        return self._holding(self._tensor().inverse())

    def __truediv__(self, other: Hypervector | str) -> Hypervector:
        return self * ~self.space.vector(other)

    def __rshift__(self, shifts: int) -> Hypervector:
        return self._holding(self._tensor().permute(shifts % self.space.dim))

    def __lshift__(self, shifts: int) -> Hypervector:
        return self >> -shifts

    def __add__(self, other: Hypervector | str) -> Hypervector:
        other = self.space.vector(other)
        terms = (*(self._terms or [self]), *(other._terms or [other]))
        return Hypervector(self.space, self.space.bundle(terms).components, terms)

    def bundled(self) -> Hypervector:
        """Bundle along the last axis but one: (..., members, dim) becomes (..., dim)."""
        if self.components.shape[-2] == 1:
            return Hypervector(self.space, self.components[..., 0, :])
        return self.space.from_phasors(self.phasors().sum(-2))

    def phasors(self) -> NDArray[np.complex128]:
        """Each component as a point on the unit circle."""
        return self.space.circle.take(self.components)

    def similarity(self, other: Hypervector | str) -> float:
        """1 for equal vectors, about 0 for unrelated ones. For many comparisons, use an ItemMemory."""
        return float(self._tensor().cosine_similarity(self.space.vector(other)._tensor()))

    def corrupted(self, fraction: float, seed: int = 0) -> Hypervector:
        """With this share of the components, picked at random, replaced by random values."""
        if not 0 <= fraction <= 1:
            raise InputError(f"the share to corrupt must be from 0 to 1, not {fraction}")
        # The content joins the seed, so that corrupting twice does more harm than once.
        generator = np.random.default_rng([abs(seed), *hashlib.sha256(self.components.tobytes()).digest()])
        noise = generator.integers(0, self.space.modulus, self.components.shape, np.uint8)
        hit = generator.random(self.components.shape, np.float32) < fraction
        return Hypervector(self.space, np.where(hit, noise, self.components))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypervector):
            return NotImplemented
        return self.space == other.space and np.array_equal(self.components, other.components)

    def __hash__(self) -> int:
        return hash(self.components.tobytes())

    def __repr__(self) -> str:
        return f"<Hypervector {np.array2string(self.components, threshold=8)} of {self.space}>"
