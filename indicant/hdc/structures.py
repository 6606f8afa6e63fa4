"""Graded values and Forms, as hypervectors and back."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite

import numpy as np

from indicant.errors import InputError
from indicant.forms.form import Form, call, cross
from indicant.hdc.items import ItemMemory
from indicant.hdc.space import Hypervector, Space

_FORM_DEVIATIONS = 7.5
_MAX_FORM_NODES = 200


@dataclass(frozen=True)
class Scale:
    """Numbers from `low` to `high`. Similarity falls in a straight line with their difference, to 0 end to end.

    >>> weight = Scale(Space(), "weight", 0, 200)
    >>> round(weight.decode(weight.encode(150)))
    150
    """

    space: Space
    name: str
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if not (isfinite(self.high - self.low) and self.low < self.high):
            raise InputError(f"a scale runs from a number to a higher one, not from {self.low} to {self.high}")

    def _ends(self) -> Hypervector:
        return self.space.symbols([f"\0low {self.name}", f"\0high {self.name}"])

    def encode(self, value: float) -> Hypervector:
        """The high end's first components, and the low end's others."""
        if not self.low <= value <= self.high:
            raise InputError(f"{value:g} is not on the scale of {self.name}, from {self.low:g} to {self.high:g}")
        low, high = self._ends().components
        cut = round((value - self.low) / (self.high - self.low) * self.space.dim)
        return Hypervector(self.space, np.concatenate([high[:cut], low[cut:]]))

    def decode(self, vector: Hypervector) -> float | None:
        """The value that a noisy vector is most like, or None if it is like none."""
        low, high = (self._ends().phasors() * self.space.vector(vector).phasors().conj()).real
        gain = np.concatenate([[0], np.cumsum(high - low, dtype=float)])
        share = float(np.flatnonzero(gain > gain.max() - 1e-3).mean()) / self.space.dim
        value = min(self.high, self.low + share * (self.high - self.low))
        return value if vector.similarity(self.encode(value)) >= self.space.threshold(self.space.dim) else None


class FormCodec:
    """A form as one bundle, of each node bound to its place. Forms that differ in a few places stay similar.

    It decodes forms over the `leaves` given and those that it has encoded.

    >>> from indicant import parse
    >>> codec = FormCodec(Space())
    >>> codec.decode(codec.encode(parse("((a) b) c")).corrupted(0.2))
    parse('((a) b) c')
    """

    def __init__(self, space: Space, leaves: Iterable[Form] = ()) -> None:
        self.space = space
        self.max_nodes = min(space.capacity(_FORM_DEVIATIONS) - 1, _MAX_FORM_NODES)
        """Names and crosses. The default space holds 22, and the number grows with the dimension."""
        self._leaves: dict[str, Form] = {}
        self._sizes = {f"\0holds {size}": size for size in range(self.max_nodes + 1)}
        self._tokens = ItemMemory(space, list(self._sizes))
        for leaf in leaves:
            self._token(leaf)

    def _token(self, leaf: Form) -> str:
        self._leaves[token := f"\0leaf {leaf}"] = leaf
        self._tokens.add([token])
        return token

    def encode(self, form: Form) -> Hypervector:
        places, tokens = ["\0at"], [f"\0holds {len(form.items)}"]
        pending = [(f"\0at {i}", item) for i, item in enumerate(form.items)]
        while pending:
            if len(places) > self.max_nodes:
                limit = f"a vector of this space holds a form of {max(self.max_nodes, 0)} names and crosses"
                raise InputError(f"{limit}; use more dimensions" if self.max_nodes < _MAX_FORM_NODES else limit)
            place, node = pending.pop()
            places.append(place)
            tokens.append(self._token(node) if node.content is None else f"\0holds {len(node.content.items)}")
            if node.content is not None:
                pending += ((f"{place} {i}", item) for i, item in enumerate(node.content.items))
        return (self.space.symbols(places) * self.space.symbols(tokens)).bundled()

    def decode(self, vector: Hypervector) -> Form | None:
        """The form in a vector, or None if there is none that can be read with confidence."""
        read: dict[str, str] = {}
        pending = ["\0at"]
        while pending:
            place = pending.pop()
            best, *others = self._tokens.nearest(vector / place, 2)
            runner_up = others[0].score if others else 0
            is_clear = (
                best.score >= self.space.threshold(len(self._tokens), 0.01)
                and best.score > runner_up + self.space.noise / 2
            )
            if not is_clear or len(read) > self.max_nodes:
                return None
            read[place] = best.name
            pending += (f"{place} {i}" for i in range(self._sizes.get(best.name, 0)))
        built: dict[str, Form] = {}
        for place, token in reversed(read.items()):  # each node after all that it holds
            inside = call(built[f"{place} {i}"] for i in range(self._sizes.get(token, 0)))
            built[place] = self._leaves[token] if token in self._leaves else cross(inside)
        if (form := built["\0at"].content) is None:  # the outermost space was read as a cross's
            return None
        return form if vector.similarity(self.encode(form)) >= self.space.threshold(len(self._tokens)) else None
