"""Numbers, dates and truth values as people and spreadsheets spell them.

Each reader takes the distinct texts of a column at once, since one text often tells how the others are meant.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import NamedTuple

# What a spreadsheet shows in place of a value, in English, German, French, Spanish, Italian, Dutch and Portuguese.
ERRORS = frozenset(
    """#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR! #NV #BEZUG! #WERT! #ZAHL! #VALEUR! #NOM?
    #NOMBRE! #NUL! #N/D #¡REF! #¡VALOR! #¡DIV/0! #¿NOMBRE? #¡NUM! #¡NULO! #RIF! #VALORE! #NOME? #N/B #VERW! #WAARDE!
    #DEEL/0! #NAAM? #GETAL! #VALOR! #NÚM!""".split()  # noqa: SIM905
)
MISSING = frozenset({"", "na", "n/a", "<na>", "nan", "nat", "null", "none", "nil", "?", "-", "–", "—", "."})
MISSING |= {error.lower() for error in ERRORS}

# A pattern, and one that must not match too, for the cells that may tell how a column is meant. Polars runs them too.
TELLS_DECIMAL_MARK = r"[.,]\d", r"[A-DF-Za-df-z:/]|^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"
TELLS_DATE_ORDER = r"^\s*\d\d?[-/.] ?\d\d?[-/.] ?\d{4}", r"^\s*(?:0?\d|1[0-2])[-/] ?(?:0?\d|1[0-2])[-/]"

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
_TIME = r"(?:,?[T ]\d\d?:\d\d.*)?"
_AMBIGUOUS = re.compile(r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}").fullmatch
_CLOCK = re.compile(
    r"(?:^|,?[T ])(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?$", re.I
).search
EPOCH = date(1970, 1, 1).toordinal()
SECONDS_A_DAY = 86_400
_YEAR_FIRST = re.compile(rf"(\d{{4}})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d)){_TIME}").fullmatch
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}){_TIME}").fullmatch


class BadCell(Exception):
    """The position of a text that cannot be read, and why."""


class DecimalMark(NamedTuple):
    mark: str | None
    """None if there is no telling."""
    is_shown: bool = False
    """Whether the column itself shows it, or the user has named it. Only then is `1,200` a thousand."""


class DateOrder(NamedTuple):
    """What some dates show. Neither, or both, leaves `01/02/2024` open."""

    day_first: bool
    month_first: bool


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


def numbers(texts: Sequence[str], decimal_mark: Callable[[], DecimalMark]) -> list[str]:
    """Each number in Python's spelling, or "nan". `decimal_mark` is asked only for one such as `1.200`."""
    plain = []
    for index, text in enumerate(texts):
        if _PLAIN_NUMBER(text) and not _AMBIGUOUS(text):
            plain.append(text)
            continue
        if text.lower() in MISSING:
            plain.append("nan")
            continue
        bare = _bare(text)
        readings = {
            point: bare.replace("," if point == "." else ".", "").replace(",", ".")
            for point, matches in _NUMBER_WITH.items()
            if matches(bare)
        }
        if not readings or not all(map(_PLAIN_NUMBER, readings.values())):
            advice = "; write a percentage as a plain number" if text.endswith("%") else ""
            raise BadCell(index, f"is not a number{advice}")
        if len(set(readings.values())) == 1:
            plain.append(next(iter(readings.values())))
            continue
        mark, is_shown = decimal_mark()
        if mark is None or (mark == "." and "," in bare and not is_shown):
            raise BadCell(index, f"could be {readings['.']} or {readings[',']}; give the decimal mark with --decimal")
        plain.append(readings[mark])
    return plain


def date_order(texts: Sequence[str]) -> DateOrder:
    matches = [match for text in texts if (match := _YEAR_LAST(text.strip()))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    return DateOrder(day_first, month_first=any(int(match[3]) > 12 for match in matches))


def days(texts: Sequence[str], order: Callable[[], DateOrder]) -> list[float]:
    """Each date's ordinal, or NaN. `order` is asked only for one such as `01/02/2024`."""
    return [float("nan") if text.lower() in MISSING else _day(text, index, order) for index, text in enumerate(texts)]


def _day(text: str, index: int, order: Callable[[], DateOrder]) -> int:
    try:
        if match := _YEAR_FIRST(text):
            return date(*map(int, filter(None, match.groups()))).toordinal()
        if not (match := _YEAR_LAST(text)):
            return _with_month_name(re.sub(f"{_TIME}$", "", text)).toordinal()
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        is_day_first = first > 12
        if first != second and max(first, second) <= 12:
            is_day_first, is_month_first = order()
            if is_day_first == is_month_first:
                raise BadCell(index, "could have its day or its month first; write dates as YYYY-MM-DD")
        return (date(year, second, first) if is_day_first else date(year, first, second)).toordinal()
    except ValueError:
        raise BadCell(index, "is not a date such as 2024-01-31") from None


def is_time(text: str) -> bool:
    """Whether a text is a time of day, with no date."""
    return (clock := _CLOCK(text)) is not None and clock.start(1) == 0


def moments(texts: Sequence[str], order: Callable[[], DateOrder]) -> list[float]:
    """Seconds since 1970, or since midnight for a time alone; or NaN. A time without a zone counts as UTC."""
    found = []
    for index, text in enumerate(texts):
        if text.lower() in MISSING:
            found.append(float("nan"))
            continue
        clock = _CLOCK(text)
        day = EPOCH if is_time(text) else _day(text, index, order)
        try:
            if clock is None and ":" in text:
                raise ValueError(text)
            found.append((day - EPOCH) * SECONDS_A_DAY + (_seconds(*clock.groups()) if clock else 0))
        except ValueError:
            raise BadCell(index, "does not have a time such as 17:30") from None
    return found


def _seconds(hour: str, rest: str, half: str | None, zone: str | None) -> float:
    hours = int(hour) % 12 + (12 if half.lower() == "pm" else 0) if half else int(hour)
    clock = time.fromisoformat(f"{hours:02}{rest}{(zone or 'Z').upper().replace('UTC', 'Z')}")
    return datetime.combine(date(1970, 1, 1), clock, clock.tzinfo or UTC).timestamp()


def _with_month_name(text: str) -> date:
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|[-,./]", " ", text).split())
    for layout in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(words, layout).date()
    raise ValueError(text)
