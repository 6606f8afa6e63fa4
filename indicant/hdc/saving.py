"""A fact memory's layout in the save format."""

from __future__ import annotations

from typing import Any

import numpy as np

from indicant.hdc.facts.bundles import Bundles, Fillers
from indicant.hdc.facts.likeness import Likeness
from indicant.hdc.forgetting import forget_unused
from indicant.hdc.questions.induction import Route
from indicant.hdc.questions.phrasing import Phrasing
from indicant.hdc.space import Space
from indicant.storage import archive

KIND, VERSION = "fact memory", 2
_SAVED_TRACE_BYTES = 8 << 20  # past this, they would outweigh the facts in a file that is large already


def to_bytes(bundles: Bundles, phrasing: Phrasing) -> bytes:
    space, used = bundles.space, np.flatnonzero(bundles.loads)
    content: dict[str, Any] = {
        "space": [space.dim, space.modulus, space.seed],
        "entities": bundles.entities.names,
        "relations": bundles.relations.names,
        "offsets": bundles.offsets,
        "wordings": phrasing.routes,
        "aliases": bundles.aliases,
    }
    arrays: dict[str, Any] = {
        "bundles": bundles.rows[used].view(np.uint8),
        "owners": bundles.owners[used].astype(np.int32),
        "loads": bundles.loads[used],
        "fillers": np.concatenate([[], *(fillers.entities for fillers in bundles.fillers)]).astype(np.int32),
        "filler_counts": np.array([len(fillers.entities) for fillers in bundles.fillers], np.int32),
    }
    if bundles.trace_bytes <= _SAVED_TRACE_BYTES:
        arrays["traces"] = bundles.all_traces().view(np.uint8)
    if likeness := bundles.likeness:
        content["likeness"] = likeness.relation
        arrays |= {"alike": likeness.entities, "directions": likeness.directions}
    return archive.Archive(KIND, VERSION, content, arrays).to_bytes()


def from_bytes(data: bytes, file: str) -> tuple[Bundles, Phrasing]:
    with archive.opened(data, file, KIND, VERSION) as (_, version, content, arrays):
        bundles = Bundles(Space(*content["space"]), content["entities"], content["relations"])
        rows, fillers = np.array(arrays["bundles"]).view(bundles.rows.dtype), arrays["fillers"].astype(np.int64)
        # The kernels check no bounds, so the sizes are checked here.
        is_known = (fillers >= 0) & (fillers < len(bundles.entities))
        if rows.shape != (len(arrays["owners"]), bundles.rows.shape[1]) or not is_known.all():
            raise ValueError
        bundles.fillers = list(map(Fillers, np.split(fillers, np.cumsum(arrays["filler_counts"]))[:-1]))
        bundles.offsets = list(range(len(bundles.relations)) if version == 1 else map(int, content["offsets"]))
        if not len(bundles.fillers) == 2 * len(bundles.relations) == 2 * len(bundles.offsets):
            raise ValueError
        bundles.hold(rows, arrays["owners"].astype(np.int64), np.array(arrays["loads"]))
        if "traces" in arrays:
            bundles.hold_traces(arrays["traces"].view(rows.dtype).reshape(len(fillers), rows.shape[1]))
        bundles.aliases = content.get("aliases", {})
        if "likeness" in content:
            bundles.likeness = Likeness(content["likeness"], arrays["alike"], arrays["directions"])
        wordings = content["wordings"].items()
        phrasing = Phrasing({w: [Route(tuple(roles), hop) for roles, hop in rs] for w, rs in wordings})
        if version == 1:  # it kept the names of removed facts
            bundles.may_list_removed_facts = True
            phrasing = forget_unused(bundles, phrasing)
        return bundles, phrasing
