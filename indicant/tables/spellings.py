"""Numbers, dates and truth values as people and spreadsheets spell them.

Each reader takes the distinct texts of a column at once, since one text often tells how the others are meant.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil", "?", "-", "–", "—", "."})

_TRUTHS = {
    word: float(value)
    for value, words in (
        (True, "true t yes y 1 1.0 1,0 on x × ✓ ✔ wahr ja vrai oui verdadero sí"),
        (False, "false f no n 0 0.0 0,0 off falsch nein faux non falso"),
    )
    for word in words.split()
}
_ORNAMENT = re.compile(r"[$€£¥₹]|(?<=\d)[\s'’_](?=\d{3}\b)")
_PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?").fullmatch
_NUMBER_WITH = {
    point: re.compile(
        rf"[-+]?(?:[0-9]*|[1-9][0-9]{{0,2}}(?:\{group}[0-9]{{3}})+)(?:\{point}[0-9]*)?(?:[eE][-+]?[0-9]{{1,4}})?"
    ).fullmatch
    for point, group in (".,", ",.")
}
_TIME = r"(?:[T ]\d\d?:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}").fullmatch
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}){_TIME}").fullmatch


class BadCell(Exception):
    """The position of a text that cannot be read, and why."""


def truths(texts: Sequence[str]) -> list[float]:
    """1, 0, or NaN for a missing value."""
    for index, text in enumerate(texts):
        if text.lower() not in _TRUTHS and text.lower() not in MISSING:
            raise BadCell(index, "is not a truth value such as true, yes or 1")
    return [_TRUTHS.get(text.lower(), float("nan")) for text in texts]


def _bare(text: str) -> str:
    text = _ORNAMENT.sub("", text).replace("−", "-").strip()
    return f"-{text[1:-1].strip()}" if text.startswith("(") and text.endswith(")") else text


def decimal_marks(texts: Sequence[str]) -> set[str]:
    """The marks that some number here can only have as its decimal mark."""
    marks = set()
    for text in map(_bare, texts):
        possible = [mark for mark, matches in _NUMBER_WITH.items() if matches(text)]
        if len(possible) == 1 and re.search(r"\d", text):
            marks.add(possible[0])
    return marks


def numbers(texts: Sequence[str], table_mark: str | None) -> list[str]:
    """Each number in Python's spelling, or "nan". Where the column does not show its decimal mark, `table_mark` may.

    A table's point settles 1.200, but never makes 1,200 a thousand.
    """
    if table_mark == "." and all(_PLAIN_NUMBER(text) for text in texts if text):
        return [text or "nan" for text in texts]
    marks = decimal_marks(texts)
    mark = min(marks) if len(marks) == 1 else table_mark
    plain = []
    for index, text in enumerate(texts):
        bare = _bare(text)
        readings = {
            point: bare.replace("," if point == "." else ".", "").replace(",", ".")
            for point, matches in _NUMBER_WITH.items()
            if matches(bare)
        }
        if text.lower() in MISSING:
            plain.append("nan")
        elif not readings or not all(map(_PLAIN_NUMBER, readings.values())):
            raise BadCell(index, "is not a number" + "; write a percentage as a plain number" * text.endswith("%"))
        elif len(set(readings.values())) == 1:
            plain.append(next(iter(readings.values())))
        elif mark and (len(marks) == 1 or mark == "," or "," not in bare):
            plain.append(readings[mark])
        else:
            raise BadCell(
                index,
                f"could be {readings['.']} or {readings[',']}; "
                "write numbers without thousands separators, or show a decimal in this column",
            )
    return plain


def days(texts: Sequence[str]) -> list[float]:
    """Each date's ordinal, or NaN. A time of day is dropped."""
    matches = [match for text in texts if (match := _YEAR_LAST(text))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    found = []
    for index, text in enumerate(texts):
        try:
            if text.lower() in MISSING:
                found.append(float("nan"))
            elif match := _YEAR_FIRST(text):
                found.append(date(*map(int, filter(None, match.groups()))).toordinal())
            elif match := _YEAR_LAST(text):
                first, second, year = int(match[1]), int(match[3]), int(match[4])
                if day_first == month_first and first != second and max(first, second) <= 12:
                    raise BadCell(index, "could have its day or its month first; write dates as YYYY-MM-DD")
                is_day_first = first > 12 or (day_first and second <= 12)
                found.append((date(year, second, first) if is_day_first else date(year, first, second)).toordinal())
            else:
                found.append(_with_month_name(text).toordinal())
        except ValueError:
            raise BadCell(index, "is not a date such as 2024-01-31") from None
    return found


def _with_month_name(text: str) -> date:
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-,./]", " ", text).split())
    for layout in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, layout).date()
    raise ValueError(text)
