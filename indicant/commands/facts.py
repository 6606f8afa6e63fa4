"""Opening a memory of facts and reading questions, for `indicant store` and `indicant ask`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from indicant.commands.options import ENCODING_OPTION
from indicant.errors import InputError, Place
from indicant.runtime.progress import Progress
from indicant.storage.archive import is_archive
from indicant.storage.files import EncodedPath, display_name, read_bytes, read_text
from indicant.storage.inputs import note_input

if TYPE_CHECKING:
    from indicant.hdc import FactMemory

MEMORY_OPTIONS = [
    click.option("--examples", multiple=True, type=click.Path(), help="Learn wordings from questions with answers."),
    click.option("--header/--no-header", default=None, help="Whether the facts have one; by default, by its words."),
    ENCODING_OPTION,
    click.option("--dim", type=int, help="The number of dimensions.  [default: 1024]"),
    click.option("--modulus", type=int, help="Even, from 2 to 256.  [default: 4]"),
    click.option("--seed", type=int, help="The seed of the names' vectors.  [default: 0]"),
]


def open_memory(
    path: str,
    progress: Progress | None,
    examples: Sequence[str],
    header: bool | None,
    encoding: str | None,
    **space: int | None,
) -> tuple[FactMemory, list[str]]:
    """Read facts or a saved memory. The notes say what was learned from each file of examples."""
    from indicant.hdc import FactMemory, Space

    changes = {name: value for name, value in space.items() if value is not None}
    memory = FactMemory.read(EncodedPath(path, encoding), Space(**changes), header, progress)
    memory = memory.in_space(replace(memory.space, **changes), progress)
    return memory, [f"{file}: {memory.learn(EncodedPath(file, encoding), progress)}" for file in examples]


def claim_for_memory(output: str) -> None:
    """A memory may replace an earlier one, and no other file."""
    if os.path.isfile(output) and (data := read_bytes(output)) and not is_archive(data):
        raise InputError("this file is here already, and is not a memory; save under another name", Place(output))
    note_input(output, "fact memory")


def read_questions(path: EncodedPath) -> dict[int, str]:
    """A file's questions, by their lines. Comments, and what follows a tab, are left out."""
    from indicant.hdc.questions.phrasing import unquoted

    texts = (unquoted(line.strip().partition("\t")[0]) for line in read_text(path).split("\n"))
    questions = {line: text for line, text in enumerate(texts, 1) if text and not text.startswith(("#", "```"))}
    if not questions:
        raise InputError("there are no questions here; write one a line", Place(display_name(path)))
    return questions
