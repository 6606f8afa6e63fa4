"""RDF labels. The literal "France" is an entity of its own, but a question that names it means what bears it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from indicant.hdc.facts.bundles import Bundles
from indicant.names import local_name

_LABELLING = re.compile(r".*:(?:.*[/#])?(?:label|prefLabel|altLabel|name|title)")
"""As in RDFS, SKOS, schema.org, FOAF and Dublin Core: an IRI, or a prefixed name such as rdfs:label."""


def _roles_to_bearers(bundles: Bundles) -> list[int]:
    return [2 * number + 1 for number, name in enumerate(bundles.relations.names) if _LABELLING.fullmatch(name)]


def is_only_a_label(bundles: Bundles, entity: int) -> bool:
    roles = {role for role in range(len(bundles.fillers)) if bundles.has(entity, role)}
    return bool(roles) and roles.issubset(_roles_to_bearers(bundles))


def bearers_of(bundles: Bundles, names: Sequence[int]) -> list[int]:
    """The entities that have one of these as a label, or as the last part of their IRI."""
    texts = bundles.entities.names
    alike = (entity for name in names for entity in bundles.entities.alike(texts[name]))
    bearers = {entity for entity in alike if local_name(texts[entity]) != texts[entity]}
    for role in _roles_to_bearers(bundles):
        bearers.update(*bundles.recall(role, names).values())
    return sorted(bearers)
