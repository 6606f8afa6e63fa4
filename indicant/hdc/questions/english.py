"""Reading "the R of the R of X" and "X's R's R".

Names may hold any word, `of` and `the` included. So each stretch of words that is a name is offered to the parser,
which says whether it can stand there, and the readings that reach the end are compared.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from indicant import grammars
from indicant.errors import InputError, Place
from indicant.hdc.facts.bundles import Bundles
from indicant.hdc.questions.paths import bracketed_names, topic_named, unbracketed
from indicant.hdc.questions.queries import Combination, Hop, Query, Topic, hops_of
from indicant.names import loosely

_WORD = re.compile(r"['’][sS]\b|[^\W_]+|\S")
_FIXED = {
    "_OPENING": "what|who|which|where|when|is|are|was|were|'s|please|tell me|give me|show me|show|list|name|find",
    "_CLOSING": "is|are|was|were|what|who|please|?|.|!|…|,|:",
    "_ARTICLE": "the|a|an|all|all the",
    "_LINK": "of|for|associated with|that is associated with|linked to|related to|belonging to",
    "_POSSESSIVE": "'s|'|s",
    "AND": "and",
    "OR": "or",
    "AND_NOT": "and not|but not|except",
}
_TERMINALS = {name: set(words.split("|")) for name, words in _FIXED.items()}
_MAX_WORDS = 150
_MAX_NAME_WORDS = 40
_MAX_UNKNOWN_WORDS = {"RELATION": 3, "TOPIC": 12}
_MAX_ATTEMPTS = 5000


class NotUnderstood(InputError):
    """Wording that cannot be placed."""


class _Phrase(NamedTuple):
    """A stretch of the question, and the terminal that it may be."""

    terminal: str
    text: str
    offset: int
    is_known: bool = True


@cache
def _parser() -> Any:
    return grammars.load("english", None)


def _roles_named(bundles: Bundles, text: str) -> list[int]:
    """By a relation's name. Failing that, `genre` or `genres` is has_genre, and `part` is part_of, backwards."""
    relations = bundles.relations
    for name in (text, *(text[: -len(end)] + stem for end, stem in (("s", ""), ("ies", "y")) if text.endswith(end))):
        if not relations.find(name) and loosely(name) in bundles.aliases:
            return [bundles.aliases[loosely(name)]]
        for spelling, backwards in ((name, 0), (f"has {name}", 0), (f"{name} of", 1), (f"is {name} of", 1)):
            if found := relations.find(spelling):
                return [2 * relation + backwards for relation in found]
    return []


