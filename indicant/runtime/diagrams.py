"""Starting OxiDD, the library of binary decision diagrams."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDManager

# OxiDD would reserve 1 GB of stack for each manager's thread, and abort under a limit on address space.
# Its recursion is as deep as there are variables, of which no caller has more than 20,000.
_STACK_BYTES = 32 << 20


def new_manager(nodes: int, cache_entries: int) -> BCDDManager:
    """A manager with one thread. Past so many `nodes`, its operations raise MemoryError."""
    from oxidd.bcdd import BCDDManager

    os.environ.setdefault("OXIDD_STACK_SIZE", str(_STACK_BYTES))
    return BCDDManager(nodes, cache_entries, 1)
