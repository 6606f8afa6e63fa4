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
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from indicant.errors import InputError, Place
from indicant.runtime.terminal import visible
from indicant.storage.inputs import StrPath as StrPath
from indicant.storage.inputs import guard_output, note_encoding, note_input, record_of

STANDARD_STREAM = "-"
MAX_UNPACKED_BYTES = 2 << 30
_UNSENT_BYTES = 8 << 20
GZIP_START = b"\x1f\x8b"


class Encoding(NamedTuple):
    """How a text file was saved, so that it can be saved the same way again."""

    codec: str = "utf-8"
    newline: str = "\n"

    @property
    def is_legacy(self) -> bool:
        return not self.codec.startswith("utf")

    def encode(self, text: str) -> bytes:
        return b"".join(self.encode_all([text]))

    def encode_all(self, texts: Iterable[str]) -> Iterator[bytes]:
        try:
            yield from codecs.iterencode((text.replace("\n", self.newline) for text in texts), self.codec)
        except UnicodeEncodeError as error:
            cause = f"the input is in {self.codec}, which has no '{error.object[error.start]}'; save it as UTF-8 first"
            raise InputError(cause) from None


@dataclass(frozen=True)
class EncodedPath(os.PathLike[str]):
    """A path, with the encoding that the user has named for it."""

    path: StrPath
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            object.__setattr__(self, "encoding", known_codec(self.encoding))

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    def __str__(self) -> str:
        return os.fspath(self.path)


def known_codec(name: str) -> str:
    try:
        b"a".decode(name, "ignore")  # which also refuses codecs that are not for text
    except LookupError:
        raise InputError(f"unknown encoding '{name}'; try utf-8, utf-16, cp1252, cp1250 or shift_jis") from None
    return codecs.lookup(name).name


def display_name(path: StrPath) -> str:
    return "<stdin>" if os.fspath(path) == STANDARD_STREAM else os.fspath(path)


def read_bytes(path: StrPath) -> bytes:
    """The content of a file, or of standard input for `-`."""
    try:
        if os.fspath(path) == STANDARD_STREAM:
            return sys.stdin.buffer.read()
        note_input(path)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", Place(display_name(path))) from None


def unzipped(data: bytes, file: str) -> bytes:
    """The content of a gzip file; any other data as it is."""
    if not data.startswith(GZIP_START):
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


def codec_of(data: bytes) -> str:
    """Unicode in any of its forms, or else Windows-1252, in which Excel saves CSV."""
    codec = json.detect_encoding(data)
    if codec != "utf-8" or data.isascii():
        return codec
    from charset_normalizer import from_bytes

    # Every reading that is valid is wanted. The library's own ranking takes some UTF-8 for Windows-1252.
    readings = from_bytes(data, steps=1, threshold=1e9, cp_isolation=["utf_8", "cp1252"], preemptive_behaviour=False)
    return "cp1252" if [reading.encoding for reading in readings] == ["cp1252"] else codec


def decoded(data: bytes, decoder: codecs.IncrementalDecoder, start: Place, is_last: bool = True) -> str:
    """Some lines of a file, of which the first is at `start`."""
    try:
        text = decoder.decode(data, is_last)
    except UnicodeError as error:
        at = getattr(error, "start", 0)
        place = Place(start.file, start.line + data.count(b"\n", 0, at), at - data.rfind(b"\n", 0, at))
        codec = getattr(error, "encoding", "valid").replace("charmap", "valid").upper()
        raise InputError(f"this is not {codec} text; save the file as UTF-8, or give --encoding", place) from None
    if (offset := text.find("\0")) >= 0:
        raise InputError("this is not text: it holds a NUL character", start.at(text, offset))
    return text


def decode_exactly(data: bytes, file: str, codec: str | None = None) -> tuple[str, Encoding]:
    """Unicode text with its own line ends, and how it was saved."""
    codec = known_codec(codec) if codec else codec_of(data)
    if codec == "utf-8" and data.startswith(codecs.BOM_UTF8):
        codec = "utf-8-sig"
    note_encoding(file, codec)
    text = decoded(data, codecs.getincrementaldecoder(codec)(), Place(file, 1))
    return text, Encoding(codec, "\r\n" if "\r\n" in text else "\n")


def decode(data: bytes, file: str, codec: str | None = None) -> tuple[str, Encoding]:
    """Unicode text with `\\n` line ends, and how it was saved."""
    text, encoding = decode_exactly(data, file, codec)
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def read_text(path: StrPath) -> str:
    file = display_name(path)
    return decode(unzipped(read_bytes(path), file), file, getattr(path, "encoding", None))[0]


def write_whole(path: StrPath, data: bytes | Iterable[bytes], kind: str | None = None) -> None:
    """Replace the file at `path` with `data`, or leave it as it was. `-` is standard output.

    Args:
        kind: what the data is. An input is replaced only if it was read as this kind.
    """
    pieces = [data] if isinstance(data, bytes) else data
    if path == STANDARD_STREAM:
        _write_to_standard_output(pieces)
        return
    with replacing(path, kind) as file:
        unsent = 0
        for piece in pieces:
            unsent += file.write(piece)
            if unsent >= _UNSENT_BYTES and hasattr(os, "posix_fadvise") and file.seekable():
                # This starts the transfer to the disk, which the final flush would otherwise have to wait for.
                os.posix_fadvise(file.fileno(), file.tell() - unsent, unsent, os.POSIX_FADV_DONTNEED)
                unsent = 0


@contextmanager
def replacing(path: StrPath, kind: str | None = None) -> Iterator[IO[bytes]]:
    """A file to fill, which takes the place of `path` if the block ends well."""
    guard_output(path, kind)
    was_input = record_of(path).is_input
    is_special = os.path.exists(path) and not os.path.isfile(path)  # a device or pipe must not be replaced
    try:
        with open(path, "wb") if is_special else _draft_of(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", Place(os.fspath(path))) from None
    record = record_of(path)
    record.is_input, record.kinds = was_input, {kind} if kind else set()


def _write_to_standard_output(pieces: Iterable[bytes]) -> None:
    if sys.stdout.isatty():  # a pipe gets the file as it is
        pieces = (visible(piece.decode(errors="replace")).encode() for piece in pieces)
    sys.stdout.flush()
    sys.stdout.buffer.writelines(pieces)
    sys.stdout.buffer.flush()


@contextmanager
def _draft_of(target: Path) -> Iterator[IO[bytes]]:
    """Draft the new file beside the old one, with its owner and permissions, and rename it."""
    # Renaming needs no right to the old file, and the superuser has every right, so ask for both.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "this file is read-only")
    draft = target.parent / f".indicant-{os.urandom(6).hex()}.tmp"
    try:
        with draft.open("xb") as file:
            can_rename = not target.exists() or _copy_owner_and_mode(target, draft)
            yield file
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
