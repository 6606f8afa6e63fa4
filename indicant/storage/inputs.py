"""The guard against an output that would replace an input.

Every file that is read is noted here, and every write asks here first. An input may be replaced only by its own new
version: by the kind of thing that it was read as, such as a fact memory, or rules in the same format.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field

from indicant.errors import InputError, Place

StrPath = str | os.PathLike[str]
_REFUSAL = "this output would replace an input; give it another name"


@dataclass
class Record:
    is_input: bool = False
    kinds: set[str] = field(default_factory=set)
    """What the file is known to hold, because it was read or written as that."""


# The key holds under any spelling of the path, and lapses once another program changes the file.
_records: dict[tuple[int, ...], Record] = {}
_encodings: dict[str, str] = {}


def record_of(path: StrPath) -> Record:
    """What is known about a file. Of anything but a regular file, nothing is kept."""
    try:
        status = os.stat(path)
    except OSError:
        return Record()
    if not stat.S_ISREG(status.st_mode):
        return Record()
    return _records.setdefault((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns), Record())


def note_input(path: StrPath, kind: str | None = None) -> None:
    """Protect a file. With a `kind`, a new version of that kind may still replace it."""
    record = record_of(path)
    record.is_input = True
    if kind is not None:
        record.kinds.add(kind)


def guard_output(path: StrPath, kind: str | None = None) -> None:
    """Refuse an output of some `kind` if it would replace an input that is of another."""
    record = record_of(path)
    if record.is_input and kind not in record.kinds:
        raise InputError(_REFUSAL, Place(os.fspath(path)))


def refuse_to_replace(inputs: Iterable[StrPath], outputs: Iterable[StrPath]) -> None:
    """Refuse before long work, where no output is a new version of any of these inputs."""
    protected = [record_of(path) for path in inputs]
    for output in outputs:
        record = record_of(output)
        if any(record is other for other in protected):
            raise InputError(_REFUSAL, Place(os.fspath(output)))


def note_encoding(file: str, codec: str) -> None:
    if not codec.startswith("utf-8") and file:
        _encodings[file] = codec


def encoding_notes() -> list[str]:
    """A line for a summary, on each file since the last call that was not in UTF-8."""
    names = {"cp1252": "Windows-1252"}
    notes = [f"{file} was read as {names.get(codec, codec.upper())}" for file, codec in _encodings.items()]
    _encodings.clear()
    return notes


def forget_inputs() -> None:
    """Start afresh, as each run of the command line does."""
    _records.clear()
    _encodings.clear()
