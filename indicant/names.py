"""Names, their numbers, and finding them as people type them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from indicant.errors import NOWHERE, InputError, Place

_IRI_END = re.compile(r"[a-zA-Z][\w+.-]*:\S*[/#:]([^/#:\s]+)/?").fullmatch
_SUGGESTIONS = 3
_MAX_QUOTED = 100
NUMBER = r"(?:\d+\.?\d*|\.\d+)%?"
"""The pattern of what `typed_number` reads."""


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def quoted(code: str) -> str:
    """Some of a rule's text, on one line and no longer than a message can take."""
    words = " ".join(code.split())
    return f"`{words}`" if len(words) <= _MAX_QUOTED else f"`{words[: _MAX_QUOTED - 1]}…`"


def typed_number(text: str) -> float:
    """A number as it is typed, perhaps as a percentage."""
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def loosely(name: str) -> str:
    """A name without its letter case, with spaces for underscores."""
    text = name if name.isascii() else unicodedata.normalize("NFKC", name).replace("’", "'")
    return " ".join(text.casefold().replace("_", " ").split())


def fold_text(text: str) -> str:
    """Equal for texts that differ only in letter case, or in whether accents are stored apart from their letters."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def run_together(name: str) -> str:
    """Also without spaces, so that `located in` finds `locatedIn`."""
    return loosely(name).replace(" ", "").replace("-", "")


def local_name(name: str) -> str:
    """The last part of an IRI; any other name as it is."""
    return found[1] if ":" in name and (found := _IRI_END(name)) else name


def resembling(text: str, names: Iterable[str], least_score: int = 60) -> list[str]:
    """The few names that a text may be a misspelling of, the likeliest first. Equal texts score 100.

    >>> resembling("amont", ["since", "amount"])
    ['amount']
    """
    from rapidfuzz import fuzz, process

    found = process.extract(text, list(names), scorer=fuzz.ratio, limit=_SUGGESTIONS, score_cutoff=least_score)
    return [name for name, _, _ in found]


class Lexicon:
    def __init__(self, noun: str, fold: Callable[[str], str], names: Iterable[str] = ()) -> None:
        self.noun, self.fold = noun, fold
        self.names = list(dict.fromkeys(names))
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self._loose: dict[str, list[int]] = {}
        self._indexed = 0

    def __len__(self) -> int:
        return len(self.names)

    def copy(self) -> Lexicon:
        return Lexicon(self.noun, self.fold, self.names)

    def add(self, name: str) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return self.numbers[name]

    def _index(self) -> dict[str, list[int]]:
        for number in range(self._indexed, len(self.names)):
            name = self.names[number]
            for key in {self.fold(name), self.fold(local_name(name))}:
                self._loose.setdefault(key, []).append(number)
        self._indexed = len(self.names)
        return self._loose

    def alike(self, text: str) -> list[int]:
        """The names that are written loosely so, whole or in the last part of an IRI."""
        return self._index().get(self.fold(text), [])

    def find(self, text: str) -> list[int]:
        """The name that is written exactly so; failing that, all that are written loosely so."""
        if text in self.numbers:
            return [self.numbers[text]]
        found = self.alike(text)
        return [number for number in found if local_name(self.names[number]) == text] or found

    def one(self, text: str, place: Place = NOWHERE, fits: Callable[[int], bool] | None = None) -> int:
        """The name that a text means. Of several, the one that `fits`, if there is just one."""
        found = self.find(text)
        if len(found) > 1 and fits:
            found = list(filter(fits, found)) or found[:1]
        if not found:
            raise self.unknown(text, place)
        return self.only(text, found, place)

    def only(self, text: str, meant: list[int], place: Place) -> int:
        """The one name among those that a text may mean."""
        if len(meant) > 1:
            raise InputError(f"'{text}' may be {self._listed(meant)}; write it exactly", place)
        return meant[0]

    def unknown(self, text: str, place: Place = NOWHERE) -> InputError:
        index, key = self._index(), self.fold(text)
        parts = sorted((other for other in index if key in other and f" {key} " in f" {other} "), key=len)
        ranked = resembling(key, index, 85) + parts[:2] + resembling(key, index, 65)
        close = list(dict.fromkeys(number for other in ranked for number in index[other]))[:_SUGGESTIONS]
        hint = f"; did you mean {self._listed(close)}?" if close else ""
        if not close and 0 < len(self) <= 12:
            hint = f"; there {'is' if len(self) == 1 else 'are'} {', '.join(self.names)}"
        return InputError(f"there is no {self.noun} '{text}'{hint}", place)

    def _listed(self, numbers: list[int]) -> str:
        return " or ".join(f"'{self.names[number]}'" for number in numbers[:8])
