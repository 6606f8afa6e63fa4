"""Soft evaluation: Definition 3.4 of the teleodynamic learning paper."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from indicant.errors import InputError
from indicant.forms.form import CROSS, MARK, REENTRY, VOID, Form, walk
from indicant.forms.registry import Registry

MAX_DEPTH = 10


class SoftForms:
    """Some forms, laid out for soft evaluation and its gradient. Values may be floats or arrays."""

    def __init__(self, forms: Sequence[Form], leaves: Sequence[Form]) -> None:
        slots = {leaf: slot for slot, leaf in enumerate([*leaves, VOID, MARK])}
        self._nodes: list[tuple[int, bool, list[int]]] = []
        for node in walk(*forms):
            if node not in slots:
                slots[node] = len(slots)
                self._nodes.append((slots[node], node.kind is CROSS, [slots[part] for part in node.parts]))
        self.roots, self._leaf_count = [slots[form] for form in forms], len(leaves)

    def values(self, leaves: Iterable[Any]) -> list[Any]:
        """Of every node; `roots` says where the forms' own are."""
        values = [*leaves, 0.0, 1.0]
        for _, is_cross, parts in self._nodes:
            values.append(1 - (values[parts[0]] if is_cross else math.prod([1 - values[part] for part in parts])))
        return values

    def gradient(self, values: list[Any], by_forms: Iterable[Any]) -> list[Any]:
        """From a gradient by the forms to the one by the leaves (Definition 3.7, without its division by zero)."""
        slopes: list[Any] = [0.0] * len(values)
        for root, slope in zip(self.roots, by_forms, strict=True):
            slopes[root] = slopes[root] + slope
        for slot, is_cross, parts in reversed(self._nodes):
            if is_cross:
                slopes[parts[0]] = slopes[parts[0]] - slopes[slot]
                continue
            for i, part in enumerate(parts):
                others = math.prod([1 - values[other] for other in parts[:i] + parts[i + 1 :]])
                slopes[part] = slopes[part] + slopes[slot] * others
        return slopes[: self._leaf_count]


def soft_value(
    form: Form, values: Mapping[str, float], registry: Registry | None = None, max_depth: int = MAX_DEPTH
) -> float:
    """A form's value between 0 and 1: a cross is 1 - x, and a call is a noisy or.

    A reference to state is followed `max_depth` times, and is ½ below that. Laws do not keep soft values:

    >>> from indicant import parse
    >>> soft_value(parse("a (a)"), {"a": 0.5})
    0.75
    """
    registry = Registry() if registry is None else registry
    bodies = {"": registry.expand(form)}
    keys = [""]
    for key in keys:
        for leaf in bodies[key].leaves:
            if leaf.kind is REENTRY and leaf.name not in bodies:
                bodies[leaf.name] = registry.expand(registry[leaf.name])
                keys.append(leaf.name)
            elif leaf.kind is not REENTRY and not 0 <= values.get(leaf.name, -1) <= 1:
                raise InputError(f"{leaf.name} needs a value from 0 to 1")
    leaves = [node for node in walk(*bodies.values()) if node.name]
    soft, entered = SoftForms(list(bodies.values()), leaves), dict.fromkeys(keys, 0.5)
    for _ in range(max_depth + 1 if len(keys) > 1 else 1):
        found = soft.values((entered if leaf.kind is REENTRY else values)[leaf.name] for leaf in leaves)
        entered = {key: found[root] for key, root in zip(bodies, soft.roots, strict=True)}
    return entered[""]
