"""The Form: an immutable, hash-consed expression of the calculus of indications."""

from __future__ import annotations

import threading
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence
from enum import Enum
from operator import attrgetter
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from indicant.errors import InputError
from indicant.forms.conditions import Comparison, Condition


class Kind(Enum):
    VOID = "void"
    MARK = "mark"
    ATOM = "atom"
    CROSS = "cross"
    CALL = "call"
    REENTRY = "re-entry"


# Looking a member up on its Enum is slow enough to show in every loop over a form.
ATOM, CROSS, CALL, REENTRY = Kind.ATOM, Kind.CROSS, Kind.CALL, Kind.REENTRY

MAX_SHOWN = 400
"""The complexity up to which Jupyter draws a form or rule set."""


class _Draft:
    """A Form while it is filled in: the same layout, without the ban on assignment."""

    __slots__ = ("__weakref__", "complexity", "condition", "digest", "kind", "literals", "name", "parts")


class Form(_Draft):
    """A form. Equal forms are one object, so comparing and hashing take constant time.

    Build forms with `parse`, the constructors of this module, or `&`, `|` and `~`. None of them applies a law.

    >>> a, b = atom("a"), atom("b")
    >>> print(a & b, "and", ~~a)
    ((a)(b)) and ((a))
    >>> a | b is b | a
    True
    """

    __slots__ = ()

    kind: Kind
    name: str
    """The name of an atom or ReEntry; for a condition, its text."""
    condition: Condition | None
    parts: tuple[Form, ...]
    """The items of a call, or the one content of a cross."""
    literals: int
    """Occurrences of atoms and references."""
    complexity: float
    """Atoms plus crosses; a reference counts 0.5 and the mark nothing."""
    digest: int
    """A hash of the structure that, unlike `hash`, is the same in every process."""

    def __init__(self) -> None:
        raise TypeError("build forms with parse(), atom(), cross(), call() or reentry()")

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError("forms are immutable")

    __delattr__ = __setattr__

    def __and__(self, other: Form) -> Form:
        return conjunction((self, other)) if isinstance(other, Form) else NotImplemented

    def __or__(self, other: Form) -> Form:
        return call((self, other)) if isinstance(other, Form) else NotImplemented

    def __xor__(self, other: Form) -> Form:
        return parity((self, other)) if isinstance(other, Form) else NotImplemented

    def __invert__(self) -> Form:
        return cross(self)

    def __bool__(self) -> NoReturn:
        raise TypeError("a form has no truth value; combine forms with &, | and ~, not with and, or and not")

    @property
    def items(self) -> tuple[Form, ...]:
        """What stands side by side in this form's outermost space."""
        return self.parts if self.kind is CALL or self is VOID else (self,)

    @property
    def content(self) -> Form | None:
        """What is under this cross (the void, for the mark), or None if this is not a cross."""
        return self.parts[0] if self.kind is CROSS else VOID if self is MARK else None

    @property
    def leaves(self) -> list[Form]:
        """The distinct atoms and references."""
        return [node for node in walk(self) if node.name]

    def to_text(self, notation: str = "lof") -> str:
        """The form in the `lof` or `rules` notation."""
        from indicant.dialects.printing import to_text

        return to_text(self, notation)

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"parse({str(self)!r})" if self.literals <= 1000 else f"<Form of {len(walk(self))} distinct parts>"

    def _repr_svg_(self) -> str | None:
        """Jupyter's hook. It shows the text instead of a form that is too large to draw."""
        from indicant.forms.drawing import notebook_svg

        return notebook_svg(self) if self.complexity <= MAX_SHOWN else None

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, because pickle and deepcopy recurse.
        index = {node: i for i, node in enumerate(walk(self))}
        return _restore, ([(n.kind, n.condition or n.name, [index[p] for p in n.parts]) for n in index],)


_interned: WeakValueDictionary[object, Form] = WeakValueDictionary()
_interning = threading.RLock()
_digest, _literals, _complexity = attrgetter("digest"), attrgetter("literals"), attrgetter("complexity")


def _intern(
    key: object,
    kind: Kind,
    parts: tuple[Form, ...],
    literals: int,
    complexity: float,
    digest: int,
    name: str = "",
    condition: Condition | None = None,
) -> Form:
    draft: Any = _Draft()
    draft.kind, draft.parts, draft.name, draft.condition = kind, parts, name, condition
    draft.literals, draft.complexity, draft.digest = literals, complexity, digest
    draft.__class__ = Form
    with _interning:
        return _interned.setdefault(key, draft)


VOID = _intern(Kind.VOID, Kind.VOID, (), 0, 0.0, 0)
MARK = _intern(Kind.MARK, Kind.MARK, (), 0, 0.0, 1)


