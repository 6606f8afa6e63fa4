"""Learned phrasing: from example questions with their answers, to the path that each wording asks for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from indicant.errors import NOWHERE, InputError, Place, raise_all
from indicant.hdc.bundles import Bundles
from indicant.hdc.induction import Example, Route, explain
from indicant.hdc.paths import bracketed_names, topic_named, unbracketed
from indicant.hdc.queries import Query, Recall, along
from indicant.hdc.wordings import MAX_WORDS, WordingClassifier
from indicant.names import loosely
from indicant.progress import Progress

TOPIC = "[]"
_WORD = re.compile(r"[^\W_]+")


class Question(NamedTuple):
    """An example: a question with its topic in square brackets, and its answers."""

    text: str
    answers: Sequence[str]
    place: Place = NOWHERE


class Lesson(NamedTuple):
    """What came of some examples."""

    examples: int
    placed: int
    """Those whose wording has a route."""
    wordings: int
    routes: int

    def __str__(self) -> str:
        known = f"wordings known: {self.wordings:,}; routes: {self.routes:,}"
        return f"found a route for {self.placed:,} of {self.examples:,} examples ({known})"


def parse_examples(text: str, file: str = "") -> list[Question]:
    """Lines of a question, a tab, and answers joined by `|`. Lines above the first with a topic are a heading."""
    questions: list[Question] = []
    faults: list[InputError] = []
    for number, line in enumerate(text.split("\n"), 1):
        question, _, answers = line.strip().partition("\t")
        question, answers = (
            re.sub(r'^"((?:[^"]|"")*)"$', lambda m: m[1].replace('""', '"'), c.strip())
            for c in (question, answers.partition("\t")[0])
        )
        place = Place(file, number, 0, line)
        if not question or question.startswith("#") or (not questions and not faults and "[" not in line):
            continue
        if not answers:
            faults.append(InputError("expected a question, a tab, and its answers joined by |", place))
        questions.append(Question(question, [name.strip() for name in answers.split("|") if name.strip()], place))
    raise_all(faults[:20])
    if not questions:
        raise InputError("there are no examples here; write a question's topic in square brackets", Place(file))
    return questions


def _wording(text: str, start: int, end: int) -> str:
    return " ".join([*_WORD.findall(loosely(text[:start])), TOPIC, *_WORD.findall(loosely(text[end:]))])


class Phrasing:
    """Each wording's routes. A wording has several if it is used of several kinds of topic."""

    def __init__(self, routes: Mapping[str, Sequence[Route]] | None = None) -> None:
        self.routes = dict(routes or {})

    def learned(
        self, bundles: Bundles, questions: Iterable[Question], progress: Progress | None = None
    ) -> tuple[Phrasing, Lesson]:
        groups: dict[str, list[Example]] = {}
        faults, count = [], 0
        for text, answers, place in questions:
            count += 1
            if len(topics := bracketed_names(text)) != 1:
                faults.append(InputError("an example needs one topic, in square brackets", place))
                continue
            found = bundles.entities.find(unbracketed(bundles, topics[0][0]))
            known = frozenset(entity for name in answers for entity in bundles.entities.find(name))
            if len(found) == 1 and known:
                groups.setdefault(_wording(text, *topics[0].span()), []).append(Example(found[0], known))
        raise_all(faults[:20])
        recall, routes, placed = Recall(bundles), dict(self.routes), 0
        popularity = Counter(route for found in routes.values() for route in found)
        # Wordings with most examples go first: their routes are the surest, and break the others' ties.
        for done, (wording, examples) in enumerate(sorted(groups.items(), key=lambda item: -len(item[1]))):
            if progress:
                progress("finding routes", done, len(groups))
            if explained := list(_routes_of(recall, examples, [route for route, _ in popularity.most_common(200)])):
                routes[wording] = explained
                popularity.update(explained)
                placed += len(examples)
        return Phrasing(routes), Lesson(count, placed, len(routes), len(popularity))

    @cached_property
    def _classifier(self) -> WordingClassifier:
        return WordingClassifier(self.routes)

    def read(self, bundles: Bundles, text: str, place: Place, new_wordings: bool) -> Query | None:
        """The query for a wording that was learned or, with `new_wordings`, one that the classifier can place."""
        for name, start, end in _topics(bundles, text) if self.routes else ():
            wording = _wording(text, start, end)
            if routes := self._classifier.place(wording) if new_wordings else self.routes.get(wording):
                entities = bundles.entities.find(name)
                route = next((r for r in routes if any(bundles.has(e, r.roles[0]) for e in entities)), routes[0])
                return along(topic_named(bundles, name, route.roles[0], place.at(text, start)), *route)
        return None


def _routes_of(recall: Recall, examples: list[Example], known: list[Route]) -> Iterator[Route]:
    """A route for the topics that are of one kind, then for those to which it does not apply, and so on."""
    has, roles = recall.bundles.has, range(len(recall.bundles.fillers))
    while examples:
        route = explain(recall, examples, known)
        if route is None:
            kind = [role for role in roles if has(examples[0].topic, role)]
            alike = [example for example in examples if all(has(example.topic, role) for role in kind)]
            if len(alike) == len(examples) or not (route := explain(recall, alike, known)):
                return
        yield route
        examples = [example for example in examples if not has(example.topic, route.roles[0])]


def _topics(bundles: Bundles, text: str) -> Iterator[tuple[str, int, int]]:
    """The name in brackets; without one, each stretch of words that is a name, the longest first."""
    if len(marked := bracketed_names(text)) == 1:
        yield unbracketed(bundles, marked[0][0]), *marked[0].span()
    elif not marked and len(words := list(re.finditer(r"[^\W_]+|\S", text))) <= MAX_WORDS:
        spans = ((a.start(), b.end()) for i, a in enumerate(words) for b in words[i:])
        ranked = sorted(spans, key=lambda span: span[0] - span[1])
        yield from ((text[start:end], start, end) for start, end in ranked if bundles.entities.find(text[start:end]))
