"""A study as one HTML page that needs no other file."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

import numpy as np

from indicant.backends.protocol import Array
from indicant.forms.drawing.figures import figure_bytes
from indicant.hdc import Reply
from indicant.lattice import Basis, ConceptLearner, Lattice
from indicant.lattice.concepts import listed
from indicant.learners.distinction.diagnostics import plain
from indicant.learners.tables import Learned
from indicant.names import counted

_SHOWN, _DOTS = 20, 3000
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd } p { max-width: 48rem }
table { border-collapse: collapse; width: 100%; font-size: 14px } tr:nth-child(even) { background: #f4f6f9 }
th, td { padding: .3rem .7rem; text-align: left; vertical-align: top }
img { display: block; max-width: 100%; margin: 1rem auto } code { background: #eef2f7; padding: .1rem .3rem }
"""


def _table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    lines = ["".join(f"<th>{escape(cell)}</th>" for cell in head)]
    lines += ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _image(data: bytes, kind: str, about: str) -> str:
    return f'<img alt="{about}" src="data:image/{kind};base64,{b64encode(data).decode()}">'


def _p(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _concept_rows(concepts: ConceptLearner, lattice: Lattice, labels: Array) -> Iterator[tuple[str, ...]]:
    for (name, (form, fidelity)), holds in zip(concepts.descriptions_.items(), lattice.context.grades.T, strict=True):
        classes, counts = np.unique(labels[holds], return_counts=True)
        mix = ", ".join(f"{classes[i]}: {counts[i] / holds.sum():.0%}" for i in np.argsort(-counts, kind="stable")[:3])
        yield name, form.to_text("rules"), f"{fidelity:.1%}", f"{holds.mean():.1%}", mix


def _map(components: Array, labels: Array) -> bytes:
    from matplotlib.figure import Figure

    step = len(components) // _DOTS + 1
    points, labels = np.pad(components[::step], [(0, 0), (0, 1)])[:, :2], labels[::step]
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes: Any = figure.subplots()
    classes = np.unique(labels)
    dots = [axes.scatter(*points[labels == label].T, s=14, linewidths=0, alpha=0.8) for label in classes]
    axes.legend(dots[:10], list(map(plain, classes[:10])), fontsize="small")
    axes.set(xlabel="first kernel component", ylabel="second kernel component")
    return figure_bytes(figure)


def report(
    learned: Learned,
    concepts: ConceptLearner,
    score: float | None,
    lattice: Lattice,
    basis: Basis,
    components: Array,
    replies: Iterable[Reply],
    notes: Iterable[str],
) -> str:
    task = learned.task
    title = f"What predicts {task.target.name}"
    measure = "R²" if concepts.classes_ is None else "accuracy"
    tested = "" if score is None else f" From them alone, held-out {measure} is {score:.1%}."
    answers = [(reply.question, listed(tuple(reply.names), 8)[1:-1] or "none") for reply in replies]
    implications = [
        (listed(rule.premise), listed(rule.conclusion), f"{rule.support:.1%}")
        for rule in basis[:_SHOWN]
        if rule.support
    ]
    parts = [
        f"<h1>{escape(title)}</h1>",
        _p(f"{counted(len(task.features), 'row')} and {counted(len(task.features.columns), 'feature')}."),
        *(_p(f"Note: {note}.") for note in notes),
        "<h2>Rules</h2>",
        _p(f"{str(learned).splitlines()[-1]}. Each rule that fires adds its votes, and the highest total wins."),
        learned.model.rules_._repr_html_(),
        "<h2>Concepts</h2>",
        _p(
            f"{counted(len(concepts.concepts_), 'concept')} kept.{tested} "
            "A description is a short rule that imitates one; its fidelity is the share of rows on which they agree."
        ),
        _table(
            ("concept", "description", "fidelity", "rows", "their classes"),
            _concept_rows(concepts, lattice, task.labels),
        ),
        "<h2>Lattice</h2>",
        _p(
            f"With memberships thresholded at ½ there are {counted(len(lattice), 'formal concept')}. "
            "Each node has the concepts that are written on it and above it."
        ),
        _image(lattice.draw().svg().encode(), "svg+xml", "The concept lattice"),
        _table(("rows with", "also have", "support"), implications)
        if implications
        else _p("No concept implies another."),
        "<h2>Questions</h2>",
        "<p>Ask your own with <code>indicant ask study.memory QUESTION</code>.</p>",
        _table(("question", "answer"), answers),
        "<h2>Similar rows</h2>",
        _image(_map(components, task.labels), "png", "The rows in their first two kernel components"),
        "<h2>How the rules were learned</h2>",
        _image(figure_bytes(learned.model.diagnostics_.plot(task.features, task.labels)), "png", "Diagnostics"),
    ]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    return (
        f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>\n'
        + "\n".join(parts)
        + "\n</body></html>\n"
    )
