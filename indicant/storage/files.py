"""Whole files in, whole files out."""

from __future__ import annotations

import codecs
import errno
import io
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from indicant.errors import InputError, Place
from indicant.runtime.terminal import visible
from indicant.storage.inputs import StrPath as StrPath
from indicant.storage.inputs import guard_output, note_input, record_of

STANDARD_STREAM = "-"
MAX_UNPACKED_BYTES = 2 << 30


class Encoding(NamedTuple):
    """How a text file was saved, so that it can be saved the same way again."""

    codec: str = "utf-8"
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        return b"".join(self.encode_all([text]))

    def encode_all(self, texts: Iterable[str]) -> Iterator[bytes]:
        return codecs.iterencode((text.replace("\n", self.newline) for text in texts), self.codec)


def display_name(path: StrPath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def read_bytes(path: StrPath) -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if path == STANDARD_STREAM:
            return sys.stdin.buffer.read()
        note_input(path)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", Place(display_name(path))) from None


def unzipped(data: bytes, file: str) -> bytes:
    """The content of a gzip file; any other data as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    import gzip
    import zlib

    try:
        with gzip.open(io.BytesIO(data)) as stream:
            # Measured first, a piece at a time, so that refusing takes no memory.
            fits = stream.seek(MAX_UNPACKED_BYTES + 1) <= MAX_UNPACKED_BYTES
    except (OSError, EOFError, zlib.error):
        raise InputError("this gzip file is truncated or damaged", Place(file)) from None
    if not fits:
        raise InputError("this gzip file unpacks to more than 2 GB; unpack it first, if it is meant to", Place(file))
    return gzip.decompress(data)


def decode(data: bytes, file: str) -> tuple[str, Encoding]:
    """Unicode text with `\\n` line ends, and how it was saved."""
    codec = json.detect_encoding(data)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError as error:
        place = Place(file, data.count(b"\n", 0, error.start) + 1, error.start - data.rfind(b"\n", 0, error.start))
        raise InputError("this is not UTF-8 text; save the file as UTF-8", place) from None
    if (offset := text.find("\0")) >= 0:
        raise InputError("this is not text: it holds a NUL character", Place(file).at(text, offset))
    return text.replace("\r\n", "\n").replace("\r", "\n"), Encoding(codec, "\r\n" if "\r\n" in text else "\n")


def read_text(path: StrPath) -> str:
    file = display_name(path)
    return decode(unzipped(read_bytes(path), file), file)[0]


def write_whole(path: StrPath, data: bytes | Iterable[bytes], kind: str | None = None) -> None:
    """Replace the file at `path` with `data`, or leave it as it was. `-` is standard output.

    Args:
        kind: what the data is. An input is replaced only if it was read as this kind.
    """
    pieces = [data] if isinstance(data, bytes) else data
    if path == STANDARD_STREAM:
        _write_to_standard_output(pieces)
        return
    guard_output(path, kind)
    was_input = record_of(path).is_input
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must not be replaced
            Path(path).write_bytes(b"".join(pieces))
        else:
            _replace(Path(os.path.realpath(path)), pieces)  # write through a link, not over it
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", Place(os.fspath(path))) from None
    record = record_of(path)
    record.is_input, record.kinds = was_input, {kind} if kind else set()


def _write_to_standard_output(pieces: Iterable[bytes]) -> None:
    if sys.stdout.isatty():  # a pipe gets the file as it is
        pieces = (visible(piece.decode(errors="replace")).encode() for piece in pieces)
    sys.stdout.flush()
    sys.stdout.buffer.writelines(pieces)
    sys.stdout.buffer.flush()


def _replace(target: Path, pieces: Iterable[bytes]) -> None:
    """Draft the new file beside the old one, with its owner and permissions, and rename it."""
    # Renaming needs no right to the old file, and the superuser has every right, so ask for both.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "this file is read-only")
    draft = target.parent / f".indicant-{os.urandom(6).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            can_rename = not target.exists() or _copy_owner_and_mode(target, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if can_rename:
            draft.replace(target)
        else:
            _write_in_place(target, draft.read_bytes())
    finally:
        draft.unlink(missing_ok=True)


def _copy_owner_and_mode(target: Path, draft: Path) -> bool:
    """False if the draft cannot be given to the target's owner."""
    old, new = target.stat(), draft.stat()
    shutil.copymode(target, draft)
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            return False
    return True


def _write_in_place(target: Path, data: bytes) -> None:
    """The one way to keep another user's file theirs. A failure puts the old content back."""
    with target.open("r+b") as file:
        old = file.read()

        def fill(content: bytes) -> None:
            file.seek(0)
            file.write(content)
            file.truncate()

        try:
            fill(data)
        except BaseException:
            fill(old)
            raise


def make_folder(path: StrPath) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", Place(os.fspath(path))) from None
