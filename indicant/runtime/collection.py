"""The pace of the garbage collector. Forms hold no cycles, and at its default pace it takes up to half of the time."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 200_000, 50, 50
_pace_is_set = threading.Lock()


@contextmanager
def rare_collection() -> Iterator[None]:
    """Of several such blocks at once, the first sets the pace, and afterwards puts the program's own back."""
    if not _pace_is_set.acquire(blocking=False):
        yield
        return
    usual = gc.get_threshold()
    try:
        gc.set_threshold(*_RARELY if usual[0] else usual)
        yield
    finally:
        gc.set_threshold(*usual)
        _pace_is_set.release()