def _name_digest(salt: int, name: str) -> int:
    data = name.encode(errors="surrogatepass")
    return hash((salt, zlib.crc32(data), zlib.crc32(data[::-1])))


def atom(label: str | Condition) -> Form:
    """A named variable, or a condition such as `age >= 18`."""
    found = _interned.get(label)
    if found is not None:
        return found
    if not isinstance(label, str):
        return _intern(label, ATOM, (), 1, 1.0, _name_digest(2, str(label)), str(label), label)
    if not label:
        raise InputError("an atom needs a name")
    label = str(label)  # a lexer's token is a str that holds on to more
    return _intern(label, ATOM, (), 1, 1.0, _name_digest(3, label), label)


def reentry(key: str | int) -> Form:
    """`@key`: a reference to an entry of a registry."""
    name = str(key)
    if not name:
        raise InputError("a reference needs a name")
    found = _interned.get((REENTRY, name))
    return _intern((REENTRY, name), REENTRY, (), 1, 0.5, _name_digest(4, name), name) if found is None else found


def cross(form: Form) -> Form:
    """`(form)`: not."""
    if form is VOID:
        return MARK
    found = _interned.get(form)
    if found is not None:
        return found
    return _intern(form, CROSS, (form,), form.literals, form.complexity + 1, hash((5, form.digest)))


def call(forms: Iterable[Form]) -> Form:
    """Forms side by side: or. A call is a multiset, so order is lost and repeats are kept."""
    items: list[Form] = []
    for form in forms:
        if form.kind is CALL:
            items += form.parts
        elif form is not VOID:
            items.append(form)
    if len(items) < 2:
        return items[0] if items else VOID
    items.sort(key=_digest)
    parts = tuple(items)
    found = _interned.get(parts)
    if found is not None:
        return found
    digest = hash((6, *map(_digest, parts)))
    return _intern(parts, CALL, parts, sum(map(_literals, parts)), sum(map(_complexity, parts)), digest)


def opposite(form: Form) -> Form:
    """The negation of a form, which takes a single cross off where `cross` would add a second."""
    if form.kind is CROSS and form.parts[0].content is None:
        return form.parts[0]
    return VOID if form is MARK else cross(form)


def denial(form: Form) -> Form:
    """The negation of a form as infix text has it, where `not x < 5` is `x >= 5`."""
    if isinstance(form.condition, Comparison):
        return atom(form.condition.negated())
    return opposite(form)


def conjunction(forms: Iterable[Form]) -> Form:
    """`((a)(b))`: and. As in the book, `!a & b` is `(a (b))`, which also makes nested conjunctions flat."""
    operands = list(forms)
    return operands[0] if len(operands) == 1 else cross(call(map(opposite, operands)))


def parity(forms: Sequence[Form]) -> Form:
    """Exclusive or, as a balanced tree whose halves are shared."""
    level = list(forms) or [VOID]
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [(a & opposite(b)) | (opposite(a) & b) for a, b in pairs] + level[len(level) & ~1 :]
    return level[0]


def walk(*roots: Form, known: Container[Form] | None = None) -> list[Form]:
    """Every distinct subform, each after its parts. Forms in `known` are skipped, with all that lies below them."""
    order: list[Form] = []
    seen: set[Form] = set()
    stack: list[tuple[Form, Iterator[Form]]] = []
    node, pending = VOID, iter(roots)
    while True:
        for part in pending:
            if part in seen or (known is not None and part in known):
                continue
            seen.add(part)
            if part.parts:
                stack.append((node, pending))
                node, pending = part, iter(part.parts)
                break
            order.append(part)
        else:
            if not stack:
                return order
            order.append(node)
            node, pending = stack.pop()


def substitute(form: Form, replacements: dict[Form, Form]) -> Form:
    """Replace subforms, all at once. What is rebuilt is added to `replacements`, so that later calls can reuse it."""
    for node in walk(form, known=replacements):
        if node.kind is CROSS:
            replacements[node] = cross(replacements[node.parts[0]])
        else:
            replacements[node] = call([replacements[part] for part in node.parts]) if node.parts else node
    return replacements[form]


def _restore(nodes: list[tuple[Kind, Any, list[int]]]) -> Form:
    built: list[Form] = []
    for kind, label, parts in nodes:
        if kind is ATOM or kind is REENTRY:
            built.append(atom(label) if kind is ATOM else reentry(label))
        else:
            inner = call(built[i] for i in parts)
            built.append(cross(inner) if kind in (CROSS, Kind.MARK) else inner)
    return built[-1]
