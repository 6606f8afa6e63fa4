"""A small order-aware classifier, which places a new wording among those that have been learned."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from indicant.hdc.questions.induction import Route
from indicant.names import local_name, loosely

TOPIC = "[]"
"""How a wording shows where its topic stands."""
MAX_WORDS = 60
_STOP_WORDS = {"a", "an", "the", "s", "please", "tell", "me", "us", "can", "could", "would", "you", "do", "does", "did"}
_STOP_WORDS |= {"is", "are", "was", "were", "that", "all", "i", "know"}
"""Words that may be new in a wording without changing what it asks."""
_LEAST_CONFIDENCE = 0.97
# Routes share their parts, so each part is learned from the wordings of many routes.
_FACETS: list[Callable[[tuple[int, ...]], object]] = [len, lambda r: r[0], lambda r: r[-1], lambda r: r]


def _stems(wording: str) -> list[str]:
    """Without the commonest endings, so that `directed` is also `directs`."""
    return [re.sub(r"(?<=\w{3})(?:ing|ed|es|s|e)$", "", word) for word in wording.split() if word not in _STOP_WORDS]


def mentions(wording: str, name: str) -> bool:
    """Whether a name stands in a wording. One such as `A` or `The` is taken for the ordinary word."""
    words = re.findall(r"[^\W_]+", loosely(local_name(name)))
    return not _STOP_WORDS.issuperset(words) and f" {' '.join(words)} " in f" {wording} "


def _features(wording: str) -> list[str]:
    """Words, neighbours and ordered pairs. A bag of words cannot tell a writer's director from a director's writer."""
    stems = ["^", *_stems(wording), "$"]
    runs = [" ".join(stems[i : i + n]) for n in (1, 2, 3) for i in range(len(stems) - n + 1)]
    return runs + [f"{a} … {b}" for a, b in combinations(stems[1:-1], 2)]


def _uses(wording: str) -> set[tuple[str, bool, int]]:
    """Each word, on which side of the topic it stands, and how often it has stood before."""
    stems = _stems(wording)
    return {(stem, TOPIC in stems[:i], stems[:i].count(stem)) for i, stem in enumerate(stems)}


def _accounts_for(wording: str, examples: Collection[str]) -> bool:
    """Whether examples use each word as the wording does, and show no two of its words in the other order only."""
    if not _uses(wording) <= set().union(*map(_uses, examples)):
        return False
    pairs = {pair for example in examples for pair in combinations(_stems(example), 2)}
    return not any((a, b) not in pairs and (b, a) in pairs for a, b in combinations(_stems(wording), 2))


class WordingClassifier:
    def __init__(self, routes: Mapping[str, Sequence[Route]]) -> None:
        self.routes = routes
        self.paths: dict[tuple[int, ...], dict[str, set[str]]] = {}
        """The wordings of each path, with their stems."""
        for wording, found in routes.items():
            self.paths.setdefault(found[0].roles, {})[wording] = set(_stems(wording))

    @cached_property
    def _models(self) -> tuple[Any, list[tuple[Any, Any]]]:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.linear_model import LogisticRegression

        encoder = TfidfVectorizer(analyzer=_features, use_idf=False)
        rows = encoder.fit_transform(wording for wordings in self.paths.values() for wording in wordings)
        models = []
        for facet in _FACETS:
            values, labels = np.unique([str(facet(path)) for path in self.paths], return_inverse=True)
            if len(values) > 1:
                targets = np.repeat(labels, list(map(len, self.paths.values())))
                # Heavy rows make a light penalty, whose own parameter differs between versions of scikit-learn.
                models.append((LogisticRegression(max_iter=300).fit(rows, targets, sample_weight=100), labels))
        return encoder, models

    def place(self, wording: str) -> Sequence[Route]:
        """A wording's routes, if the classifier is sure and their examples account for every word; else none."""
        stems = set(_stems(wording))
        fitting = [path for path, known in self.paths.items() if stems <= set().union(*known.values())]
        fitting = [
            path for path in fitting if len(wording.split()) <= MAX_WORDS and _accounts_for(wording, self.paths[path])
        ]
        if not fitting:
            return ()
        encoder, models = self._models
        row, chances = encoder.transform([wording]), np.ones(len(self.paths))
        for model, labels in models:
            chances *= model.predict_proba(row)[0][labels]
        path = list(self.paths)[chances.argmax()]
        known = self.paths[path]
        nearest = max(known, key=lambda other: len(stems & known[other]) / len(stems | known[other]))
        says_enough = 2 * len(stems & known[nearest]) > len(known[nearest]) + 1
        is_sure = chances.max() >= _LEAST_CONFIDENCE * chances.sum()
        return self.routes[nearest] if is_sure and path in fitting and says_enough else ()
