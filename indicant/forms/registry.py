"""The ReEntry registry, and the dependencies between named forms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from indicant.errors import InputError
from indicant.forms.form import REENTRY, Form, reentry, substitute
from indicant.forms.names import quote_key

Definitions = Mapping[Form, Form]
"""From the atom or reference that names a form, to that form."""


def dependencies(definitions: Definitions) -> dict[Form, list[Form]]:
    """For each name, the defined names that its form mentions."""
    return {head: [leaf for leaf in body.leaves if leaf in definitions] for head, body in definitions.items()}


def cycles(definitions: Definitions) -> list[list[Form]]:
    """The groups of names that depend on one another, each in the order of definition."""
    graph = dependencies(definitions)
    loops = [[head] for head, used in graph.items() if head in used]
    try:
        TopologicalSorter({head: [u for u in used if u is not head] for head, used in graph.items()}).prepare()
    except CycleError:
        import networkx as nx  # slow to import, so only where there is something to find

        position = {head: i for i, head in enumerate(graph)}
        groups = nx.strongly_connected_components(nx.DiGraph(graph))
        loops = [sorted(g, key=position.__getitem__) for g in groups if len(g) > 1 or g <= set(graph[next(iter(g))])]
        loops.sort(key=lambda group: position[group[0]])
    return loops


def on_cycles(definitions: Definitions) -> set[Form]:
    return {head for group in cycles(definitions) for head in group}


def dependency_order(definitions: Definitions) -> list[Form]:
    """The names, each after those that it mentions. There must be no cycle."""
    return list(TopologicalSorter(dependencies(definitions)).static_order())


def expansion(definitions: Definitions) -> dict[Form, Form]:
    """Replacements with which `substitute` inlines these definitions, to any depth. There must be no cycle."""
    replacements: dict[Form, Form] = {}
    for head in dependency_order(definitions):
        replacements[head] = substitute(definitions[head], replacements)
    return replacements


class Registry(Mapping[str, Form]):
    """The entries that `@k` refers to. An entry on a cycle is state; any other is an abbreviation.

    >>> from indicant import parse
    >>> registry = Registry({"f": parse("((@f @k) b)"), "k": parse("(a)")})
    >>> sorted(registry.state), registry.expand(parse("@k @f"))
    (['f'], parse('(a) @f'))
    """

    def __init__(self, entries: Mapping[str, Form] | None = None) -> None:
        self._entries = {str(key): form for key, form in (entries or {}).items()}

    def __getitem__(self, key: str) -> Form:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @cached_property
    def state(self) -> frozenset[str]:
        """The keys of the entries that lie on a cycle."""
        return frozenset(head.name for head in on_cycles({reentry(key): form for key, form in self.items()}))

    @cached_property
    def abbreviations(self) -> dict[Form, Form]:
        return {reentry(key): form for key, form in self.items() if key not in self.state}

    @cached_property
    def _expansion(self) -> dict[Form, Form]:
        return expansion(self.abbreviations)

    def expand(self, form: Form) -> Form:
        """The form with every abbreviation inlined. References to state stay."""
        for leaf in form.leaves:
            if leaf.kind is REENTRY and leaf.name not in self:
                raise InputError(f"{quote_key(leaf.name)} is not defined")
        return substitute(form, self._expansion) if self._entries else form
