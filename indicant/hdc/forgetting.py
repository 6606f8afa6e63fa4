"""What goes with a removed fact: the names, relations and wordings that no other fact needs."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from indicant.hdc.facts.bundles import Bundles
from indicant.hdc.questions.induction import Route
from indicant.hdc.questions.phrasing import Phrasing
from indicant.hdc.questions.wordings import mentions


def forget_unused(bundles: Bundles, phrasing: Phrasing, unlinked: Sequence[int] = ()) -> Phrasing:
    """Drop the entities and relations that are in no fact, and return the phrasing that is left.

    An entity may be known by its likeness to others alone. It stays, unless it is `unlinked`: it has just lost a fact.
    """
    forgotten = _forget_entities(bundles, unlinked)
    relations, kept = bundles.relations.names, _relations_in_use(bundles)
    routes: Mapping[str, Sequence[Route]] = phrasing.routes
    if len(kept) < len(relations):
        forgotten += set(relations).difference(relations[relation] for relation in kept)
        routes = _renumbered(routes, bundles.keep_relations(kept))
    if not forgotten:
        return phrasing
    return Phrasing({w: found for w, found in routes.items() if not _gives_away(bundles, w, forgotten)})


def dismiss_unrecalled(bundles: Bundles) -> None:
    """Read every fact, and take each entity off the lists of the roles that it no longer fills."""
    unneeded, recalled = [], 0
    for relation in range(len(bundles.relations)):
        forwards, backwards = 2 * relation, 2 * relation + 1
        found = bundles.recall(forwards, bundles.fillers[backwards].slots)
        recalled += sum(map(len, found.values()))
        unneeded += [(backwards, subject) for subject, things in found.items() if not things]
        unneeded += [(forwards, thing) for thing in set(bundles.fillers[forwards].slots).difference(*found.values())]
    if 2 * recalled == bundles.loads.sum():  # otherwise it is corrupted, and a faint fact may need them
        for role, filler in unneeded:
            bundles.dismiss(role, filler)
    bundles.may_list_removed_facts = False


def _forget_entities(bundles: Bundles, unlinked: Sequence[int]) -> list[str]:
    has_facts = np.zeros(len(bundles.entities), bool)
    has_facts[bundles.owners[bundles.loads > 0]] = True
    kept = has_facts.copy()
    if bundles.likeness:
        kept[np.setdiff1d(bundles.likeness.entities, np.array(unlinked, int))] = True
    unused = np.flatnonzero(~kept).tolist()
    if not unused:
        return []
    for role, fillers in enumerate(bundles.fillers):
        for entity in fillers.entities[~kept[fillers.entities]].tolist():
            bundles.dismiss(role, entity)
    names = [bundles.entities.names[entity] for entity in unused]
    bundles.keep_entities(kept)
    return names


def _relations_in_use(bundles: Bundles) -> list[int]:
    sizes = [len(fillers.entities) for fillers in bundles.fillers]
    likeness = bundles.likeness.relation if bundles.likeness else None
    return [n for n in range(len(bundles.relations)) if (sizes[2 * n] and sizes[2 * n + 1]) or n == likeness]


def _renumbered(routes: Mapping[str, Sequence[Route]], roles: Mapping[int, int]) -> dict[str, list[Route]]:
    """Without the routes through a role that has no new number, or the wordings that are left with none."""
    renumbered: dict[str, list[Route]] = {}
    for wording, found in routes.items():
        for route in found:
            if all(role in roles for role in route.roles):
                moved = route._replace(roles=tuple(roles[role] for role in route.roles))
                renumbered.setdefault(wording, []).append(moved)
    return renumbered


def _gives_away(bundles: Bundles, wording: str, forgotten: Collection[str]) -> bool:
    """Whether a wording mentions one of these names. It is no secret if another name that stays is written alike."""
    mentioned = (name for name in forgotten if mentions(wording, name))
    return any(not bundles.entities.find(name) and not bundles.relations.find(name) for name in mentioned)
