"""A memory of facts that answers questions from hypervectors."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar
from unicodedata import normalize

import numpy as np

from indicant.errors import NOWHERE, InputError, Place
from indicant.hdc import saving
from indicant.hdc.facts.blank_nodes import is_blank, renamed_apart
from indicant.hdc.facts.bundles import Bundles
from indicant.hdc.facts.likeness import Likeness
from indicant.hdc.facts.triples import Triple, named_columns, read_triples, table_triples
from indicant.hdc.forgetting import dismiss_unrecalled, forget_unused
from indicant.hdc.packing import pack, unpack
from indicant.hdc.questions.english import NotUnderstood, read_english
from indicant.hdc.questions.induction import Route
from indicant.hdc.questions.paths import NotAPath, read_path, topic_named
from indicant.hdc.questions.phrasing import Phrasing, Question, TrainingReport, parse_examples
from indicant.hdc.questions.queries import Hop, OpenRoute, Query, Recall, Topic
from indicant.hdc.questions.replies import Reply, reply_to
from indicant.hdc.space import Space
from indicant.names import Lexicon, loosely
from indicant.parallel import shares, spread
from indicant.runtime.progress import Progress
from indicant.storage import archive
from indicant.storage.files import StrPath, display_name, read_bytes, read_text, write_whole
from indicant.storage.inputs import note_input
from indicant.storage.streams import Content
from indicant.tables.reading import read_table

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T")

MAX_QUESTION_LENGTH = 20_000
_CHUNK, _QUESTIONS_A_SHARE = 4096, 1000
_ABSENT = ("None", "nan", "<NA>", "NaT")


def _checked(fact: Iterable[object]) -> Triple:
    if isinstance(fact, Mapping):
        values = list(fact.values())
        fact = [values[i] for i in named_columns(list(map(str, fact)))] or values
    parts = fact if isinstance(fact, Iterable) and not isinstance(fact, str) else ()
    names = tuple(
        part.strip() if isinstance(part, str) else "" if str(part) in _ABSENT else str(part) for part in parts
    )
    if len(names) != 3 or not all(names):
        raise InputError(f"a fact is a subject, a relation and an object, none of them empty; not {fact!r}")
    return names


def _spelling(lexicon: Lexicon, name: str) -> str:
    """Names that differ only in Unicode composition are one. An older memory may hold it decomposed."""
    if name.isascii() or name in lexicon.numbers:
        return name
    decomposed = normalize("NFD", name)
    return decomposed if decomposed in lexicon.numbers else normalize("NFC", name)


def _added(lexicon: Lexicon, name: str) -> int:
    number = lexicon.numbers.get(name)
    return lexicon.add(_spelling(lexicon, name)) if number is None else number


class FactMemory:
    """Facts, held as bundles of hypervectors and in no other way.

    >>> memory = FactMemory.from_triples([("Chinaglia", "sport", "soccer"), ("soccer", "home_country", "UK")])
    >>> memory.ask("the home country of the sport of Chinaglia").names
    ['UK']
    """

    def __init__(self, space: Space | None = None) -> None:
        if not isinstance(space, Space | None):
            raise InputError("FactMemory() takes a Space; for facts, use FactMemory.from_triples or FactMemory.read")
        self._bundles = Bundles(space or Space())
        self._phrasing = Phrasing()

    @classmethod
    def from_triples(
        cls, triples: Iterable[Iterable[object]], space: Space | None = None, progress: Progress | None = None
    ) -> FactMemory:
        """From (subject, relation, object) rows, dicts, or a table of pandas, polars or Arrow. Repeats count once."""
        rows: Any = triples
        if hasattr(rows, "itertuples"):
            rows = rows.iloc[:, named_columns(list(map(str, rows.columns))) or slice(None)].itertuples(index=False)
        elif hasattr(rows, "schema"):
            rows = table_triples(read_table(rows))
        return cls(space)._filled(rows, progress)

    def _filled(self, rows: Iterable[Iterable[object]], progress: Progress | None) -> FactMemory:
        entity, relation = partial(_added, self._bundles.entities), partial(_added, self._bundles.relations)
        numbers = np.fromiter((n for s, r, o in map(_checked, rows) for n in (entity(s), relation(r), entity(o))), int)
        self._bundles.fill(np.unique(numbers.reshape(-1, 3), axis=0), progress)
        return self

    @classmethod
    def read(
        cls, path: StrPath, space: Space | None = None, header: bool | None = None, progress: Progress | None = None
    ) -> FactMemory:
        """From a file of facts, or a saved memory. `space` and `header` are for facts; a memory keeps its space."""
        content = Content(path)
        file = content.file
        if archive.is_archive(data := content.whole()):
            memory = cls.from_bytes(data, file)
            if not memory.entities:
                raise InputError("there are no facts in this memory", Place(file))
            note_input(path, "fact memory")
            return memory
        return cls.from_triples(read_triples(content, header, getattr(path, "encoding", None)), space, progress)

    @classmethod
    def load(cls, path: StrPath) -> FactMemory:
        """A saved memory. Raises InputError if the file is truncated or altered."""
        memory = cls.from_bytes(read_bytes(path), display_name(path))
        note_input(path, "fact memory")
        return memory

    def save(self, path: StrPath) -> None:
        write_whole(path, self.to_bytes(), "fact memory")

    def to_bytes(self) -> bytes:
        if self._bundles.may_list_removed_facts:  # finding them reads every fact, which opening a file should not
            dismiss_unrecalled(self._bundles)
            self._phrasing = forget_unused(self._bundles, self._phrasing)
        return saving.to_bytes(self._bundles, self._phrasing)

    @classmethod
    def from_bytes(cls, data: bytes, file: str = "") -> FactMemory:
        memory = cls()
        memory._bundles, memory._phrasing = saving.from_bytes(data, file)
        return memory

    @property
    def space(self) -> Space:
        return self._bundles.space

    @property
    def entities(self) -> Sequence[str]:
        return self._bundles.entities.names

    @property
    def relations(self) -> Sequence[str]:
        return self._bundles.relations.names

    def __len__(self) -> int:
        return int(self._bundles.loads.sum()) // 2

    def __repr__(self) -> str:
        return f"<FactMemory of {len(self):,} facts in {self.space}>"

    def _numbers(self, fact: Iterable[object]) -> tuple[int, int, int] | None:
        lexicons = self._bundles.entities, self._bundles.relations, self._bundles.entities
        subject, relation, thing = (
            lexicon.numbers.get(_spelling(lexicon, name))
            for lexicon, name in zip(lexicons, _checked(fact), strict=True)
        )
        if subject is None or relation is None or thing is None:
            return None
        return subject, relation, thing

    def __contains__(self, fact: Iterable[object]) -> bool:
        if (numbers := self._numbers(fact)) is None:
            return False
        subject, relation, thing = numbers
        return thing in self._bundles.recall(2 * relation, [subject])[subject]

    def add(self, subject: str, relation: str, thing: str) -> bool:
        """Add a fact, with its names in the letter case given. Returns False if it was known."""
        (subject, relation, thing), bundles = _checked((subject, relation, thing)), self._bundles
        numbers = (
            _added(bundles.entities, subject),
            _added(bundles.relations, relation),
            _added(bundles.entities, thing),
        )
        return bundles.change(*numbers, present=True)

    def remove(self, subject: str, relation: str, thing: str) -> bool:
        """Remove a fact. Returns False if it was not known.

        A name or relation that no other fact has goes with it, and so do the learned wordings that need or mention it.
        """
        numbers = self._numbers((subject, relation, thing))
        if numbers is None or not self._bundles.change(*numbers, present=False):
            return False
        start, _, end = numbers
        self._phrasing = forget_unused(self._bundles, self._phrasing, unlinked=(start, end))
        return True

    def triples(self) -> Iterator[Triple]:
        """Every fact that can be recalled from the vectors."""
        for number, relation in enumerate(self.relations):
            subjects = self._bundles.fillers[2 * number + 1].entities.tolist()
            for start in range(0, len(subjects), _CHUNK):
                for subject, things in self._bundles.recall(2 * number, subjects[start : start + _CHUNK]).items():
                    yield from ((self.entities[subject], relation, self.entities[thing]) for thing in sorted(things))

    def to_networkx(self) -> nx.MultiDiGraph[str]:
        """A graph with an edge for each fact, whose key is the relation."""
        import networkx as nx

        return nx.MultiDiGraph((subject, thing, relation, {}) for subject, relation, thing in self.triples())

    def copy(self) -> FactMemory:
        twin = FactMemory(self.space)
        twin._bundles, twin._phrasing = self._bundles.copy(), self._phrasing
        return twin

    def in_space(self, space: Space, progress: Progress | None = None) -> FactMemory:
        """The same facts and phrasing, in another space."""
        return self if space == self.space else self.merged((), space, progress)

    def merged(
        self,
        more: FactMemory | Iterable[Iterable[object]],
        space: Space | None = None,
        progress: Progress | None = None,
    ) -> FactMemory:
        """A new memory with more facts, or with all that another knows. For many facts it is far quicker than `add`.

        Another memory's blank nodes are its own: where both have `_:b0`, the other's becomes `_:b0-2`.
        """
        memory, facts, routes = FactMemory(space or self.space), [], {}
        for source in (self, more) if isinstance(more, FactMemory) else (self,):
            if len(known := list(source.triples())) != len(source):
                raise InputError("the facts are too corrupted to be stored again without loss")
            new_names = {} if source is self else self._new_names_for_blank_nodes(source, known)
            facts += [(new_names.get(s, s), r, new_names.get(o, o)) for s, r, o in known]
            numbers = [memory._bundles.relations.add(name) for name in source.relations]
            if likeness := source._bundles.likeness:
                names = [source.entities[entity] for entity in likeness.entities]
                memory.relate_by_likeness(source.relations[likeness.relation], names, likeness.directions)
            new_roles = [2 * number + backwards for number in numbers for backwards in (0, 1)]
            memory._bundles.aliases |= {name: new_roles[role] for name, role in source._bundles.aliases.items()}
            for wording, found in source._phrasing.routes.items():
                routes[wording] = [Route(tuple(new_roles[role] for role in roles), hop) for roles, hop in found]
        memory._phrasing = Phrasing(routes)
        memory._filled(facts if isinstance(more, FactMemory) else [*facts, *more], progress)
        memory._phrasing = forget_unused(memory._bundles, memory._phrasing)
        return memory

    def _new_names_for_blank_nodes(self, other: FactMemory, facts: Iterable[Triple]) -> dict[str, str]:
        if all((s, r, o) in self for s, r, o in facts if is_blank(s) or is_blank(o)):
            return {}  # the same file again says nothing new
        return renamed_apart(other.entities, self.entities)

    def corrupted(self, fraction: float, seed: int = 0) -> FactMemory:
        """A copy with this share of the stored components replaced by random values."""
        rows = (twin := self.copy())._bundles.rows
        for start in range(0, max(len(rows), 1), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            chunk[:] = pack(unpack(self.space, chunk).corrupted(fraction, seed))
        return twin

    def relate_by_likeness(self, relation: str, names: Sequence[str], directions: Any) -> None:
        """Let a relation lead from each of these names to the five whose unit vectors are nearest to its own."""
        bundles = self._bundles
        entities = np.array([_added(bundles.entities, name) for name in names], np.int64)
        bundles.likeness = Likeness(bundles.relations.add(relation), entities, np.asarray(directions, np.float32))
        bundles.make_room()

    def name_step(self, words: str, step: str) -> None:
        """Give a relation or its inverse, `^relation`, another English name; or a wording, with `[]` for its topic."""
        bundles = self._bundles
        role = 2 * bundles.relations.add(step.removeprefix("^")) + step.startswith("^")
        bundles.make_room()
        if "[]" in words:
            self._phrasing = Phrasing({**self._phrasing.routes, loosely(words): [Route((role,))]})
        else:
            bundles.aliases = {**bundles.aliases, loosely(words): role}

    def learn(
        self, examples: StrPath | Iterable[tuple[str, Sequence[str]]], progress: Progress | None = None
    ) -> TrainingReport:
        """Learn wordings from a file of examples, or from pairs of a question and its answers."""
        if isinstance(examples, str | os.PathLike):
            questions = parse_examples(read_text(examples), display_name(examples))
        else:
            examples = examples.items() if isinstance(examples, Mapping) else examples
            questions = [
                Question(q, a.split("|") if isinstance(a, str) else list(a), Place(text=q)) for q, a in examples
            ]
        if not questions:
            raise InputError("there are no examples to learn from")
        self._phrasing, report = self._phrasing.learned(self._bundles, questions, progress)
        return report

    def ask(self, question: str, explain: bool = False, place: Place = NOWHERE) -> Reply:
        """Answer a path, an open route, or English.

        Raises InputError for an unknown name, and its subclass NotUnderstood for wording that cannot be placed.
        """
        return reply_to(Recall(self._bundles), question, self._understood(question, place), explain)

    def ask_all(self, questions: Iterable[str], explain: bool = False, jobs: int = 1) -> Iterator[Reply]:
        """A reply to each question, with `error` set where `ask` would raise. No bundle is read twice for a role."""
        return self.report_all(questions, lambda reply: reply, explain, jobs)

    def report_all(
        self, questions: Iterable[str], report: Callable[[Reply], T], explain: bool = False, jobs: int = 1
    ) -> Iterator[T]:
        """What `report` makes of each reply. It runs in the workers, since a text travels far quicker than a reply."""
        parts = [questions] if jobs == 1 else shares(list(questions), jobs, least=_QUESTIONS_A_SHARE, each=4)
        if len(parts) < 2:
            return map(report, self._replies(chain(*parts), explain, Recall(self._bundles)))
        saved = saving.to_bytes(self._bundles, self._phrasing)
        return chain.from_iterable(spread(partial(_reports_from, saved, report, explain), parts, jobs))

    def _replies(self, questions: Iterable[str], explain: bool, recall: Recall) -> Iterator[Reply]:
        for question in questions:
            if recall.revision != self._bundles.revision:
                recall = Recall(self._bundles)
            try:
                yield reply_to(recall, question, self._understood(question, NOWHERE), explain)
            except InputError as error:
                yield Reply(question, error=error)

    def analogy(self, example: str, subject: str) -> Reply:
        """What is the `example` of `subject`? The dollar fills the role currency, so that is asked of Mexico."""
        bundles = self._bundles
        filler, topic = (topic_named(bundles, name, None, NOWHERE) for name in (example, subject))
        roles = [
            role for role in range(len(bundles.fillers)) if bundles.has(filler, role ^ 1) and bundles.has(topic, role)
        ]
        question = f"the {example} of {subject}"
        replies = (reply_to(Recall(bundles), question, Hop(Topic(topic), role), False) for role in roles)
        return min(filter(None, replies), key=len, default=Reply(question))

    def _understood(self, text: str, place: Place) -> Query | OpenRoute:
        bundles = self._bundles
        if len(text) > MAX_QUESTION_LENGTH:
            raise InputError(f"a question may have {MAX_QUESTION_LENGTH:,} characters", place)
        try:
            return read_path(bundles, text, place)
        except NotAPath as error:
            not_a_path = error
        if query := self._phrasing.read(bundles, text, place, new_wordings=False):
            return query
        try:
            return read_english(bundles, text, place)
        except InputError as error:
            if query := self._phrasing.read(bundles, text, place, new_wordings=True):
                return query
            if isinstance(error, NotUnderstood) and re.search(r"\]\s*/|^\W*\[[^]]*$", text):
                raise not_a_path from None
            raise


@lru_cache(maxsize=1)
def _opened(saved: bytes) -> tuple[FactMemory, Recall]:
    """A worker keeps its codebooks, and what it has read, from one share of a batch to the next."""
    memory = FactMemory.from_bytes(saved)
    return memory, Recall(memory._bundles)


def _reports_from(saved: bytes, report: Callable[[Reply], T], explain: bool, questions: Iterable[str]) -> list[T]:
    memory, recall = _opened(saved)
    return list(map(report, memory._replies(questions, explain, recall)))
