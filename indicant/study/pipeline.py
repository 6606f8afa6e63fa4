"""The whole pipeline on one table."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from indicant.backends import Backend
from indicant.backends.protocol import Array
from indicant.hdc import FactMemory
from indicant.hdc.expansion import Expanded, Expansion
from indicant.hdc.facts.triples import Triple
from indicant.lattice import Basis, Concept, ConceptLearner, Context, Lattice
from indicant.lattice.order import MAX_DRAWN
from indicant.learners.tables import Learned, Task, held_out_rows, learn
from indicant.runtime.progress import Progress
from indicant.storage.files import StrPath, make_folder, write_whole
from indicant.study.report import report
from indicant.tables.selection import ColumnNames

FILES = (
    "report.html",
    "study.memory",
    "rules.rules",
    "rules.model",
    "memberships.csv",
    "lattice.svg",
    "implications.rules",
)
TOP = "everything"
_ALIASES = {"row": "^group", "member": "^group", "below": "^above", "neighbour": "similar"}
_WORDINGS = {
    "^group": ("which rows have []", "which rows are []", "rows with []"),
    "^class": ("which rows have class []", "which rows are in class []", "which rows are of class []"),
    "class": ("which class is []", "what class is []"),
    "concept": ("which concepts does [] have", "what concepts does [] have"),
    "above": ("what lies above []", "what is above []"),
    "^above": ("what lies below []", "what is below []"),
    "similar": (
        "which rows are most like []",
        "which rows are like []",
        "which rows are similar to []",
        "rows like []",
    ),
}


@dataclass(frozen=True)
class Study:
    learned: Learned
    concepts: ConceptLearner
    concept_score: float | None
    """Held-out accuracy, or R², of a concept learner that was fitted without those rows."""
    context: Context
    """The memberships, in quarters."""
    lattice: Lattice
    """Of the memberships thresholded at ½."""
    basis: Basis
    expansion: Expansion
    vectors: Expanded
    memory: FactMemory
    notes: list[str]

    def embed(self, rows: Any) -> Expanded:
        """New rows, without any refitting."""
        return self.expansion.embed(self.concepts.standardised(rows), self.concepts.transform(rows))

    @property
    def questions(self) -> list[str]:
        """One of each kind that the memory answers."""
        row, names = self.context.objects[0], self.concepts.concepts_
        about = [f"which rows have {' and not '.join(names[:2])}", f"what lies above {names[-1]}"] if names else []
        return [*about[:1], f"the concepts of {row}", *about[1:], f"which rows are most like {row}"]

    def save(self, folder: StrPath) -> None:
        replies, components, score = map(self.memory.ask, self.questions), self.vectors.similarity, self.concept_score
        page = report(self.learned, self.concepts, score, self.lattice, self.basis, components, replies, self.notes)
        diagram = self.lattice.draw()
        make_folder(folder)
        writers: tuple[Callable[[str], None], ...] = (
            lambda path: write_whole(path, page.encode()),
            self.memory.save,
            self.learned.model.to_ruleset().write,
            self.learned.model.save,
            self.context.write,
            diagram.save,
            self.basis.to_ruleset().write,
        )
        for name, write in zip(FILES, writers, strict=True):
            write(os.path.join(folder, name))


def _order(lattice: Lattice) -> Iterator[Triple]:
    """What lies above each learned concept, and above the most frequent of their meets."""
    context = lattice.context
    named = {name: Concept(context, context.intent_of(attributes=name)) for name in context.attributes}
    meets = {"{" + ", ".join(c.intent) + "}": c for c in lattice[1:MAX_DRAWN] if c not in named.values() and c.count}
    nodes = {TOP: lattice.top} | named | meets
    yield from (
        (a, "above", b)
        for a, lower in nodes.items()
        for b, upper in nodes.items()
        if a not in (b, TOP) and lower <= upper
    )


def _memory(
    context: Context, vectors: Expanded, degrees: Array, lattice: Lattice, task: Task, progress: Progress | None
) -> FactMemory:
    rows, columns = np.nonzero(degrees >= 0.5)
    facts = [
        (context.objects[i], "concept", context.attributes[j])
        for i, j in zip(rows.tolist(), columns.tolist(), strict=True)
    ]
    facts += [(name, "class", label) for name, label in zip(context.objects, task.labels, strict=True)]
    # "Which rows are X" may name a concept or a class, or one of each, so a single relation has to lead to both.
    facts += [(name, "group", group) for name, _, group in facts]
    memory = FactMemory.from_triples([*facts, *_order(lattice)], progress=progress)
    memory.relate_by_likeness("similar", context.objects, vectors.directions)
    for alias, step in _ALIASES.items():
        memory.name_step(alias, step)
    for step, wordings in _WORDINGS.items():
        for wording in wordings:
            memory.name_step(wording, step)
    return memory


def study(
    table: Any,
    target: str,
    *,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    sheet: str | None = None,
    core: Mapping[str, Any] | None = None,
    max_concepts: int = 12,
    backend: str | Backend | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Study:
    """`backend` trains the concepts. For the rules, a continuous target is cut into thirds."""
    task = Task.of(table, target, ignore, sheet, keep)
    is_continuous, features = task.is_continuous, task.features
    outcomes = task.outcomes.values if is_continuous else task.labels
    task = task.in_thirds() if is_continuous else task
    kind, is_held = "numbers" if is_continuous else "classes", held_out_rows(task.labels, seed=seed)
    concepts = ConceptLearner(max_concepts, core=core, backend=backend or "adam", task=kind, random_state=seed)
    score = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        if is_held.sum() > 1 and all(isinstance(rule, str) or np.ndim(rule) != 1 for rule in (core or {}).values()):
            concepts.fit(features.taking(np.flatnonzero(~is_held)), outcomes[~is_held], progress)
            score = concepts.score(features.taking(np.flatnonzero(is_held)), outcomes[is_held])
            caught.clear()
        concepts.fit(features, outcomes, progress)
    learned = learn(task, seed=seed, progress=progress)
    inputs, memberships = concepts.standardised(features), concepts.transform(features)
    context = Context(memberships, task.names, concepts.concepts_, steps=4)
    lattice = Context(memberships, context.objects, context.attributes, steps=1).lattice(progress=progress)
    if progress:
        progress("embedding", 0, 0)
    expansion = Expansion(concepts.concepts_).fit(inputs)
    vectors = expansion.embed(inputs, memberships)
    memory = _memory(context, vectors, memberships, lattice, task, progress)
    notes = [*learned.notes, *(str(warning.message) for warning in caught)]
    return Study(
        learned, concepts, score, context, lattice, Basis(lattice, progress), expansion, vectors, memory, notes
    )
