"""What every command shares: exit statuses, JSON, summaries and progress."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from enum import IntEnum
from typing import Any, ClassVar

import click

from indicant.runtime.progress import Progress
from indicant.runtime.terminal import visible

_QUIET_SECONDS = 0.5


class Exit(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show(result: object, end: str = "\n") -> None:
    """Print a result. Control codes in users' text are shown, not obeyed."""
    print(visible(str(result)), end=end)


def without_blas_threads() -> None:
    """For a command that has not loaded numpy yet, and has no use for its threads, which spin while they wait."""
    if "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def say(text: str) -> None:
    """Summaries go to standard error, so that results can be piped."""
    print(visible(text), file=sys.stderr)


def json_text(result: Any) -> str:
    return json.dumps(result, ensure_ascii=False, default=_plain)


def print_json(result: Any) -> None:
    show(json_text(result))


def _plain(value: object) -> object:
    """A decimal is a JSON number where that keeps it exact, and otherwise text, as a date is."""
    if isinstance(value, Decimal) and value == int(value):
        return int(value)
    if isinstance(value, Decimal) and Decimal(repr(float(value))) == value:
        return float(value)
    return str(value)


def some(names: Sequence[str], limit: int = 8) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


class _Bar:
    """A progress callback that shows a bar once the work has proved to be long."""

    shown: ClassVar[Any] = None

    def __init__(self, label: str) -> None:
        self.label, self.due = visible(label), time.monotonic() + _QUIET_SECONDS

    def __call__(self, stage: str, done: int, total: int) -> None:
        if total and time.monotonic() < self.due:
            return
        self.due = time.monotonic() + 0.1
        if (bar := _Bar.shown) is None:
            import rich.progress
            from rich.console import Console
            from rich.progress import BarColumn, TextColumn, TimeElapsedColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
            bar = _Bar.shown = rich.progress.Progress(
                *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            bar.add_task(self.label, total=None)
            bar.start()
        bar.tasks[0].total = total or None
        bar.update(bar.task_ids[0], description=visible(f"{self.label}: {stage}"), completed=done)


def clear_progress() -> None:
    """Take any bar off the terminal, to make way for a result. The next report brings it back."""
    if _Bar.shown is not None:
        _Bar.shown.stop()
        _Bar.shown = None


@contextmanager
def progress(label: str) -> Iterator[Progress | None]:
    """A callback for long work, if there is a terminal to show it on."""
    try:
        yield _Bar(label) if sys.stderr.isatty() else None
    finally:
        clear_progress()
