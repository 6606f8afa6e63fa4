"""Timing and tables for the benchmarks."""

import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from types import SimpleNamespace

INDICANT = [sys.executable, "-m", "indicant"]


def run(command, stdin=None, allowed=(0,)):
    """Run a process. Returns its output, CPU and wall seconds, and peak memory in MB."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdin=stdin, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in allowed:
            sys.exit(f"{command[:5]} failed with status {process.returncode}:\n{err.read()[-2000:]}")
        return SimpleNamespace(
            out=out.read(), cpu=usage.ru_utime + usage.ru_stime, wall=wall, mb=usage.ru_maxrss / 1024
        )


@contextmanager
def timed():
    """CPU and wall seconds of a block in this process."""
    result, cpu, wall = SimpleNamespace(), time.process_time(), time.perf_counter()
    yield result
    result.cpu, result.wall = time.process_time() - cpu, time.perf_counter() - wall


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
