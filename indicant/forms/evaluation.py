"""Crisp evaluation of forms."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from indicant.errors import InputError
from indicant.forms.form import CALL, CROSS, MARK, REENTRY, Form, walk
from indicant.forms.registry import Registry

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")


def fold(forms: Sequence[Form], leaf: Callable[[Form], T], true: T, values: dict[Form, T] | None = None) -> list[T]:
    """The values of forms in any Boolean algebra whose elements have `|` and `^`: bit masks, arrays or BDDs.

    The value of every subform is kept in `values`, if that is given.
    """
    known: dict[Form, Any] = {} if values is None else values
    for node in walk(*forms, known=known):
        if node.kind is CROSS:
            known[node] = known[node.parts[0]] ^ true
        elif node.kind is CALL:
            value = known[node.parts[0]]
            for part in node.parts[1:]:
                value = value | known[part]
            known[node] = value
        else:
            known[node] = leaf(node) if node.name else true if node is MARK else true ^ true  # type: ignore[operator]
    return [known[form] for form in forms]


class Kleene(NamedTuple):
    """Three-valued logic for `fold`: masks of the rows on which a form is surely true, and surely false."""

    true: int
    false: int

    def __or__(self, other: Kleene) -> Kleene:
        return Kleene(self.true | other.true, self.false & other.false)

    def __xor__(self, always: Kleene) -> Kleene:
        """`fold` only ever takes the exclusive or with true."""
        return Kleene(self.false, self.true)


def truth_columns(count: int) -> list[int]:
    """The truth table of each of `count` variables as a bit mask: variable i is bit i of the row's number."""
    columns: list[int] = []
    for i in range(count):
        rows = 1 << i
        columns = [column | column << rows for column in columns] + [((1 << rows) - 1) << rows]
    return columns


def evaluate(form: Form, values: Mapping[str, ArrayLike], registry: Registry | None = None) -> NDArray[np.bool_]:
    """The value of a form on every row. `values` has a truth value or a column of them for each atom.

    The current value of a state entry goes under its `@` name.

    >>> from indicant import parse
    >>> evaluate(parse("a (b)"), {"a": [0, 0, 1], "b": [0, 1, 1]}).tolist()
    [True, False, True]
    """
    import numpy as np

    def column(leaf: Form) -> NDArray[np.bool_]:
        name = "@" * (leaf.kind is REENTRY) + leaf.name
        if name not in values:
            raise InputError(f"there is no value for {name}")
        given = np.asarray(values[name])
        if given.dtype != bool and not ((given == 0) | (given == 1)).all():
            raise InputError(f"the values of {name} must be true or false, 1 or 0")
        return given.astype(bool, copy=False)

    shape = np.broadcast_shapes(*(np.shape(values[name]) for name in values))
    (result,) = fold([form if registry is None else registry.expand(form)], column, np.ones((), bool))
    return np.array(np.broadcast_to(result, shape))
