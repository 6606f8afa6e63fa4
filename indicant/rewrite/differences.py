"""A unified diff of a file and its new version, which `patch` and `git apply -p0` take."""

from __future__ import annotations

import difflib
import re


def unified_diff(old: str, new: str, file: str) -> str:
    """The empty text if there is no difference. Lines keep their own ends.

    >>> print(unified_diff("r = a & a\\n", "r = a\\n", "r.rules"), end="")
    --- r.rules
    +++ r.rules
    @@ -1 +1 @@
    -r = a & a
    +r = a
    """
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = difflib.unified_diff(before, after, file, file)
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)
