"""Concepts, covers and the basis, beside pyfim (C) and odis-python (Rust). Counts must agree.

python benchmarks/lattices.py DATA [peers] [commands]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import INDICANT, best_time, header, row, run

from indicant.lattice import Basis, Context, Lattice

_ODIS = """
import sys, time, odis
context = odis.FormalContext.from_file(sys.argv[1])
started = time.perf_counter()
count = len(getattr(context, sys.argv[2])())
print(count, time.perf_counter() - started)
"""


def odis(file, method, expected):
    result = run(["timeout", "30", sys.executable, "-c", _ODIS, file, method], allowed=(0, 124))
    if not result.out:
        return "over 30"
    count, seconds = result.out.split()
    assert int(count) == expected
    return float(seconds)


def peers(contexts, work):
    import fim

    generator = np.random.default_rng()
    tables = {"mushroom": Context(contexts / "crisp" / "mushroom.cxt").grades}
    for rows, columns, density in (
        (1000, 50, 0.2),
        (5000, 100, 0.05),
        (50_000, 100, 0.05),
        (100, 1000, 0.1),
        (60, 40, 0.6),
        (200, 40, 0.4),
        (500, 24, 0.5),
    ):
        tables[f"{rows:,} × {columns:,}, {density:.0%}"] = generator.random((rows, columns)) < density
    Context(tables["mushroom"]).lattice(), Context(tables["mushroom"]).basis()
    header(
        "seconds", "concepts", "indicant", "pyfim", "odis", "with covers", "implications", "with basis", "odis's basis"
    )
    for name, table in tables.items():
        concepts, transactions = Context(table).concepts(), [np.flatnonzero(r).tolist() for r in table]
        ours = best_time(lambda table=table: Context(table).concepts(), 3)
        # A report of "#" only counts the sets, which is pyfim's fastest way.
        miners = [
            lambda m=m, t=transactions: m(t, target="c", supp=-1, zmin=0, report="#") for m in (fim.eclat, fim.fpgrowth)
        ]
        assert len(concepts.tree.nodes) - sum(miners[0]().values()) in (0, 1)  # it may leave out the top
        theirs = min(best_time(miner, 3) for miner in miners)
        covers = best_time(lambda concepts=concepts: Lattice(concepts), 1)
        started = time.perf_counter()
        implications = len(Basis(Context(table).concepts(max_concepts=20_000_000)))
        basis = time.perf_counter() - started
        Context(table).write(file := work / "context.cxt")
        others = odis(file, "concepts", len(concepts)), odis(file, "canonical_basis_optimised", implications)
        row(name, len(concepts), ours, theirs, others[0], ours + covers, implications, basis, others[1])


def commands(contexts, work):
    header("indicant lattice, whole process", "seconds", "MB")
    os.environ["NUMBA_CACHE_DIR"] = str(work / "cache")
    Context(np.random.default_rng().integers(0, 5, (200, 16)) / 4).write(work / "exploding.csv")
    for label, *arguments in (
        ("tea ladies with its basis, nothing compiled", contexts / "crisp" / "tealady.cxt", "--basis"),
        (
            "Living Beings with its diagram, nothing compiled",
            contexts / "crisp" / "livingbeings_en.cxt",
            "-o",
            work / "a.svg",
        ),
        ("mushroom with covers and basis, compiling", contexts / "crisp" / "mushroom.cxt", "--basis"),
        ("the same again", contexts / "crisp" / "mushroom.cxt", "--basis"),
        (
            "cobre32 under Gödel's logic, with its basis",
            contexts / "fuzzy" / "cobre32.csv",
            "--logic",
            "godel",
            "--basis",
        ),
        ("refusing 200 × 16 random grades under Łukasiewicz's", work / "exploding.csv", "--logic", "lukasiewicz"),
    ):
        result = run([*INDICANT, "lattice", *arguments], allowed=(3,) if "refusing" in label else (0,))
        row(label, result.wall, result.mb)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[2:] or ("peers", "commands"):
            {"peers": peers, "commands": commands}[part](Path(sys.argv[1], "contexts"), Path(folder))
