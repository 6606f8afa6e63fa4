"""Learned phrasing: from example questions with their answers, to the path that each wording asks for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from indicant.errors import NOWHERE, InputError, Place, raise_all
from indicant.hdc.facts.bundles import Bundles
from indicant.hdc.questions.induction import Example, Route, explain
from indicant.hdc.questions.paths import bracketed_names, topic_named, unbracketed
from indicant.hdc.questions.queries import Combination, Query, Recall, along
from indicant.hdc.questions.wordings import MAX_WORDS, TOPIC, WordingClassifier
from indicant.names import loosely
from indicant.runtime.progress import Progress
from indicant.tables.delimited import find_delimiter, is_fence, split_rows

_CONNECTIVE = re.compile(r"(?i),? (and|or(?! not )|but(?= not ))( not)? ")
_MAX_CONNECTIVES = 5
_WORD = re.compile(r"[^\W_]+")


class Question(NamedTuple):
    """An example: a question with its topic in square brackets, and its answers."""

    text: str
    answers: Sequence[str]
    place: Place = NOWHERE


class TrainingReport(NamedTuple):
    """What came of some examples."""

    examples: int
    wordings: int
    """Those of them that have a route."""
    unexplained: list[Question]
    """An example of each wording that has none."""
    unknown: list[Question]
    """Those whose topic, or all of whose answers, the memory does not know."""

    def __str__(self) -> str:
        total = self.wordings + len(self.unexplained)
        lines = [f"learned {self.wordings:,} of {total:,} wordings from {self.examples:,} examples"]
        for cause, questions in (("no route explains", self.unexplained), ("unknown names in", self.unknown)):
            for text, _, place in questions[:3]:
                lines.append(f"  {cause} line {place.line}: {text}" if place.line else f"  {cause} {text}")
            if len(questions) > 3:
                lines.append(f"  and {len(questions) - 3:,} more")
        return "\n".join(lines)


def unquoted(cell: str) -> str:
    """Without the quotes that a spreadsheet puts around a cell."""
    return re.sub(r'^"((?:[^"]|"")*)"$', lambda match: match[1].replace('""', '"'), cell.strip())


def _example_rows(text: str, file: str) -> Iterator[tuple[list[str], int]]:
    """Each row and its line. Without tabs, the text may be CSV if its name says so: questions have commas too."""
    if "\t" not in text and file.lower().removesuffix(".gz").endswith(".csv"):
        return split_rows(text, find_delimiter(text, candidates=",;"), file)
    lines = enumerate(text.split("\n"), 1)
    return ((list(map(unquoted, line.strip().split("\t"))), number) for number, line in lines)


def parse_examples(text: str, file: str = "") -> list[Question]:
    """Rows of a question and its answers, joined by `|`. Rows above the first with a topic are a heading."""
    questions: list[Question] = []
    faults: list[InputError] = []
    lines = text.split("\n")
    for row, number in _example_rows(text, file):
        question, answers = (cell.strip() for cell in [*row, "", ""][:2])
        place = Place(file, number, 0, lines[number - 1])
        is_heading = not questions and "[" not in question + answers
        if not question or question.startswith("#") or is_heading or is_fence(row):
            continue
        if not answers:
            cause = "expected a question, a tab, and its answers joined by |; or two columns in a .csv file"
            faults.append(InputError(cause, place))
        questions.append(Question(question, [name.strip() for name in answers.split("|") if name.strip()], place))
    raise_all(faults[:20])
    if not questions:
        raise InputError("there are no examples here; write a question's topic in square brackets", Place(file))
    return questions


def _wording(text: str, start: int, end: int) -> str:
    return " ".join([*_WORD.findall(loosely(text[:start])), TOPIC, *_WORD.findall(loosely(text[end:]))])


class Phrasing:
    """Each wording's routes. Its answer is all that they reach."""

    def __init__(self, routes: Mapping[str, Sequence[Route]] | None = None) -> None:
        self.routes = dict(routes or {})

    def learned(
        self, bundles: Bundles, questions: Iterable[Question], progress: Progress | None = None
    ) -> tuple[Phrasing, TrainingReport]:
        groups: dict[str, list[Example]] = {}
        firsts: dict[str, Question] = {}
        faults, unknown, count = [], [], 0
        for question in questions:
            count += 1
            if len(topics := bracketed_names(question.text)) != 1:
                faults.append(InputError("an example needs one topic, in square brackets", question.place))
                continue
            found = bundles.entities.find(unbracketed(bundles, topics[0].group()))
            known = frozenset(entity for name in question.answers for entity in bundles.entities.find(name))
            if len(found) == 1 and known:
                firsts.setdefault(wording := _wording(question.text, *topics[0].span()), question)
                groups.setdefault(wording, []).append(Example(found[0], known))
            else:
                unknown.append(question)
        raise_all(faults[:20])
        recall, routes, unexplained = Recall(bundles), dict(self.routes), []
        popularity = Counter(route for found in routes.values() for route in found)
        # Wordings with most examples go first: their routes are the surest, and break the others' ties.
        for done, (wording, examples) in enumerate(sorted(groups.items(), key=lambda item: -len(item[1]))):
            if progress:
                progress("finding routes", done, len(groups))
            if explained := explain(recall, examples, [route for route, _ in popularity.most_common(200)]):
                # An earlier route stays unless it gives these topics an answer that is not among theirs.
                earlier = [
                    route
                    for route in routes.get(wording, ())
                    if all(recall.evaluate(along(topic, *route)).keys() <= answers for topic, answers in examples)
                ]
                routes[wording] = list(dict.fromkeys([*earlier, *explained]))
                popularity.update(explained)
            else:
                unexplained.append(firsts[wording])
        return Phrasing(routes), TrainingReport(count, len(groups) - len(unexplained), unexplained, unknown)

    @cached_property
    def _classifier(self) -> WordingClassifier:
        return WordingClassifier(self.routes)

    def read(self, bundles: Bundles, text: str, place: Place, new_wordings: bool) -> Query | None:
        """The query for a wording that was learned or, with `new_wordings`, one that the classifier can place.

        A learned wording may end in further topics, each after `and`, `or` or `and not`.
        """
        found = self._read_joined(bundles, text, place, _MAX_CONNECTIVES)
        if not found and new_wordings:
            found = self._read_one(bundles, text, place, True)
        return found[0] if found else None

    def _read_joined(
        self, bundles: Bundles, text: str, place: Place, most: int
    ) -> tuple[Query, Sequence[Route]] | None:
        if found := self._read_one(bundles, text, place, False):
            return found
        for connective in list(_CONNECTIVE.finditer(text))[::-1][:most] if self.routes else ():
            name = _name_in(bundles, text[connective.end() :])
            if name and (found := self._read_joined(bundles, text[: connective.start()], place, most - 1)):
                (left, routes), operator = found, "and not" if connective[2] else connective[1].lower()
                earlier = [other[1].lower() for other in _CONNECTIVE.finditer(text[: connective.start()])]
                if operator != "or" and "or" in earlier and isinstance(left, Combination):
                    return None  # "A or B and C" can be read in two ways
                right = _query_for(bundles, routes, name, place.at(text, connective.end()))
                return Combination(left, operator, right), routes
        return None

    def _read_one(
        self, bundles: Bundles, text: str, place: Place, new_wordings: bool
    ) -> tuple[Query, Sequence[Route]] | None:
        for name, start, end in _topics(bundles, text, new_wordings) if self.routes else ():
            wording, entities = _wording(text, start, end), bundles.entities.find(name)
            may_be_new = new_wordings and (bool(entities) or text[start] == "[")
            if routes := self.routes.get(wording) or (self._classifier.place(wording) if may_be_new else ()):
                return _query_for(bundles, routes, name, place.at(text, start)), routes
        return None


