"""Laws as named data, written in the notation."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from indicant import grammars
from indicant.dialects import parsing
from indicant.dialects.printing import to_text
from indicant.dialects.remarks import blank_comments
from indicant.errors import NOWHERE, InputError, Place, raise_all
from indicant.forms.form import ATOM, VOID, Form
from indicant.proof import Claim, check_claims
from indicant.storage.files import StrPath, display_name, read_text

if TYPE_CHECKING:
    from lark import Lark

MAX_LAW_COMPLEXITY = 100


class Law(NamedTuple):
    """An equation between two patterns, in which every name stands for any form.

    A directed law (`=>`) is applied wherever its left side matches. Any other is applied where it shrinks a form.
    """

    name: str
    left: Form
    right: Form
    directed: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {to_text(self.left)} {'=>' if self.directed else '='} {to_text(self.right)}"


@cache
def _parser() -> Lark:
    return grammars.load("laws", None)


def parse_law(text: str, place: Place = NOWHERE, default_name: str = "") -> Law:
    """Read `NAME: left => right`, and prove it.

    Raises:
        InputError: the text is not a law, or the law is unsound.
    """
    try:
        parts: list[Any] = _parser().parse(text).children
    except grammars.syntax_error():
        raise InputError("expected a law, as in 'NAME: left => right'", place.at(text, 0)) from None
    label, left_text, arrow, right_text = parts
    left, right = (
        parsing.read(str(side), "lof", place.at(text, side.start_pos)).form if side else VOID
        for side in (left_text, right_text)
    )
    law = Law(label[:-1].strip() if label else default_name, left, right, directed=arrow == "=>")
    if cause := "a law needs a name, as in 'NAME: left => right'" if not law.name else fault_of(law):
        raise InputError(cause, place.at(text, len(text) - len(text.lstrip())))
    return law


def fault_of(law: Law) -> str | None:
    """Why a law cannot be used, if it cannot."""
    if max(law.left.complexity, law.right.complexity) > MAX_LAW_COMPLEXITY:
        return f"a side of a law may have at most {MAX_LAW_COMPLEXITY} names and crosses"
    if any(leaf.kind is not ATOM or leaf.condition for leaf in (law.left | law.right).leaves):
        return "a law is about any forms, so it cannot hold a reference or a comparison"
    (verdict,) = check_claims([Claim(law.left, law.right)])
    if not verdict.holds:
        return f"{law.name} is unsound: its sides differ for {verdict.counterexample}"
    if law.directed and (unbound := sorted(leaf.name for leaf in set(law.right.leaves) - set(law.left.leaves))):
        return f"{', '.join(unbound)} is on the right of {law.name} but not on its left to be matched"
    return None


def parse_laws(text: str, file: str = "") -> tuple[Law, ...]:
    """Read one law a line, and prove each."""
    laws: dict[str, Law] = {}
    faults: list[InputError] = []
    for number, line in enumerate(text.split("\n"), 1):
        code, place = blank_comments(line).rstrip(), Place(file, number, 1, line)
        try:
            if code and laws.setdefault((law := parse_law(code, place, f"law {number}")).name, law) is not law:
                raise InputError(f"duplicate name: there already is a law called {law.name}", place)
        except InputError as fault:
            faults.append(fault)
    raise_all(faults)
    return tuple(laws.values())


def read_laws(path: StrPath) -> tuple[Law, ...]:
    laws = parse_laws(read_text(path), display_name(path))
    if not laws:
        raise InputError(
            "there are no laws here; write one a line, as 'NAME: left => right'", Place(display_name(path))
        )
    return laws


@cache
def built_in_laws() -> tuple[Law, ...]:
    """Condensation, cancellation, J1, J2, C1 to C9, and J1 and J2 crossed."""
    return read_laws(Path(__file__).with_name("calculus.laws"))
