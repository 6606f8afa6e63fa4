"""Sets as rows of 64-bit words, for the kernels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicant.runtime.compiling import helper

Words = NDArray[np.int64]
Truths = NDArray[np.bool_]


def pack(truths: Truths) -> Words:
    """Along the last axis, into one word at least."""
    data = np.packbits(truths, axis=-1, bitorder="little")
    padded = np.zeros((*data.shape[:-1], max(8, data.shape[-1] + -data.shape[-1] % 8)), np.uint8)
    padded[..., : data.shape[-1]] = data
    return padded.view("<i8")


def unpack(words: Words, count: int) -> Truths:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


@helper
def bit(position: int) -> Any:
    """The mask of a position within its word."""
    return np.int64(1) << (position & 63)


@helper
def below(position: int, word: int) -> Any:
    """The mask, within a word, of the positions before this one."""
    return np.int64(-1) if word < position >> 6 else np.int64(0) if word > position >> 6 else bit(position) - 1


@helper
def doubled(array: Any) -> Any:
    return np.concatenate((array, array))
