"""Files that may be larger than memory, read a block at a time and as often as needed."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, NamedTuple

from indicant.errors import InputError, Place
from indicant.storage.files import (
    GZIP_START,
    STANDARD_STREAM,
    Encoding,
    StrPath,
    codec_of,
    decoded,
    display_name,
    unzipped,
)
from indicant.storage.inputs import note_encoding, note_input

MAX_LINE_BYTES = 64 << 20
_START_BYTES = 4096
_ASCII_CODECS = ("utf-8", "utf-8-sig", "cp1252")


class Content:
    """The bytes of a file, unpacked if it is gzip. What can be read only once, such as a pipe, is copied first."""

    def __init__(self, path: StrPath) -> None:
        self.file, self._path = display_name(path), os.fspath(path)
        with self._clearly():
            if self._path == STANDARD_STREAM or (os.path.exists(path) and not os.path.isfile(path)):
                copy = tempfile.NamedTemporaryFile(prefix="indicant-")  # noqa: SIM115 - it lives as long as this
                weakref.finalize(self, copy.close)
                with nullcontext(sys.stdin.buffer) if self._path == STANDARD_STREAM else open(path, "rb") as once:
                    shutil.copyfileobj(once, copy)
                copy.flush()
                self._path = copy.name
            note_input(path)
            with open(self._path, "rb") as raw:
                self.is_packed = raw.read(len(GZIP_START)) == GZIP_START
            self.size = os.path.getsize(self._path)

    @contextmanager
    def _clearly(self) -> Iterator[None]:
        import zlib

        try:
            yield
        except (EOFError, zlib.error, OSError) as error:
            reason = getattr(error, "strerror", None)
            cause = f"cannot read: {reason}" if reason else "this gzip file is truncated or damaged"
            raise InputError(cause, Place(self.file)) from None

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, Any]]:
        """The content, and the file below it, whose position tells how much has been read."""
        with self._clearly(), ExitStack() as stack:
            raw = stack.enter_context(open(self._path, "rb"))
            if not self.is_packed:
                yield raw, raw
                return
            import gzip

            yield stack.enter_context(gzip.open(raw)), raw

    def start(self) -> bytes:
        with self.opened() as (content, _):
            return bytes(content.read(_START_BYTES))

    def whole(self) -> bytes:
        with self._clearly(), open(self._path, "rb") as raw:
            return unzipped(raw.read(), self.file)

    def plain_path(self) -> str | None:
        """For a library that reads the file itself."""
        return None if self.is_packed else os.path.abspath(self._path)


class Block(NamedTuple):
    data: bytes
    is_last: bool
    share_read: float


def _line_end(data: bytes) -> str:
    """That of the first line, leaving aside line breaks inside quoted cells. Empty if there is none."""
    for text in (re.sub(rb'"[^"]*"', b"", data[:_START_BYTES]), data):
        if first := re.search(rb"\r\n|\n|\r(?!\Z)", text):
            return first[0].decode()
    return "\r" if data.endswith(b"\r") else ""


class TextStream:
    """Text as blocks of whole lines in UTF-8, whatever its own encoding. Line ends stay as they are."""

    def __init__(self, content: Content, codec: str | None) -> None:
        self.content, self.file = content, content.file
        self.size = content.size * (4 if content.is_packed else 1)
        """Roughly, in bytes."""
        self._codec, self._newline = codec, ""

    @property
    def encoding(self) -> Encoding:
        """As far as the text has been read: ASCII settles nothing."""
        return Encoding(self._codec or "utf-8", self._newline or "\n")

    def blocks(self, start: int, size: int | None) -> Iterator[Block]:
        """From an offset into the text, about `size` bytes at a time; with None, all at once."""
        rest = b""
        for data, is_last, share_read in self._decoded(size):
            if not self._newline:
                self._newline = _line_end(data)
            data = rest + (data.replace(b"\r", b"\n") if self._newline == "\r" else data)
            end = len(data) if is_last else data.rfind(b"\n") + 1
            data, rest = data[:end], data[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(f"a line may have {MAX_LINE_BYTES >> 20} MB", Place(self.file))
            if len(data) > start or is_last:
                yield Block(data[start:], is_last, share_read)
            start = max(0, start - len(data))

    def _decoded(self, size: int | None) -> Iterator[Block]:
        decoder, line = None, 1
        for data, is_last, share_read in self._raw(size):
            is_plain = data.isascii() and b"\0" not in data
            if not is_plain or (self._codec or "utf-8") not in _ASCII_CODECS:
                if self._codec is None or (self._codec == "utf-8" and data.startswith(codecs.BOM_UTF8)):
                    self._codec = codec_of(data)
                note_encoding(self.file, self._codec)
                decoder = decoder or codecs.getincrementaldecoder(self._codec)()
                data = decoded(data, decoder, Place(self.file, line), is_last).encode()
            yield Block(data, is_last, share_read)
            line += data.count(b"\n") if not is_last else 0

    def _raw(self, size: int | None) -> Iterator[Block]:
        if size is None:
            yield Block(self.content.whole(), True, 1.0)
            return
        with self.content.opened() as (content, below):
            is_last = False
            while not is_last:
                data = content.read(size)
                if tail := content.readline(MAX_LINE_BYTES):  # so that no letter is cut in two
                    data += tail
                is_last = not content.peek(1)
                yield Block(data, is_last, below.tell() / max(1, self.content.size))