class _Reader:
    def __init__(self, bundles: Bundles, text: str, place: Place) -> None:
        self.bundles, self.text, self.place = bundles, text, place
        self.bracketed = {match.start(): match.end() for match in bracketed_names(text)}
        self.words = [word.span() for word in _WORD.finditer(text)]
        self.attempts = 0

    def _phrases(self, start: int, may_be_unknown: bool) -> Iterator[tuple[_Phrase, int]]:
        """What the words from `start` may be, and where each ends. Long names come first, and unknown ones last."""
        offset = self.words[start][0]
        ends = range(start + 1, min(len(self.words), start + _MAX_NAME_WORDS) + 1)
        texts = {end: self.text[offset : self.words[end - 1][1]] for end in ends}
        for end, text in reversed(texts.items()):
            if self.bundles.entities.find(text):
                yield _Phrase("TOPIC", text, offset), end
            elif len(text) > 2 and text[0] + text[-1] in ('""', "“”", "``") and self.bundles.entities.find(text[1:-1]):
                yield _Phrase("TOPIC", text[1:-1], offset), end
            elif self.bracketed.get(offset) == offset + len(text):
                yield _Phrase("TOPIC", unbracketed(self.bundles, text), offset), end
            if _roles_named(self.bundles, text):
                yield _Phrase("RELATION", text, offset), end
            if end - start <= 4:
                yield from (
                    (_Phrase(t, text, offset), end) for t, words in _TERMINALS.items() if loosely(text) in words
                )
        for terminal, most in _MAX_UNKNOWN_WORDS.items() if may_be_unknown else ():
            yield from ((_Phrase(terminal, text, offset, False), end) for end, text in islice(texts.items(), most))

    def readings(self, parser: Any, start: int, may_be_unknown: bool) -> Iterator[Any]:
        """Each parse of the rest of the question; with at most one unknown name, if that is allowed."""
        from lark import Token

        choices = parser.choices()
        if start == len(self.words):
            if "$END" in choices:
                yield parser.copy(deepcopy_values=False).feed_eof()
            return
        for phrase, end in self._phrases(start, may_be_unknown):
            if phrase.terminal in choices and self.attempts < _MAX_ATTEMPTS:
                self.attempts += 1
                following = parser.copy(deepcopy_values=False)
                try:
                    following.feed_token(Token(phrase.terminal, phrase))
                    yield from self.readings(following, end, may_be_unknown and phrase.is_known)
                except grammars.syntax_error():
                    continue

    def query(self, tree: Any, role: int | None = None) -> Query:
        if tree.data == "combination":
            left, operator, right = tree.children
            return Combination(self.query(left, role), operator.type.lower().replace("_", " "), self.query(right, role))
        phrase, *source = reversed(tree.children) if tree.data == "owned" else tree.children
        name, place = phrase.value.text, self.place.at(self.text, phrase.value.offset)
        if tree.data == "topic":
            return Topic(topic_named(self.bundles, name, role, place))
        roles = _roles_named(self.bundles, name)
        if not roles:
            raise NotUnderstood(f"not understood: {self.bundles.relations.unknown(name).cause}", place)
        role = roles[0] if len(roles) == 1 else 2 * self.bundles.relations.one(name, place)
        return Hop(self.query(source[0], role), role)

    def hides_a_name(self, phrase: _Phrase) -> bool:
        parts = re.split(r"(?i) (?:and|or) |^how is ", phrase.text)
        return not phrase.is_known and len(parts) > 1 and any(map(self.bundles.entities.find, parts))

    def score(self, tree: Any) -> tuple[bool, int]:
        """A reading is better if each topic has what is asked of it, and then if its names are longer."""
        try:
            hops = hops_of(self.query(tree))
        except InputError:
            return False, 0
        applies = all(self.bundles.has(source.entity, role) for source, role in hops if isinstance(source, Topic))
        return applies, sum(len(phrase.text) for phrase in _terminals(tree) if phrase.terminal == "TOPIC")


def _is_a_question(tree: Any) -> bool:
    """A name alone asks nothing. Nor is it clear what "the mother of Apollo or Hermes" asks of Hermes."""
    if tree.data != "combination":
        return bool(tree.data != "topic")
    left, operator, right = tree.children
    return _is_a_question(left) and (operator.type == "AND_NOT" or _is_a_question(right))


def _terminals(tree: Any) -> list[_Phrase]:
    return [token.value for token in tree.scan_values(lambda token: True)]


def read_english(bundles: Bundles, text: str, place: Place) -> Query:
    reader = _Reader(bundles, text, place)
    for may_be_unknown in (False, True) if 0 < len(reader.words) <= _MAX_WORDS else ():
        parses = reader.readings(_parser().parse_interactive(""), 0, may_be_unknown)
        trees = list(filter(_is_a_question, parses))
        if may_be_unknown:  # an unknown name must not hide a known one that stands beside "and" or "of"
            trees = [tree for tree in trees if not any(map(reader.hides_a_name, _terminals(tree)))]
        if trees and may_be_unknown:  # blame the fewest words
            return reader.query(min(trees, key=lambda t: sum(len(m.text) for m in _terminals(t) if not m.is_known)))
        if trees:
            return reader.query(max(trees, key=reader.score) if len(trees) > 1 else trees[0])
    raise NotUnderstood("not understood; ask as in: the R of the R of X, or X's R, or [X] / R, or [X] ? [Y]")
