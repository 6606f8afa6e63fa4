"""From a form or a rule set to its picture, in the chosen style."""

from __future__ import annotations

from collections.abc import Sequence

from indicant.errors import InputError
from indicant.forms.drawing import circles, crosses, graph
from indicant.forms.drawing.influences import influences
from indicant.forms.drawing.picture import Picture
from indicant.forms.drawing.rows import refuse_large, rows_of, written_out
from indicant.forms.form import Form
from indicant.forms.registry import Registry
from indicant.forms.ruleset import RuleSet

STYLES = ("crosses", "circles", "graph")


def draw(
    subject: Form | RuleSet, style: str = "crosses", registry: Registry | None = None, *, only: Sequence[str] = ()
) -> Picture:
    """Draw a form, or a rule set's rules (`only` those named, if any), with the entries that they refer to.

    Raises InputError for an unknown style or rule, and for a subject that is too large to draw.

    >>> from indicant import parse
    >>> print(draw(parse("((a) b) c")))
    ──────┐
    ──┐   │
    a │ b │ c
    """
    if style not in STYLES:
        raise InputError(f"unknown style {style!r}; use crosses, circles or graph")
    rows = rows_of(subject, registry or {}, only)
    if style == "graph":
        defined = {row.head for row in rows}.union(subject.definitions if isinstance(subject, RuleSet) else ())
        found = influences(rows, defined)
        return Picture(lambda: graph.scene(found), lambda: graph.text(found))
    refuse_large(rows)
    lines = [written_out(row) for row in rows]
    if style == "circles":
        return Picture(lambda: circles.scene(lines), lambda: circles.text(lines))
    return Picture(lambda: crosses.scene(lines), lambda: crosses.text(lines))


def notebook_svg(subject: Form | RuleSet) -> str | None:
    """The picture that Jupyter shows; None, which makes it show the text, for a subject too large to draw."""
    try:
        return draw(subject).svg()
    except InputError:
        return None
