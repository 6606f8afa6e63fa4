"""RDF's blank nodes. A name such as `_:b0` means nothing outside its file."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count


def is_blank(name: str) -> bool:
    return name.startswith("_:")


def renamed_apart(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """A new name for each blank node among `names` that `others` has too.

    >>> renamed_apart(["_:a", "_:b", "Ann"], ["_:a", "_:a-2", "Ann"])
    {'_:a': '_:a-3'}
    """
    clashes = set(filter(is_blank, names)).intersection(others)
    taken = {*names, *others}
    suffix = next(n for n in count(2) if taken.isdisjoint(f"{name}-{n}" for name in clashes))
    return {name: f"{name}-{suffix}" for name in clashes}
