"""The options of every command that can spread its work."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from indicant.parallel import cluster


def spreads_work(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options to a command, which gets `jobs`, and runs within any cluster."""

    @click.option("-j", "--jobs", type=int, metavar="N", help="Processes to work in; -1 for one a core.  [default: 1]")
    @click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster that has this scheduler.")
    @wraps(command)
    def with_workers(jobs: int | None, scheduler: str | None, **arguments: Any) -> Any:
        if scheduler is None:
            return command(jobs=1 if jobs is None else jobs, **arguments)
        import logging

        logging.disable(logging.ERROR)  # Dask logs a traceback for each fault that is reported here in one line
        with cluster(scheduler):
            return command(jobs=-1, **arguments)

    return with_workers
