"""A picture, in each of its media."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property

from indicant.errors import InputError, Place
from indicant.forms.drawing.scene import Scene
from indicant.forms.drawing.svg import to_svg
from indicant.storage.files import StrPath, write_whole


class Picture:
    """Made from two functions, so that a terminal never waits for the layout of a page."""

    def __init__(self, scene: Callable[[], Scene], text: Callable[[], str]) -> None:
        self._scene, self._text = scene, text

    @cached_property
    def scene(self) -> Scene:
        return self._scene()

    def svg(self) -> str:
        return to_svg(self.scene)

    def png(self) -> bytes:
        """At 300 dots an inch, or fewer for a very large picture."""
        from indicant.forms.drawing.png import to_png

        return to_png(self.scene)

    def text(self) -> str:
        """For a terminal, with no final newline."""
        return self._text()

    def save(self, path: StrPath) -> None:
        """Write a .svg, .png or .txt file, whole or not at all."""
        match os.path.splitext(path)[1].lower():
            case ".svg":
                write_whole(path, self.svg().encode())
            case ".png":
                write_whole(path, self.png())
            case ".txt":
                write_whole(path, f"{self.text()}\n".encode())
            case _:
                raise InputError("a picture's name must end in .svg, .png or .txt", Place(os.fspath(path)))

    def __str__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()
