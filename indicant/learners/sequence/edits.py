"""Forms and their changes as tokens. The model writes only what changes, which is short however long the form is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from indicant.dialects.printing import lof_pieces
from indicant.errors import InputError
from indicant.forms import Form, parse
from indicant.forms.form import call
from indicant.learners.chemistry import Pair
from indicant.rewrite.demonstration.steps import spaces, with_space, without

ARROW, END = "=>", ";"


def tokens_of(form: Form) -> list[str]:
    return [text for text, _ in lof_pieces(form) if text.strip()] if form.items else []


class Edit(NamedTuple):
    """Items that leave one space, and those that take their place."""

    gone: Form
    come: Form

    @classmethod
    def of(cls, pair: Pair) -> Edit:
        old, new = (Counter(side.items) for side in pair.sites()[-1])
        return cls(call((old - new).elements()), call((new - old).elements()))

    def tokens(self) -> list[str]:
        return [*tokens_of(self.gone), ARROW, *tokens_of(self.come), END]

    @classmethod
    def read(cls, tokens: Sequence[str]) -> Edit | None:
        """None, if they do not spell an edit."""
        if ARROW not in tokens:
            return None
        arrow = tokens.index(ARROW)
        try:
            return cls(parse(" ".join(tokens[:arrow])), parse(" ".join(tokens[arrow + 1 : -1])))
        except InputError:
            return None

    def applied(self, form: Form) -> Form | None:
        """In the outermost space that has the items; None if there is none."""
        wanted = Counter(self.gone.items)
        for path, space in spaces(form):
            if wanted <= Counter(space.items):
                return with_space(form, path, without(space, self.gone) | self.come)
        return None
