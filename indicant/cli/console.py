"""What every command shares: exit statuses, JSON, summaries and progress."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from enum import IntEnum
from typing import Any

import click

from indicant.names import counted as counted
from indicant.progress import Progress

_QUIET_SECONDS = 0.5


class Exit(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def say(text: str) -> None:
    """Summaries go to standard error, so that results can be piped."""
    print(text, file=sys.stderr)


def print_json(result: Any) -> None:
    print(json.dumps(result, ensure_ascii=False, default=_plain))


def _plain(value: object) -> object:
    """A decimal is a JSON number where that keeps it exact, and otherwise text, as a date is."""
    if isinstance(value, Decimal):
        return (
            int(value) if value == int(value) else float(value) if Decimal(repr(float(value))) == value else str(value)
        )
    return str(value)


def some(names: Sequence[str], limit: int = 8) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


@contextmanager
def progress(label: str) -> Iterator[Progress | None]:
    """A callback that shows a bar on a terminal, once the work has proved to be long."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + _QUIET_SECONDS
    bar: Any = None

    def update(stage: str, done: int, total: int) -> None:
        nonlocal bar, due
        if total and time.monotonic() < due:
            return
        due = time.monotonic() + 0.1
        if bar is None:
            import rich.progress
            from rich.console import Console
            from rich.progress import BarColumn, TextColumn, TimeElapsedColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            bar = stack.enter_context(
                rich.progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            )
            bar.add_task(label, total=None)
        bar.tasks[0].total = total or None
        bar.update(bar.task_ids[0], description=f"{label}: {stage}", completed=done)

    with ExitStack() as stack:
        yield update
