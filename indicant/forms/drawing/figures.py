"""Saving matplotlib figures, whole or not at all."""

from __future__ import annotations

import io
import os
from typing import Any

from indicant.errors import InputError, Place
from indicant.storage.files import StrPath, write_whole


def figure_format(path: StrPath) -> str:
    if (extension := os.path.splitext(path)[1][1:].lower()) not in ("png", "svg", "pdf"):
        raise InputError("a plot's name must end in .png, .svg or .pdf", Place(os.fspath(path)))
    return extension


def figure_bytes(figure: Any, format: str = "png") -> bytes:
    figure.savefig(data := io.BytesIO(), format=format, dpi=110)
    return data.getvalue()


def save_figure(figure: Any, path: StrPath) -> None:
    write_whole(path, figure_bytes(figure, figure_format(path)))
