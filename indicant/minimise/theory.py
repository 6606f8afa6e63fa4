"""The variables of a problem, and the facts that comparisons add to it."""

from __future__ import annotations

from collections.abc import Container, Hashable, Sequence
from itertools import pairwise

from indicant.forms.conditions import Comparison, Opaque
from indicant.forms.form import CALL, CROSS, MARK, Form, call, opposite, walk
from indicant.forms.names import natural_order
from indicant.forms.variables import subject
from indicant.minimise.expr import AND, FALSE, OR, TRUE, Expr, join, negate
from indicant.minimise.regions import Regions, runs


def regions_of(leaves: Sequence[Form], integers: Container[str]) -> dict[str, Regions]:
    groups: dict[str, list[Comparison]] = {}
    for leaf in leaves:
        if isinstance(leaf.condition, Comparison):
            groups.setdefault(leaf.condition.variable, []).append(leaf.condition)
    return {variable: Regions(group, variable in integers) for variable, group in groups.items()}


class Theory:
    """Numbers the leaves: first `usable`, which the result may mention, then `others`.

    Leaves that say the same, or the opposite, share a variable. `facts` gives what else relates them.
    """

    def __init__(
        self, usable: Sequence[Form], others: Sequence[Form], integers: Container[str], reserved: int = 0
    ) -> None:
        self.regions = regions_of([*usable, *others], integers)
        self.leaves = [MARK] * reserved
        self.literal_of: dict[Form, Expr] = {}
        self.negation_of: dict[Form, Expr] = {}
        self._literals: dict[Hashable, int] = {}
        self._keys: list[Hashable] = [None] * reserved
        self._number(usable)
        self.usable = len(self.leaves)
        self._number(others)

    def _number(self, leaves: Sequence[Form]) -> None:
        # By name, so that the outcome depends on the form alone, and rules of one shape give one problem.
        for leaf in sorted(leaves, key=lambda leaf: (natural_order(leaf.name), leaf.digest)):
            condition = leaf.condition
            key: Hashable = condition.key if isinstance(condition, Opaque) else leaf
            opposed: Hashable = None
            if isinstance(condition, Comparison):
                regions = self.regions[condition.variable]
                mask = regions.mask(condition)
                if mask in (0, regions.everything):
                    self.literal_of[leaf], self.negation_of[leaf] = (TRUE, FALSE) if mask else (FALSE, TRUE)
                    continue
                key, opposed = (condition.variable, mask), (condition.variable, mask ^ regions.everything)
            if key not in self._literals:
                self._variable(key, opposed)
                self.leaves.append(leaf)
            self.literal_of[leaf], self.negation_of[leaf] = self._literals[key], self._literals[key] ^ 1

    def _variable(self, key: Hashable, opposed: Hashable) -> int:
        literal = self._literals[key] = 2 * len(self._keys)
        self._literals[opposed] = literal ^ 1
        self._keys.append(key)
        return literal

    def facts(self) -> Expr:
        """Each comparison is defined by cuts ("in the first k regions"), and each cut implies the next."""
        facts: list[Expr] = []
        masks: dict[str, list[int]] = {}
        for key in self._keys:
            if isinstance(key, tuple):
                masks.setdefault(key[0], []).append(key[1])
        for variable, group in masks.items():
            if len(group) < 2:
                continue
            everything = self.regions[variable].everything
            # Regions that no comparison tells apart are one: a long list then costs one cut, not one for each value.
            kinds: dict[object, int] = {}
            for region in range(everything.bit_length()):
                kind = region if self.regions[variable].is_ordered else tuple(mask >> region & 1 for mask in group)
                kinds[kind] = kinds.get(kind, 0) | 1 << region
            blocks = list(kinds.values())
            spans = {mask: list(runs(sum(1 << i for i, b in enumerate(blocks) if b & mask))) for mask in group}
            cuts: dict[int, Expr] = {0: FALSE}
            below = 0
            needed = {end for group_runs in spans.values() for run in group_runs for end in run}
            for index, block in enumerate(blocks[:-1], 1):
                below |= block
                if index in needed:
                    key = variable, below
                    cuts[index] = (
                        self._literals[key]
                        if key in self._literals
                        else self._variable(key, (variable, below ^ everything))
                    )
            cuts[len(blocks)] = TRUE
            facts += [join(OR, [negate(low), high]) for low, high in pairwise(cuts.values())]
            for mask, group_runs in spans.items():
                literal = self._literals[variable, mask]
                meaning = join(OR, [join(AND, [negate(cuts[start]), cuts[end]]) for start, end in group_runs])
                if meaning != literal:
                    facts += [join(OR, [literal ^ 1, meaning]), join(OR, [literal, negate(meaning)])]
        return join(AND, facts)

    def families(self) -> tuple[tuple[int, int], ...]:
        """For each variable, what it is about, and where its comparison changes value for the last time.

        Ask after `facts`, which may add variables.
        """
        if not self.regions:
            return ()
        subjects: dict[Hashable, int] = {}
        families = []
        for key in self._keys:
            about, mask = key if isinstance(key, tuple) else (key, 0)
            if mask and mask.bit_length() == self.regions[about].everything.bit_length():
                mask ^= self.regions[about].everything
            families.append((subjects.setdefault(about, len(subjects)), mask.bit_length()))
        return tuple(families)


def merge_comparisons(form: Form, integers: Container[str], least: int = 2) -> Form:
    """Say with the fewest comparisons whatever `least` items of a space, or more, say about a single variable."""
    nodes = walk(form)
    regions = regions_of([node for node in nodes if node.condition], integers)
    if not regions:
        return form
    rebuilt: dict[Form, Form] = {}
    about: dict[Form, tuple[str, int]] = {}  # for a subform about one variable, the regions on which it holds
    for node in nodes:
        result = node
        if isinstance(node.condition, Comparison):
            about[node] = subject(node), regions[subject(node)].mask(node.condition)
        elif node.kind is CROSS:
            (content,) = node.parts
            if content in about:
                variable, mask = about[content]
                about[node] = variable, mask ^ regions[variable].everything
            if rebuilt[content] is not content:
                result = opposite(rebuilt[content])
        elif node.kind is CALL:
            groups: dict[object, list[Form]] = {}
            for item in node.parts:
                groups.setdefault(about[item][0] if item in about else None, []).append(item)
            items = [rebuilt[item] for item in groups.pop(None, [])]
            for variable, group in ((about[group[0]][0], group) for group in groups.values()):
                mask = 0
                for item in group:
                    mask |= about[item][1]
                kept = [rebuilt[item] for item in group]
                if len(group) == len(node.parts):
                    about[node] = variable, mask
                if len(group) >= least and (merged := regions[variable].describe(mask)).literals < call(kept).literals:
                    kept = [merged]
                items += kept
            result = call(items)
        rebuilt[node] = result
    return rebuilt[form]
