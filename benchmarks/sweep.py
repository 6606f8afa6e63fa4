"""Every feature through the library, the command line and the REPL, on a small input, a usual one and ten times that.

python benchmarks/sweep.py [FEATURE ...]

A command or a script is timed as a whole process. A library call is timed after its imports, and after one call on
the small input. A cell is the seconds at the three sizes, and the peak memory at the largest.
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import inputs
from common import INDICANT, header, row, run

_LIBRARY = """
import os, sys, time
from pathlib import Path
from indicant import *
{imports}
for folder, n in zip(sys.argv[1::2], map(int, sys.argv[2::2])):
    os.chdir(folder)
    started = time.perf_counter()
    {call}
    print(time.perf_counter() - started)
"""
_READ, _HDC = "RuleSet.read('in.rules')", "from indicant.hdc import *"
_LATTICE, _LEARN = "from indicant.lattice import *", "from indicant.learners.tables import *"
_SEQUENCES = "from indicant.learners.sequence import *; from indicant.learners.chemistry import *"


class Feature(NamedTuple):
    make: object
    unit: str
    sizes: tuple[int, int]
    """Small and usual."""
    imports: str
    call: str
    command: str = ""
    script: str = ""
    """REPL lines."""


# fmt: off
FEATURES = {
    "simplify": Feature(inputs.rules, "rules", (10, 1000), "", f"simplify({_READ}).write('o.rules')",
                        "simplify in.rules", ":load logic.repl"),
    "simplify, fast": Feature(inputs.rules, "rules", (10, 1000), "", f"simplify({_READ}, 'fast').write('o.rules')",
                              "simplify in.rules --effort fast"),
    "simplify, shared": Feature(inputs.rules, "rules", (10, 200), "", f"simplify({_READ}, share=True).write('o.rules')",
                                "simplify in.rules --share"),
    "simplify a sheet": Feature(inputs.sheet, "rules", (10, 500), "",
                                "simplify(RuleSet.read('in.xlsx')).write('o.xlsx')", "simplify in.xlsx -o o.xlsx"),
    "simplify a PLA": Feature(inputs.pla, "cubes", (10, 100), "", "simplify(RuleSet.read('in.pla')).write('o.rules')",
                              "simplify in.pla"),
    "simplify a circuit": Feature(inputs.circuit, "gates", (10, 200), "from indicant.rewrite import simplify_rules",
                                  "simplify_rules(RuleSet.read('in.bench'), to='blif').after.write('o.blif')",
                                  "simplify in.bench -o o.blif"),
    "equiv": Feature(inputs.two_rule_sets, "rules", (10, 1000), "from indicant.rewrite import compare",
                     f"list(compare({_READ}, RuleSet.read('other.rules')))", "equiv in.rules other.rules",
                     ":load equations.repl"),
    "check": Feature(inputs.policies, "rules", (10, 1000), "", f"check({_READ})", "check in.rules"),
    "eval": Feature(inputs.rules_and_table, "rows", (10, 20_000), "", f"evaluate({_READ}, 'in.csv')",
                    "eval in.rules in.csv -o o.csv"),
    "dynamics": Feature(inputs.network, "nodes", (5, 100), "from indicant.rewrite.dynamics import *",
                        "fixed_points(System(RuleSet.read('in.bnet')))", "dynamics in.bnet",
                        ":load in.bnet\n:dynamics"),
    "trace": Feature(inputs.network, "nodes", (5, 100), "from indicant.rewrite.dynamics import *",
                     "trace(System(RuleSet.read('in.bnet')), {}, steps=100)", "dynamics in.bnet --steps 100",
                     ":load in.bnet\n:dynamics --steps 100"),
    "draw": Feature(inputs.rules, "rules", (3, 25), "from indicant.forms.drawing import draw",
                    f"draw({_READ}).save('o.png')", "draw in.rules -o o.png", ":load in.rules\n:draw -o o.png"),
    "draw a graph": Feature(inputs.network, "nodes", (5, 40), "from indicant.forms.drawing import draw",
                            "draw(RuleSet.read('in.bnet'), 'graph').save('o.svg')",
                            "draw in.bnet --style graph -o o.svg", ":load in.bnet\n:draw graph -o o.svg"),
    "prove": Feature(inputs.equation, "names", (4, 12), "from indicant.rewrite.demonstration import prove",
                     "prove(*map(parse, Path('equation.txt').read_text().splitlines()))", "", ":load prove.repl"),
    "save a session": Feature(inputs.rules, "rules", (10, 1000), "", "", "",
                              ":load in.rules\n:save o.lof\n:load o.lof"),
    "vectors": Feature(inputs.vectors, "records", (3, 100), _HDC,
                       "s = Space(); ItemMemory(s, map(str, range(n))).clean_up_all("
                       "s.record({'color': str(i), 'shape': 'round'}) / 'color' for i in range(n))", "",
                       ":load vectors.repl"),
    "store": Feature(inputs.facts, "facts", (20, 20_000), _HDC, "FactMemory.read('in.tsv').save('o.memory')",
                     "store in.tsv -o o.memory", ":facts in.tsv\n:save o.memory"),
    "ask": Feature(inputs.memory, "facts, a question to ten", (20, 10_000), _HDC,
                   "list(FactMemory.load('in.memory').ask_all(open('questions.txt').read().splitlines()))",
                   "ask in.memory --batch questions.txt", ":load ask.repl"),
    "learn wordings": Feature(inputs.memory, "facts, an example to ten", (20, 10_000), _HDC,
                              "FactMemory.load('in.memory').learn('in.examples')",
                              "store in.memory --examples in.examples -o o.memory",
                              ":facts in.memory\n:examples in.examples"),
    "lattice and basis": Feature(inputs.crosses, "rows", (10, 1000), _LATTICE, "Basis(Context('in.csv').lattice())",
                                 "lattice in.csv --basis", ":context in.csv\n:concepts\n:implications"),
    "graded lattice, drawn": Feature(inputs.grades, "rows", (5, 1000), _LATTICE,
                                     "Context('in.csv', logic='godel').lattice().draw().save('o.svg')",
                                     "lattice in.csv --logic godel -o o.svg",
                                     ":context in.csv --logic godel\n:lattice -o o.svg"),
    "learn": Feature(inputs.table, "rows", (100, 3000), _LEARN, "learn(Task.of('in.csv', 'y'))",
                     "learn in.csv --target y", ":learn in.csv --target y"),
    "predict": Feature(inputs.model_and_table, "rows", (10, 20_000), "from indicant.learners import RuleList",
                       "RuleList.load('in.model').predict('in.csv')", "predict in.model in.csv"),
    "study": Feature(inputs.table, "rows", (100, 1000), "from indicant.study import study",
                     "study('in.csv', 'y').save('o')", "study in.csv --target y -o o"),
    "induce": Feature(inputs.pairs, "pairs", (20, 200), "from indicant.learners.chemistry import *",
                      "induce(read_pairs('in.pairs'))", "induce in.pairs"),
    "predictive coding": Feature(inputs.table, "rows", (100, 1000), _LEARN + "; from indicant.learners import *",
                                 "t = Task.of('in.csv', 'y'); PredictiveCodingClassifier().fit(t.features, t.labels)"),
    "agent": Feature(int, "steps", (100, 3000), "import gymnasium; from indicant.learners.agent import ActPCAgent",
                     "ActPCAgent(gymnasium.make('FrozenLake-v1')).learn(n)"),
    "sequence model": Feature(inputs.pairs, "lines", (10, 100), _SEQUENCES,
                              "t = open('in.pairs').read(); m = SequenceModel(t); "
                              "[m.observe(line) for line in t.splitlines()]; m.probabilities(t.splitlines())"),
    "hybrid": Feature(inputs.pairs, "pairs", (30, 200), _SEQUENCES, "Hybrid(steps=100).fit(read_pairs('in.pairs'))"),
}
# fmt: on


def cell(seconds, mb):
    return " / ".join(f"{each:.2g}" if each < 10 else f"{each:.0f}" for each in seconds) + f", {mb:,} MB"


def whole(command, folders):
    results = []
    for folder in folders:
        os.chdir(folder)
        results.append(run([*INDICANT, *command], allowed=(0, 1)))
    return cell([result.wall for result in results], results[-1].mb)


def sweep(name, feature, work):
    folders = {work / name / str(n): n for n in (*feature.sizes, 10 * feature.sizes[1])}
    for folder, n in folders.items():
        folder.mkdir(parents=True)
        os.chdir(folder)
        feature.make(n)
        Path("sweep.repl").write_text(feature.script)
    library = ""
    if feature.call:
        arguments = [part for each in [next(iter(folders.items())), *folders.items()] for part in each]
        result = run([sys.executable, "-c", _LIBRARY.format(**feature._asdict()), *arguments])
        library = cell(map(float, result.out.split()[-3:]), result.mb)
    command = feature.command and whole(shlex.split(feature.command), folders)
    script = feature.script and whole(["repl", "sweep.repl"], folders)
    row(name, " / ".join(f"{n:,}" for n in folders.values()) + f" {feature.unit}", library, command, script)


if __name__ == "__main__":
    header("Feature", "Sizes", "Library", "Command", "REPL")
    with tempfile.TemporaryDirectory() as work:
        for name in sys.argv[1:] or FEATURES:
            sweep(name, FEATURES[name], Path(work))
