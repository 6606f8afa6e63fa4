"""Whole files in, whole files out."""

from __future__ import annotations

import codecs
import io
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from indicant.errors import InputError, Place

StrPath = str | os.PathLike[str]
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
        return sys.stdin.buffer.read() if path == STANDARD_STREAM else Path(path).read_bytes()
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


def write_whole(path: StrPath, data: bytes | Iterable[bytes]) -> None:
    """Replace the file at `path` with `data`, or leave it as it was. `-` is standard output."""
    pieces = [data] if isinstance(data, bytes) else data
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return
    target = Path(os.path.realpath(path))  # write through a link, not over it
    draft = target.parent / f".indicant-{os.urandom(6).hex()}.tmp"
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a device or pipe must not be replaced
            Path(path).write_bytes(b"".join(pieces))
            return
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror}", Place(os.fspath(path))) from None


def refuse_to_replace(inputs: Iterable[StrPath], outputs: Iterable[StrPath]) -> None:
    for source, output in product(inputs, outputs):
        if os.path.isfile(source) and os.path.isfile(output) and os.path.samefile(source, output):
            raise InputError("this output would replace an input; give it another name", Place(os.fspath(output)))


def make_folder(path: StrPath) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make this folder: {error.strerror}", Place(os.fspath(path))) from None