def _name_in(bundles: Bundles, text: str) -> str | None:
    """The entity that ends a question. Its name may itself end in a full stop."""
    for name in (text.strip(" ?"), text.strip(" ?.")):
        name = unbracketed(bundles, name) if name.startswith("[") and name.endswith("]") else name
        if bundles.entities.find(name):
            return name
    return None


def _query_for(bundles: Bundles, routes: Sequence[Route], name: str, place: Place) -> Query:
    applying = [route for route in routes if any(bundles.has(e, route.roles[0]) for e in bundles.entities.find(name))]
    first, *others = applying or routes[:1]
    query = along(topic := topic_named(bundles, name, first.roles[0], place), *first)
    for route in others:
        query = Combination(query, "or", along(topic, *route))
    return query


class _Mention(NamedTuple):
    name: str
    start: int
    end: int


def _topics(bundles: Bundles, text: str, may_be_unknown: bool) -> Iterator[_Mention]:
    """The name in brackets; without one, each stretch of words that is a name, the longest first."""
    if len(marked := bracketed_names(text)) == 1:
        yield _Mention(unbracketed(bundles, marked[0].group()), *marked[0].span())
    elif not marked and len(words := list(re.finditer(r"[^\W_]+|\S", text))) <= MAX_WORDS:
        ends = ((a.start(), b.end()) for i, a in enumerate(words) for b in words[i:])
        spans = sorted((_Mention(text[a:b], a, b) for a, b in ends), key=lambda span: -len(span.name))
        yield from (span for span in spans if bundles.entities.find(span.name))
        if may_be_unknown:  # it then gets suggestions. Capitals tell it from words such as "the boss of Di"
            yield from (span for span in spans[::-1] if span.name.istitle() and not bundles.entities.find(span.name))
