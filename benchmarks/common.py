"""Timing and tables for the benchmarks."""

import math
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from types import SimpleNamespace

INDICANT = [sys.executable, "-m", "indicant"]


# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
wall = time.perf_counter() - started
figures = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss
open(sys.argv[1], "w").write(" ".join(map(str, figures)))
"""


def run(command, stdin=None, allowed=(0,)):
    """Run a process. Returns its output, CPU and wall seconds, and peak memory in MB."""
    with tempfile.NamedTemporaryFile("r") as figures:
        measured = [sys.executable, "-S", "-c", _MEASURE, figures.name, *map(str, command)]
        process = subprocess.run(
            measured, input=stdin, capture_output=True, encoding="utf-8", errors="replace", check=True
        )
        status, cpu, wall, kilobytes = map(float, figures.read().split())
    if status not in allowed:
        sys.exit(f"{command[:5]} failed with status {status:.0f}:\n{process.stderr[-2000:]}")
    return SimpleNamespace(status=int(status), out=process.stdout, cpu=cpu, wall=wall, mb=round(kilobytes / 1024))


@contextmanager
def timed():
    """CPU and wall seconds of a block in this process."""
    result, cpu, wall = SimpleNamespace(), time.process_time(), time.perf_counter()
    yield result
    result.cpu, result.wall = time.process_time() - cpu, time.perf_counter() - wall


def best_time(function, repeats):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def geometric_mean(ratios):
    ratios = list(ratios)
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    def shown(cell):
        return f"{cell:,}" if isinstance(cell, int) else f"{cell:.3g}" if isinstance(cell, float) else cell

    print("| " + " | ".join(map(shown, cells)) + " |", flush=True)
