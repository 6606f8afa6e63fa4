"""Spreading work over processes and machines, through joblib. No result depends on where it was worked out."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from indicant.errors import InputError
from indicant.runtime.collection import rare_collection

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_CONNECT = 10
_one_task = threading.Lock()


class _Cluster(NamedTuple):
    client: Any
    threads: int


_cluster: ContextVar[_Cluster | None] = ContextVar("cluster", default=None)


def _checked(jobs: int) -> int:
    if not isinstance(jobs, int) or not (jobs == -1 or 1 <= jobs <= 4096):
        raise InputError(f"jobs must be a number of processes up to 4,096, or -1 for all; not {jobs!r}")
    return jobs


def _in_worker(numbered: tuple[int, Callable[[T], R], T]) -> tuple[int, R]:
    # A Dask worker may have several threads. Solvers and limits on threads belong to the whole process.
    with _one_task, rare_collection():
        number, function, task = numbered
        return number, function(task)


def as_finished(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[tuple[int, R]]:
    """Each task's position and result. Workers begin at once. With one job, joblib is not even imported."""
    if _checked(jobs) == 1:
        return enumerate(map(function, tasks))
    from joblib import Parallel, delayed, parallel_config

    # One tuple: joblib would hand a large object to a single Dask worker, and it would be lost if that one died.
    calls = (delayed(_in_worker)((number, function, task)) for number, task in enumerate(tasks))
    # That Ctrl-C left tasks unfinished, or that an idle worker which had grown was replaced, is no news.
    warnings.filterwarnings("ignore", r"\d+ tasks|A worker stopped while", UserWarning, "joblib")
    # A backend for each call: two calls at once cannot share one of Dask's.
    far = _cluster.get()
    with parallel_config("dask", client=far.client) if far else parallel_config("loky") as config:
        if far:  # joblib would do the work itself, here, if it counted only one worker
            config["backend"].effective_n_jobs = lambda n_jobs: max(2, far.threads)
        return _clearly(Parallel(jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)(calls))


def _clearly(results: Iterator[R]) -> Iterator[R]:
    from concurrent.futures import BrokenExecutor

    try:
        yield from results
    except BrokenExecutor:
        raise InputError("a worker process was killed, perhaps for want of memory; try fewer jobs") from None


def in_order(finished: Iterable[tuple[int, R]]) -> Iterator[R]:
    """Results by their positions, each as soon as all before it are there."""
    early: dict[int, R] = {}
    due = 0
    for number, result in finished:
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1


def spread(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    """`map`, on so many processes; -1 is one for each core, or for each worker of a `cluster`."""
    return in_order(as_finished(function, tasks, jobs))


def shares(items: Sequence[T], jobs: int, least: int, each: int = 8) -> list[Sequence[T]]:
    """Runs of items: several for each worker, so that a slow one holds nobody up, but of at least `least` items."""
    from joblib import cpu_count

    workers = far.threads if (far := _cluster.get()) else cpu_count() if _checked(jobs) == -1 else jobs
    size = max(least, -(-len(items) // (each * workers)))
    return [items[start : start + size] for start in range(0, len(items), size)]


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Within this block, work with `jobs=-1` goes to the Dask scheduler at an address such as `tcp://host:8786`."""
    try:
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError:
        raise InputError("a cluster needs Dask: pip install distributed") from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    try:
        with client:
            token = _cluster.set(_Cluster(client, _ready_threads(client, address)))
            try:
                yield
            finally:
                _cluster.reset(token)
    except FutureCancelledError:
        raise InputError(f"the connection to the scheduler at {address} was lost") from None
    except KilledWorker:
        raise InputError("one task was lost on several workers in turn, perhaps for want of memory") from None


def _ready_threads(client: Any, address: str) -> int:
    """How many tasks the workers take at once. Each must have our version, or its results could differ."""
    from importlib.metadata import version

    try:
        client.wait_for_workers(1, timeout=_SECONDS_TO_CONNECT)
    except TimeoutError:
        raise InputError(f"the scheduler at {address} has no workers; start some with: dask worker {address}") from None
    ours = version("indicant")
    for worker, theirs in client.run(version, "indicant", on_error="return").items():
        if theirs != ours:
            raise InputError(
                f"the worker at {worker} needs indicant {ours}, but has {theirs if isinstance(theirs, str) else 'none'}"
            )
    return int(sum(client.nthreads().values()))
