"""The REPL, demonstrations and dynamics. Fixed points are checked against biodivine-aeon.

python benchmarks/calculus.py DATA [repl] [prove] [dynamics]
"""

import json
import os
import random
import statistics
import sys
import time
from pathlib import Path

from common import INDICANT, header, row, run, timed

from indicant import RuleSet, simplify
from indicant.forms import atom, call, cross
from indicant.rewrite.demonstration import prove
from indicant.rewrite.dynamics import System, fixed_points


def random_form(generator, names, leaves):
    if leaves == 1:
        return generator.choice([atom(name := generator.choice(names)), cross(atom(name))])
    left = generator.randint(1, leaves - 1)
    form = call([random_form(generator, names, left), random_form(generator, names, leaves - left)])
    return cross(form) if generator.random() < 0.7 else form


def repl():
    import pexpect

    generator, listening = random.Random(), "\x1b\\[\\?2004h"
    starts, answers = [], []
    for _ in range(5):
        started = time.perf_counter()
        environment = os.environ | {"INDICANT_HISTORY": os.devnull, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        terminal = pexpect.spawn(INDICANT[0], INDICANT[1:], env=environment, encoding="utf-8")
        terminal.delaybeforesend = None
        terminal.expect(listening)
        starts.append(time.perf_counter() - started)
        time.sleep(0.5)  # as long as it takes to type
        for _ in range(20):
            form = random_form(generator, "abcdef", generator.randint(3, 20))
            started = time.perf_counter()
            terminal.send(f"{form}\r")
            terminal.expect(listening)
            answers.append(time.perf_counter() - started)
        terminal.close()
    header("in a terminal", "median ms", "worst ms")
    for label, seconds in (("until the prompt", starts), ("a form of 3 to 20 names, until the next prompt", answers)):
        row(label, 1000 * statistics.median(seconds), 1000 * max(seconds))


def demonstrations():
    generator = random.Random()
    header("a random form of 6 variables = its simplest form", "median steps", "most steps", "median ms", "worst ms")
    for leaves in (8, 30, 85):
        lengths, seconds = [], []
        for _ in range(40):
            form = random_form(generator, "abcdef", leaves)
            smallest = simplify(form)
            with timed() as ours:
                lengths.append(len(prove(form, smallest).steps))
            seconds.append(1000 * ours.wall)
        row(
            f"{leaves} names",
            statistics.median_low(lengths),
            max(lengths),
            round(statistics.median(seconds)),
            round(max(seconds)),
        )


_AEON = """
import json, sys, time
import biodivine_aeon as aeon
started = time.perf_counter()
graph = aeon.AsynchronousGraph(aeon.BooleanNetwork.from_bnet(open(sys.argv[1]).read()).infer_valid_graph())
count = aeon.FixedPoints.symbolic(graph).cardinality()
print(json.dumps([count, time.perf_counter() - started]))
"""


def dynamics(networks):
    ours, whole, theirs, agreed = [], [], [], 0
    for file in networks:
        whole.append(run([*INDICANT, "dynamics", file]).wall)
        with timed() as search:
            found = fixed_points(System(RuleSet.read(file)))
        ours.append(search.wall)
        peer = run(["timeout", "5", sys.executable, "-c", _AEON, file], allowed=(0, 124))
        if peer.out:
            count, seconds = json.loads(peer.out.splitlines()[-1])
            assert (len(found.attractors), found.complete) == (min(count, 100), count <= 100), file
            agreed += 1
            theirs.append(seconds)
    header(f"{len(networks)} networks", "finished", "median s", "worst s")
    row("fixed_points, up to 100, with reading", len(ours), statistics.median(ours), max(ours))
    row("indicant dynamics, whole process", len(whole), statistics.median(whole), max(whole))
    row("aeon, all fixed points, 5 s each; its counts agree", agreed, statistics.median(theirs), max(theirs))


if __name__ == "__main__":
    files = sorted(Path(sys.argv[1], "logic", "bnet").glob("*.bnet"))
    parts = {"repl": repl, "prove": demonstrations, "dynamics": lambda: dynamics(files)}
    for part in sys.argv[2:] or parts:
        parts[part]()
