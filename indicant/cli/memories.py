"""The options that `store` and `ask` share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from indicant.cli.console import progress, say

if TYPE_CHECKING:
    from indicant.hdc import FactMemory

Opener = Callable[[str], "FactMemory"]


def opens_memory(function: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command `open_memory`, which reads facts or a saved memory as the options say."""

    @click.option("--examples", multiple=True, type=click.Path(), help="Learn wordings from questions with answers.")
    @click.option("--header/--no-header", default=None, help="Whether the facts have one; by default, by its words.")
    @click.option("--dim", type=int, help="The number of dimensions.  [default: 1024]")
    @click.option("--modulus", type=int, help="Even, from 2 to 256.  [default: 4]")
    @click.option("--seed", type=int, help="The seed of the names' vectors.  [default: 0]")
    @wraps(function)
    def wrapper(examples: tuple[str, ...], header: bool | None, **options: Any) -> Any:
        changes = {name: value for name in ("dim", "modulus", "seed") if (value := options.pop(name)) is not None}

        def open_memory(path: str) -> FactMemory:
            from indicant.hdc import FactMemory, Space

            with progress(path) as report:
                memory = FactMemory.read(path, Space(**changes), header, report)
                memory = memory.in_space(replace(memory.space, **changes), report)
                lessons = [memory.learn(file, report) for file in examples]
            for file, lesson in zip(examples, lessons, strict=True):
                say(f"{file}: {lesson}")
            return memory

        return function(open_memory=open_memory, **options)

    return wrapper
