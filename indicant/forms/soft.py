"""Soft evaluation: Definition 3.4 of the teleodynamic learning paper."""

from __future__ import annotations

import math
from collections.abc import Mapping

from indicant.errors import InputError
from indicant.forms.form import CALL, CROSS, MARK, REENTRY, Form, walk
from indicant.forms.registry import Registry

MAX_DEPTH = 10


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
    nodes = walk(*bodies.values())
    entered = dict.fromkeys(keys, 0.5)
    for _ in range(max_depth + 1 if len(keys) > 1 else 1):
        soft: dict[Form, float] = {}
        for node in nodes:
            if node.kind is CALL:
                soft[node] = 1 - math.prod(1 - soft[part] for part in node.parts)
            elif node.kind is CROSS:
                soft[node] = 1 - soft[node.parts[0]]
            else:
                soft[node] = (
                    (entered if node.kind is REENTRY else values)[node.name] if node.name else float(node is MARK)
                )
        entered = {key: soft[body] for key, body in bodies.items()}
    return entered[""]
