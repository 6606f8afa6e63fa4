"""Reading a question that is written as a path."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from indicant import grammars
from indicant.errors import InputError, Place
from indicant.hdc.facts.bundles import Bundles
from indicant.hdc.facts.labels import bearers_of, is_only_a_label
from indicant.hdc.questions.queries import Combination, Hop, OpenRoute, Query, Topic

MAX_PARTS = 200
"""Hops and operators in a question."""


class NotAPath(InputError):
    """The text may still be English."""


@cache
def _parser() -> Any:
    return grammars.load("paths", None)


def bracketed_names(text: str) -> list[re.Match[str]]:
    return list(_topic_pattern().finditer(text))


@cache
def _topic_pattern() -> re.Pattern[str]:
    return re.compile(_parser().get_terminal("TOPIC").pattern.to_regexp())


def unbracketed(bundles: Bundles, text: str) -> str:
    inside = text[1:-1].strip()
    return inside if inside in bundles.entities.numbers else re.sub(r"\\([][\\])", r"\1", inside)


def topic_named(bundles: Bundles, name: str, role: int | None, place: Place) -> int:
    """The entity of this name. Of several that it may loosely mean, the one that has the role asked of it.

    A label stands for the thing that bears it, unless the role is the label's own, as in `[France] / ^label`.
    """
    entities = bundles.entities

    def fits(entity: int) -> bool:
        return not is_only_a_label(bundles, entity) if role is None else bundles.has(entity, role)

    found = entities.find(name)
    if meant := list(filter(fits, found)) or list(filter(fits, bearers_of(bundles, found))):
        return entities.only(name, meant, place)
    return entities.one(name, place, fits)


def read_path(bundles: Bundles, text: str, place: Place) -> Query | OpenRoute:
    def entity(token: Any, role: int | None = None) -> int:
        return topic_named(bundles, unbracketed(bundles, token), role, place.at(text, token.start_pos))

    def query(tree: Any, depth: int, role: int | None = None) -> Query:
        if depth > MAX_PARTS:
            raise InputError(f"a question may have {MAX_PARTS} hops and operators", place)
        if tree.data == "topic":
            return Topic(entity(tree.children[0], role))
        if tree.data == "combination":
            left, operator, right = tree.children
            words = " ".join(operator.lower().split())
            first_set, second_set = query(left, depth + 1, role), query(right, depth + 1, role)
            if right.data == "topic" and words != "or" and role is None:
                # The set that it is compared with may hold labels, and not their bearers.
                written = bundles.entities.numbers.get(unbracketed(bundles, right.children[0]))
                if written is not None and Topic(written) != second_set:
                    second_set = Combination(second_set, "or", Topic(written))
            return Combination(first_set, words, second_set)
        source, inverse, relation = tree.children
        first, last = relation.children[0], relation.children[-1]
        name = first[1:-1].replace("``", "`") if first.type == "QUOTED" else text[first.start_pos : last.end_pos]
        name = str(first) if first is last and first in bundles.relations.numbers else name
        role = 2 * bundles.relations.one(name, place.at(text, first.start_pos)) + (inverse is not None)
        return Hop(query(source, depth + 1, role), role)

    try:
        tree = _parser().parse(text)
    except grammars.syntax_error() as error:
        offset = grammars.error_offset(error, text)
        raise NotAPath("expected a path, such as [name] / relation / ^relation", place.at(text, offset)) from None
    return OpenRoute(*map(entity, tree.children)) if tree.data == "open_route" else query(tree, 0)
