"""One job, two jobs, and a Dask cluster of two workers on loopback. Their outputs must be the same.

python benchmarks/scale.py DATA
"""

import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import inputs
from common import INDICANT, header, row, run
from distributed import LocalCluster

from indicant.hdc import FactMemory


def compare(name, *arguments):
    seconds, outputs = [], set()

    def measure(*options):
        result = run([*INDICANT, *arguments, *options], allowed=(0, int(arguments[0] == "ask")))
        outputs.add((result.out, *(path.read_bytes() for path in sorted(Path().glob("out/*")))))
        shutil.rmtree("out", ignore_errors=True)
        seconds.append(result.wall)

    measure("--jobs", 1)
    measure("--jobs", 2)
    with LocalCluster(2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:  # nothing cached
        measure("--scheduler", cluster.scheduler_address)
    assert len(outputs) == 1, name
    row(name, *seconds, seconds[0] / seconds[1])


def main(data):
    networks, plas = (sorted((data / "logic" / kind).glob(f"*.{kind}")) for kind in ("bnet", "pla"))
    inputs.rules(30_000)
    (memory := FactMemory.read(data / "graphs/metaqa/kb.txt.gz")).save("in.memory")
    films = [film for film, relation, _ in memory.triples() if relation == "directed_by"]
    relations = random.choices(["starred_actors", "written_by"], k=60_000)
    inputs.lines("questions.txt", (f"[{random.choice(films)}] / {r} / ^{r} / directed_by" for r in relations))
    header("seconds", "1 job", "2 jobs", "cluster of 2", "2 jobs over 1")
    compare("simplify the networks and PLAs", "simplify", *networks, *plas, "-o", "out")
    compare("the networks alone", "simplify", *networks, "-o", "out")
    compare("one file of 30,000 small rules", "simplify", "in.rules")
    compare("ask 60,000 three-hop questions of MetaQA", "ask", "in.memory", "--batch", "questions.txt")
    compare("learn phoneme, 15 seeds", "learn", data / "tables/phoneme.csv", "--target", "vowel_type", "--seeds", 15)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(folder)
