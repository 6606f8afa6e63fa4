"""Steps, and the ways to put them together."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from indicant.dialects.printing import lof_pieces
from indicant.forms.form import VOID, Form, call, cross, substitute
from indicant.rewrite.demonstration.typesetting import Line, typeset
from indicant.rewrite.laws import Law

Path = tuple[Form, ...]
"""The crosses that lead to a space, from the outside in."""


class Step(NamedTuple):
    law: Law
    forward: bool
    """Whether the law's left side is replaced by its right."""
    binding: Mapping[Form, Form]
    path: Path
    before: Form
    after: Form

    @property
    def replaced(self) -> Form:
        """The items that the step takes out of its space."""
        return substitute(self.law.left if self.forward else self.law.right, dict(self.binding))

    def reversed(self) -> Step:
        added = substitute(self.law.right if self.forward else self.law.left, dict(self.binding))
        path = _rebuilt(
            self.before, self.path, call([without(space_at(self.before, self.path), self.replaced), added])
        )[1:]
        return Step(self.law, not self.forward, self.binding, tuple(map(cross, path)), self.after, self.before)


class Demonstration(NamedTuple):
    start: Form
    steps: tuple[Step, ...] = ()
    note: str = ""
    """Why the steps stop early, if they do."""

    @property
    def end(self) -> Form:
        return self.steps[-1].after if self.steps else self.start

    def then(self, other: Demonstration) -> Demonstration:
        return Demonstration(self.start, self.steps + other.steps, other.note)

    def reversed(self) -> Demonstration:
        return Demonstration(self.end, tuple(step.reversed() for step in reversed(self.steps)))

    def apply(self, law: Law, binding: Mapping[Form, Form], forward: bool = True, path: Path = ()) -> Demonstration:
        return self._replace(steps=(*self.steps, make_step(self.end, law, binding, forward, path)))

    def beside(self, part: Demonstration) -> Demonstration:
        """Go on with a demonstration about some of the items of the last form."""
        rest = without(self.end, part.start)
        lifted = (step._replace(before=step.before | rest, after=step.after | rest) for step in part.steps)
        return self._replace(steps=(*self.steps, *lifted))

    def under(self, part: Demonstration) -> Demonstration:
        """Go on with a demonstration about the content of one of the last form's crosses."""
        crossed = (
            s._replace(path=(cross(s.before), *s.path), before=cross(s.before), after=cross(s.after))
            for s in part.steps
        )
        return self.beside(Demonstration(cross(part.start), tuple(crossed)))

    def without_detours(self) -> Demonstration:
        """Cut out every stretch that comes back to a form that was reached before."""
        last = {step.before: index for index, step in enumerate(self.steps)} | {self.end: len(self.steps)}
        kept, index = [], last[self.start]
        while index < len(self.steps):
            kept.append(self.steps[index])
            index = last[kept[-1].after]
        return self._replace(steps=tuple(kept))

    def lines(self) -> list[Line]:
        """Each form, with what the next step replaces marked, and the name of the law that led to it."""
        forms = [lof_pieces(step.before, step.path, step.replaced) for step in self.steps]
        laws = ["", *(step.law.name for step in self.steps)]
        return list(zip([*forms, lof_pieces(self.end, (), VOID)], laws, strict=True))

    def __str__(self) -> str:
        return typeset(self.lines(), "text")


def without(space: Form, part: Form) -> Form:
    items = list(space.items)
    for item in part.items:
        items.remove(item)
    return call(items)


def space_at(form: Form, path: Path) -> Form:
    return content(path[-1]) if path else form


def content(item: Form) -> Form:
    return item.parts[0] if item.parts else VOID


def _rebuilt(form: Form, path: Path, space: Form) -> list[Form]:
    """Every space along a path, from the outside in, once the innermost is replaced."""
    spaces = [space]
    for depth in reversed(range(len(path))):
        spaces.append(without(space_at(form, path[:depth]), path[depth]) | cross(spaces[-1]))
    return spaces[::-1]


def with_space(form: Form, path: Path, space: Form) -> Form:
    """The form with another space at the end of a path."""
    return _rebuilt(form, path, space)[0]


def make_step(form: Form, law: Law, binding: Mapping[Form, Form], forward: bool, path: Path) -> Step:
    old, new = (
        substitute(side, dict(binding)) for side in ((law.left, law.right) if forward else (law.right, law.left))
    )
    return Step(law, forward, binding, path, form, with_space(form, path, without(space_at(form, path), old) | new))


def spaces(form: Form) -> Iterator[tuple[Path, Form]]:
    """Every space of a form, from the outside in. Of two equal crosses side by side, one stands for both."""
    pending: list[tuple[Path, Form]] = [((), form)]
    for path, space in pending:
        yield path, space
        pending += [((*path, item), content(item)) for item in dict.fromkeys(space.items) if not item.name]
