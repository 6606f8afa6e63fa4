"""Reading a question that is written as a path."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from indicant import grammars
from indicant.errors import InputError, Place
from indicant.hdc.bundles import Bundles
from indicant.hdc.queries import Combination, Hop, OpenRoute, Query, Topic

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
    """The entity of this name. Of several that it may loosely mean, the one that has the role asked of it."""
    return bundles.entities.one(name, place, None if role is None else lambda entity: bundles.has(entity, role))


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
            return Combination(query(left, depth + 1, role), words, query(right, depth + 1, role))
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
