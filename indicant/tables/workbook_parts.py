"""The parts of an xlsx archive, and how they spell text (ECMA-376)."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from zipfile import ZipFile

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384

_DOCTYPE = re.compile(b"\0?".join(bytes([letter]) for letter in b"<!DOCTYPE"))  # in UTF-8 or UTF-16
_PROLOG_BYTES = 1 << 16
_ESCAPES = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
# XML has no place for these, but for a carriage return, which it reads as a line feed.
_UNSPEAKABLE = r"\x00-\x08\x0b-\x1f\ufffe\uffff"
_NEEDS_ESCAPE = re.compile(rf"[{_UNSPEAKABLE}]|_(?=x[0-9A-Fa-f]{{4}}[_{_UNSPEAKABLE}])")


def escaped(text: str) -> str:
    """A text as a cell stores it.

    >>> escaped("a\\r\\n_x0041_")
    'a_x000D_\\n_x005F_x0041_'
    """
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescaped(text: str) -> str:
    """The inverse of `escaped`. Each escape is a UTF-16 code unit, so two may make one character."""
    if "_x" not in text:
        return text
    return _ESCAPES.sub(lambda run: bytes.fromhex(re.sub("[_x]", "", run[0])).decode("utf-16-be", "replace"), text)


def local_name(tag: str) -> str:
    """Without its namespace, which differs between Excel's Strict type and the usual one."""
    return tag.rpartition("}")[2]


class SheetPart(NamedTuple):
    title: str
    path: str
    is_visible: bool


class Parts:
    """Finds the parts of a workbook through their relationships. Nothing outside the archive is ever opened."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        path = next((path for kind, path in self._links("").values() if kind == "officeDocument"), "")
        if not path.endswith(".xml"):
            raise ValueError("it has no workbook part")
        self.book = self.root(path)
        self._related = self._links(path)

    def elements(self, path: str) -> Iterator[Element]:
        """Each element of a part as soon as it is complete, and so the root last."""
        with self.archive.open(path) as part:
            if _DOCTYPE.search(part.read(_PROLOG_BYTES)):  # which the format forbids, and which entities need
                raise ValueError(f"{path} declares a document type")
            part.seek(0)
            for _, element in ElementTree.iterparse(part):
                yield element

    def root(self, path: str) -> Element:
        return list(self.elements(path))[-1]

    def path_of(self, kind: str) -> str | None:
        """Of a part that a workbook has at most once, such as its `styles`."""
        paths = (path for found, path in self._related.values() if found == kind)
        return next((path for path in paths if path in self.archive.namelist()), None)

    def worksheets(self) -> list[SheetPart]:
        found = []
        for sheet in self.book.iterfind("{*}sheets/{*}sheet"):
            key = next((value for name, value in sheet.items() if local_name(name) == "id"), "")
            kind, path = self._related.get(key, ("", ""))
            if kind == "worksheet" and path in self.archive.namelist():
                found.append(
                    SheetPart(unescaped(sheet.attrib["name"]), path, sheet.get("state", "visible") == "visible")
                )
        return found

    def is_set(self, element: str, attribute: str) -> bool:
        """Whether one of the workbook's own settings is on."""
        return any(is_true(found.get(attribute)) for found in self.book.iterfind("{*}" + element))

    def _links(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and the path of each part that one refers to, by the reference's id."""
        folder, name = posixpath.split(path)
        return {
            link.attrib["Id"]: (
                posixpath.basename(link.attrib["Type"]),
                posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self.root(posixpath.join(folder, "_rels", f"{name}.rels"))
        }


def is_true(attribute: str | None) -> bool:
    return attribute in ("1", "true")


def column_of(address: str) -> int:
    """Counted from 0.

    >>> column_of("AB7")
    27
    """
    return _column_lettered(address.rstrip("0123456789"))


@cache
def _column_lettered(letters: str) -> int:
    from openpyxl.utils import column_index_from_string

    return int(column_index_from_string(letters.replace("$", ""))) - 1
