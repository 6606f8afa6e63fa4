"""Examples of rewriting, and where the two sides of one differ."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from indicant.dialects import parsing
from indicant.dialects.remarks import blank_comments
from indicant.errors import InputError, Place, raise_all
from indicant.forms import Form
from indicant.storage.files import StrPath, display_name, read_text

MAX_COMPLEXITY = 300
_LEVELS = 4


class Pair(NamedTuple):
    before: Form
    after: Form

    def sites(self) -> list[Pair]:
        """The innermost spaces that hold all of the difference, each with what it becomes. A law applied in one."""
        found = [self]
        while True:
            old, new = (Counter(form.items) for form in found[-1])
            gone, come = list((old - new).elements()), list((new - old).elements())
            if len(gone) != 1 or len(come) != 1 or gone[0].content is None or come[0].content is None:
                return found[-_LEVELS:]
            found.append(Pair(gone[0].content, come[0].content))


def parse_pairs(text: str, file: str = "") -> list[Pair]:
    """Lines of `before => after`, in the lof notation."""
    pairs, faults = [], []
    for number, line in enumerate(text.split("\n"), 1):
        code, place = blank_comments(line), Place(file, number, 1, line)
        before, arrow, after = code.partition("=>")
        try:
            if code.strip() and not arrow:
                raise InputError("expected a pair, as in '((a)) b => a b'", place)
            if arrow:
                sides = (before, place), (after, place.at(code, len(before) + 2))
                pairs.append(Pair(*(parsing.read(side, "lof", start).form for side, start in sides)))
                if max(form.complexity for form in pairs[-1]) > MAX_COMPLEXITY:
                    raise InputError(f"a side of a pair may have {MAX_COMPLEXITY} names and crosses", place)
        except InputError as fault:
            faults.append(fault)
    raise_all(faults[:20])
    if not pairs:
        raise InputError("there are no pairs here; write one a line, as in '((a)) b => a b'", Place(file))
    return pairs


def read_pairs(path: StrPath) -> list[Pair]:
    return parse_pairs(read_text(path), display_name(path))
