"""The next form, proposed by a sequence model and by learned laws, and chosen by one aggregator (ActPC-Geom,
section 10)."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, Self

import numpy as np

from indicant.backends.protocol import Array
from indicant.errors import InputError
from indicant.forms import Form
from indicant.learners.chemistry import Pair, induce
from indicant.learners.sequence.edits import END, Edit, tokens_of
from indicant.learners.sequence.model import SequenceModel
from indicant.rewrite.demonstration.rewriting import single_steps
from indicant.runtime.progress import Progress
from indicant.search import beam_search

_LEAST_PAIRS, _PAIRS_FOR_LAWS, _HELD_OUT, _MOST_HELD_OUT = 20, 300, 0.1, 150
_BEAM, _LEAST_CHANCE = 3, 0.01


class Proposal(NamedTuple):
    form: Form
    by_model: float
    """The chance that the sequence model gives it."""
    by_laws: float
    """Its share of the weight of the laws that apply. Above 0, it is proved to equal the form before it."""


def _evidence(proposal: Proposal) -> Array:
    """The model's is its certainty on a log scale, since it is often wrong at 0.9 and seldom at 0.999."""
    return np.array([-np.log(max(1 - proposal.by_model, 1e-4)), proposal.by_laws])


class _Draft(NamedTuple):
    tokens: tuple[str, ...]
    chance: float


class Hybrid:
    """`fit` learns from forms and their next forms, and `predict` gives the next form of another."""

    def __init__(self, steps: int = 3000, device: str = "cpu", seed: int = 0) -> None:
        self.steps, self.device, self.seed = steps, device, seed

    def fit(self, pairs: Iterable[tuple[Form, Form]], progress: Progress | None = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        given = [Pair(before, after) for before, after in pairs if before is not after]
        if len(given) < _LEAST_PAIRS:
            raise InputError(f"a hybrid needs {_LEAST_PAIRS} pairs whose sides differ, and there are {len(given)}")
        given = [given[i] for i in np.random.default_rng(self.seed).permutation(len(given))]
        cut = min(round(_HELD_OUT * len(given)), _MOST_HELD_OUT)
        held, taught = given[:cut], given[cut:]
        self.induction = induce(taught[:_PAIRS_FOR_LAWS], progress)
        prompts, replies = [[*tokens_of(p.before), END] for p in taught], [Edit.of(p).tokens() for p in taught]
        vocabulary = sorted({"(", ")", "?", *(token for tokens in prompts + replies for token in tokens)})
        self.model = SequenceModel(vocabulary, memory=False, device=self.device, seed=self.seed)
        self.model.learn(replies, self.steps, prompts=prompts, progress=progress)
        self._longest = max(map(len, replies))
        # How far to trust each part is learned on pairs that neither has seen: by what sets a right proposal apart
        # from a wrong one for the same form. The first rows say that more evidence is better, if nothing else does.
        margins = [*np.eye(2)]
        for before, after in held:
            evidence = {proposal.form: _evidence(proposal) for proposal in self.proposals(before)}
            if (right := evidence.pop(after, None)) is not None:
                margins += [right - wrong for wrong in evidence.values()]
        sides = np.vstack([margins, np.negative(margins)]), np.repeat([True, False], len(margins))
        self.trust = LogisticRegression(fit_intercept=False).fit(*sides, sample_weight=10).coef_[0]
        return self

    def _by_model(self, form: Form) -> dict[Form, float]:
        known, found = set(self.model.vocabulary), dict[Form, float]()
        prompt = [token if token in known else "?" for token in [*tokens_of(form), END]]

        def expand(beam: list[_Draft]) -> list[_Draft]:
            tables = self.model.probabilities([[*prompt, *draft.tokens] for draft in beam])
            drafts = [
                _Draft((*draft.tokens, token), draft.chance * chance)
                for draft, table in zip(beam, tables, strict=True)
                for token, chance in zip(self.model.vocabulary, table[-1].tolist(), strict=True)
                if draft.chance * chance > _LEAST_CHANCE
            ]
            for tokens, chance in drafts:
                if tokens[-1] == END and (edit := Edit.read(tokens)) and (after := edit.applied(form)) is not None:
                    found[after] = found.get(after, 0) + chance
            return [draft for draft in drafts if draft.tokens[-1] != END]

        for _ in islice(beam_search([_Draft((), 1.0)], expand, lambda draft: draft.chance, _BEAM), self._longest):
            pass
        return found

    def _by_laws(self, form: Form) -> dict[Form, float]:
        weights = {law: weight for law, weight, _ in self.induction.laws}
        found = {after: weights[law] for after, law in single_steps(form, tuple(weights)).items()}
        total = sum(found.values())
        return {after: weight / total for after, weight in found.items()}

    def proposals(self, form: Form) -> list[Proposal]:
        """What either part proposes."""
        by_model, by_laws = self._by_model(form), self._by_laws(form)
        return [Proposal(after, by_model.get(after, 0), by_laws.get(after, 0)) for after in by_laws | by_model]

    def choose(self, proposals: Iterable[Proposal]) -> Proposal | None:
        return max(proposals, key=lambda proposal: float(self.trust @ _evidence(proposal)), default=None)

    def predict(self, form: Form) -> Form:
        """The next form; or this one, if neither part proposes any."""
        chosen = self.choose(self.proposals(form))
        return form if chosen is None else chosen.form
