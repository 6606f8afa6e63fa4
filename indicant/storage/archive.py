"""The one save format: a safetensors file with a JSON manifest and a checksum. It holds no code."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from indicant.errors import InputError, Place

_MANIFEST, _CHECKSUM = "indicant.manifest", "indicant.sha256"


class Archive(NamedTuple):
    kind: str
    version: int
    """Of this kind's layout."""
    content: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def to_bytes(self) -> bytes:
        manifest = json.dumps({"kind": self.kind, "version": self.version, "content": self.content})
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        arrays[_MANIFEST] = np.frombuffer(manifest.encode(), np.uint8)
        return safetensors.numpy.save({**arrays, _CHECKSUM: np.frombuffer(_digest(arrays), np.uint8)})


def is_archive(data: bytes) -> bool:
    """Whether data starts as safetensors does: a header's length in eight bytes, then its JSON."""
    return data[4:9] == b"\0\0\0\0{"


def _digest(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.str, array.shape]).encode())
        digest.update(array.data)
    return digest.digest()


@contextmanager
def opened(data: bytes, file: str, kind: str, newest: int) -> Iterator[Archive]:
    """An archive that is whole, and of this kind. If the block cannot use what it holds, that is an InputError too."""
    if not is_archive(data):
        raise InputError(f"this is not a {kind} that indicant saved", Place(file))
    try:
        arrays = safetensors.numpy.load(data)
        if arrays.pop(_CHECKSUM).tobytes() != _digest(arrays):
            raise ValueError
        archive = Archive(**json.loads(arrays.pop(_MANIFEST).tobytes()), arrays=arrays)
        if archive.kind != kind:
            raise InputError(f"this file holds a {archive.kind}, not a {kind}", Place(file))
        if archive.version > newest:
            raise InputError(f"this {kind} was saved by a later version of indicant", Place(file))
        yield archive
    except InputError:
        raise
    except (safetensors.SafetensorError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise InputError("this file is truncated or has been altered", Place(file)) from None
