"""`eval` and `predict` on large files, beside DuckDB and a plain copy through polars. All are whole processes.

python benchmarks/tables.py [speed] [memory] [small]

The table and the rules take a fresh seed in each run. DuckDB's output checks ours.
"""

import random
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import INDICANT, header, row, run

from indicant.examples import example_path

CATEGORIES = {"tier": ["free", "silver", "gold"], "region": ["north", "south", "east", "west"]}
RUNS = 5


def customers(count, seed):
    generator = np.random.default_rng(seed)
    frame = pl.DataFrame(
        {
            "id": np.arange(count),
            "age": generator.integers(16, 90, count),
            "score": generator.integers(300, 851, count),
            "orders": generator.poisson(6, count),
            "income": generator.lognormal(10.4, 0.6, count).round(2),
            "ratio": generator.random(count).round(4),
            **{
                name: pl.Series(values).gather(generator.integers(0, len(values), count))
                for name, values in CATEGORIES.items()
            },
            "vip": generator.random(count) < 0.1,
            "joined": np.datetime64("2015-01-01") + generator.integers(0, 3650, count),
        }
    )
    is_risky = (pl.col("ratio") > 0.6) & (pl.col("score") < 600) | (pl.col("tier") == "free") & (pl.col("age") < 30)
    return frame.with_columns(left=is_risky ^ pl.Series(generator.random(count) < 0.05))


def conditions(generator):
    """Twenty rules of two to five tests, in a spelling that is both ours and SQL's but for dates."""

    def test():
        name = generator.choice(["age", "score", "orders", "income", "ratio", *CATEGORIES, "vip", "joined"])
        if name in CATEGORIES:
            return f"{name} in ({', '.join(map(repr, generator.sample(CATEGORIES[name], 2)))})"
        constants = {
            "age": generator.randint(18, 80),
            "score": generator.randint(400, 800),
            "orders": generator.randint(1, 10),
            "income": generator.randint(15, 80) * 1000,
            "ratio": generator.randint(5, 95) / 100,
            "joined": f"DATE '{generator.randint(2016, 2023)}-06-01'",
        }
        return name if name == "vip" else f"{name} {generator.choice(['<', '<=', '>', '>='])} {constants[name]}"

    def condition(size):
        left = generator.randint(1, size - 1) if size > 1 else 0
        return f"({condition(left)} {generator.choice(['and', 'or'])} {condition(size - left)})" if left else test()

    return {f"r{number}": condition(generator.randint(2, 5)) for number in range(20)}


def prepare(work, count, seed):
    sql = conditions(random.Random(seed))
    text = "".join(f"{name} = {condition}\n" for name, condition in sql.items())
    (work / "p.rules").write_text(text.replace("DATE '", "").replace("-06-01'", "-06-01"))
    table = customers(count, seed)
    table.write_csv(work / "in.csv")
    table.write_parquet(work / "in.parquet")
    table.head(5000).write_csv(work / "train.csv")
    run([*INDICANT, "learn", work / "train.csv", "--target", "left", "-o", work / "m.model"])
    return ", ".join(f"{condition} AS {name}" for name, condition in sql.items())


def side_by_side(label, ours, theirs):
    """The two take turns, so that a change in the machine's speed meets both."""
    runs = [(run(ours), run(theirs)) for _ in range(RUNS)]
    mine, other = (statistics.median(pair[side].wall for pair in runs) for side in (0, 1))
    row(label, mine, runs[0][0].mb, other, runs[0][1].mb, mine / other)


def speed(work, seed):
    columns = prepare(work, 1_000_000, seed)
    header("a million rows", "indicant, s", "MB", "peer, s", "MB", "ratio")
    for kind, read in (("csv", pl.read_csv), ("parquet", pl.read_parquet)):
        given, ours, theirs = (work / f"{name}.{kind}" for name in ("in", "ours", "theirs"))
        query = f"COPY (SELECT *, {columns} FROM '{given}') TO '{theirs}'"
        duckdb = [sys.executable, "-c", "import duckdb, sys; duckdb.sql(sys.argv[1])", query]
        side_by_side(f"eval, {kind}; DuckDB", [*INDICANT, "eval", work / "p.rules", given, "-o", ours], duckdb)
        assert read(ours).equals(read(theirs))
        copy = [sys.executable, "-c", f"import polars; polars.read_{kind}('{given}').write_{kind}('{theirs}')"]
        side_by_side(f"predict, {kind}; a copy", [*INDICANT, "predict", work / "m.model", given, "-o", ours], copy)


def memory(work, seed):
    prepare(work, 20_000_000, seed)
    header("20 million rows", "seconds", "MB")
    for kind in ("csv", "parquet"):
        for command, first in (("eval", "p.rules"), ("predict", "m.model")):
            result = run([*INDICANT, command, work / first, work / f"in.{kind}", "-o", work / f"out.{kind}"])
            row(f"{command}, {kind}", result.wall, result.mb)
            (work / f"out.{kind}").unlink()


def small(work, seed):
    runs = [run([*INDICANT, "eval", example_path("lending.rules"), example_path("applicants.csv")]) for _ in range(9)]
    header("30 rules on 5 rows", "seconds", "MB")
    row("eval, median of 9", statistics.median(result.wall for result in runs), runs[0].mb)


def main(*parts):
    print("seed", seed := random.randrange(10**6))
    for part in parts or ("speed", "memory", "small"):
        with tempfile.TemporaryDirectory() as folder:
            {"speed": speed, "memory": memory, "small": small}[part](Path(folder), seed)


if __name__ == "__main__":
    main(*sys.argv[1:])
