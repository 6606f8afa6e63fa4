"""Each stated limit, at it and far past it, under a cap of 3 GB and a minute. Only a result or a message may come out.

python benchmarks/limits.py [WORD OF A CASE'S NAME ...]
"""

# ruff: noqa: E501 - a case a line

import gzip
import os
import random
import shlex
import sys
import tempfile
import zipfile
from pathlib import Path

from common import INDICANT, header, row, run
from simplify import nested_rule

from indicant.tables.workbook_writing import new_workbook

_CAPPED = ["timeout", "60", "prlimit", f"--data={3 << 30}", "sh", "-c", '"$@" 2>errors', "sh", *INDICANT]
generator = random.Random()


def each(template, count, joint="\n"):
    return joint.join(template.format(i=i, next=i + 1) for i in range(count))


def names(count):
    return [f"v{i}" for i in range(count)]


def nested(depth, count=None):
    return "".join(f"(x{i % (count or depth)} " for i in range(depth)) + ")" * depth


def table(rows, columns, cell):
    body = (",".join(str(cell(r, c)) for c in range(columns)) for r in range(rows))
    return "\n".join([",".join(names(columns)), *body])


def graph(nodes, inputs):
    return "\n".join(f"v{i}, " + " & ".join(generator.sample(names(nodes), inputs)) for i in range(nodes))


def workbook(cells):
    """A small file, whose sheet has these cells."""
    Path("plain.xlsx").write_bytes(new_workbook([["a", "b"], [1, 0]]))
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile("odd.xlsx", "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", cells.encode() + b"</sheetData>"))
    return Path("odd.xlsx").read_bytes()


def coin(*_):
    return generator.getrandbits(1)


FACTS = ":fact a r b\n:fact b r a\n"
# A name; the input's extension and content; the command, in which IN is that input; the statuses that it may end with.
CASES = [
    ("a form nested 100,000 deep", "lof", lambda: "r = " + nested(100_000, 50), "simplify IN", 0),
    ("a million brackets", "rules", lambda: "r = " + "(" * 10**6 + "a" + ")" * 10**6, "simplify IN", 0),
    ("a million brackets left open", "rules", lambda: "r = " + "(" * 10**6, "simplify IN", 2),
    ("1,000 variables in one rule", "rules", lambda: "r = " + nested_rule(generator, names(1000), 5000), "simplify IN", 0),
    ("xor of 10,000 names, as lof", "rules", lambda: "r = " + each("v{i}", 10_000, " xor "), "simplify IN --to lof", 2),
    ("entries that double 200 times", "lof", lambda: each("@{next} = (@{i} a{i})(@{i} b{i})", 200) + "\n@0 = c\nr = @200", "check IN", (0, 1)),
    ("a number of 100,000 digits", "rules", lambda: f"r = x > {'9' * 10**5} | x > 1", "simplify IN", (0, 2)),
    ("a set of 100,000 strings", "rules", lambda: f"r = t in [{each(repr('s{i}'), 10**5, ',')}] | t == 's1'", "simplify IN", 0),
    ("a PLA of 100,000 inputs", "pla", lambda: ".i 100000\n.o 1\n" + "10" * 50_000 + " 1", "simplify IN", 0),
    ("a PLA of a billion", "pla", lambda: ".i 1000000000\n.o 1\n", "simplify IN", 2),
    ("a chain of 20,000 gates", "bench", lambda: "INPUT(w0)\nINPUT(a)\nOUTPUT(w20000)\n" + each("w{next} = NAND(w{i}, a)", 20_000), "simplify IN", 0),
    ("a law of 10,000 names", "repl", lambda: f":law big: {nested(10_000)} => a", "repl IN", 2),
    ("a demonstration of 12 variables", "repl", lambda: f":prove {nested(150, 12)} = (({nested(150, 12)}))", "repl IN", 0),
    ("a demonstration of 10,000", "repl", lambda: f":prove {nested(10_000)} = (({nested(10_000)}))", "repl IN", (2, 3)),
    ("a truth table of 100 variables", "repl", lambda: f":table {nested(100)}", "repl IN", 2),
    ("a script that loads itself", "repl", lambda: ":load in.repl", "repl IN", 2),
    ("all states of 20 nodes", "bnet", lambda: each("v{i}, !v{next} | v0", 19) + "\nv19, !v0", "dynamics IN", 0),
    ("fixed points of 20,000 nodes", "bnet", lambda: graph(20_000, 2), "dynamics IN", 0),
    ("a trace of 100,000 steps", "bnet", lambda: graph(20, 2), "dynamics IN --steps 100000", 0),
    ("a trace of a billion", "bnet", lambda: graph(20, 2), "dynamics IN --steps 1000000000", 2),
    ("a waveform of 1,000 × 1,000", "bnet", lambda: graph(1000, 2), "dynamics IN --steps 1000 -o o.svg", 2),
    ("a picture of 4,800 parts", "lof", lambda: each("r{i} = (a (b c) d)", 800), "draw IN -o o.png", (0, 2)),
    ("a picture 10,000 deep", "lof", lambda: "r = " + nested(10_000), "draw IN -o o.svg", 2),
    ("a graph of 1,000 nodes", "bnet", lambda: graph(1000, 3), "draw IN --style graph -o o.svg", (0, 2)),
    ("a graph of 20,000", "bnet", lambda: graph(20_000, 2), "draw IN --style graph -o o.svg", 2),
    ("a label of a million letters", "lof", lambda: "r = " + "a" * 10**6, "draw IN -o o.svg", 2),
    ("65,536 dimensions at modulus 256", "repl", lambda: ":space 65536 256\n" + FACTS + ":ask [a] / r", "repl IN", 0),
    ("a billion dimensions", "repl", lambda: ":space 1000000000", "repl IN", 2),
    ("a vector nested 10,000 deep", "repl", lambda: ":vec v = " + "~(" * 10_000 + "a" + ")" * 10_000, "repl IN", 2),
    ("a question of 199 hops", "repl", lambda: FACTS + ":ask [a]" + " / r" * 199, "repl IN", 0),
    ("a question of 4,000", "repl", lambda: FACTS + ":ask [a]" + " / r" * 4000, "repl IN", 2),
    ("an English question of 2,000 hops", "repl", lambda: FACTS + ":ask " + "the r of " * 2000 + "a", "repl IN", 2),
    ("one name in 100,000 facts", "tsv", lambda: each("hub\tr\te{i}", 10**5), "ask IN '[e1] / ^r / r'", 0),
    ("a lattice of 2 to the 60", "csv", lambda: table(60, 60, lambda r, c: int(r != c)), "lattice IN", 3),
    ("a dense context of 2,000 × 2,000", "csv", lambda: table(2000, 2000, coin), "lattice IN", 3),
    ("a chain of 100 steps", "csv", lambda: table(300, 250, lambda *_: generator.randrange(101) / 100), "lattice IN --logic godel", (2, 3)),
    ("a context of a billion objects", "cxt", lambda: "B\n\n999999999\n999999999\n", "lattice IN", 2),
    ("200 classes", "csv", lambda: table(4000, 4, lambda r, c: f"k{r % 200}"), "learn IN --target v0", 0),
    ("20,000 classes", "csv", lambda: table(40_000, 4, lambda r, c: f"k{r // 2}"), "learn IN --target v0", 2),
    ("20,000 categories", "csv", lambda: table(40_000, 4, lambda r, c: f"k{r // 2}" if c else coin()), "learn IN --target v0", 0),
    ("a Neo of 100 inputs", "csv", lambda: table(50, 101, coin), "learn IN --target v0 --backend neo", 2),
    ("a million learned concepts", "csv", lambda: table(50, 4, coin), "study IN --target v0 -o o --max-concepts 1000000", 2),
    ("pairs of 300 names and crosses", "pairs", lambda: each(f"(({nested(148)})) v{{i}} => {nested(148)} v{{i}}", 20), "induce IN", 0),
    ("a pair of 20,000", "pairs", lambda: nested(10_000) + " => a", "induce IN", 2),
    ("a gzip file of 20 GB", "tsv", lambda: gzip.compress(b"a\tb\tc\n" * 10**7) * 350, "ask IN '[a] / b'", 2),
    ("a sheet with its last cell filled", "xlsx", lambda: workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "lattice IN", (0, 2)),
    ("a sheet of two billion rows", "xlsx", lambda: workbook('<row r="2000000000"><c><v>1</v></c></row>'), "lattice IN", 2),
]  # fmt: skip

if __name__ == "__main__":
    header("Case", "Status", "Seconds", "MB", "Message")
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, extension, content, command, statuses in CASES:
            if all(word not in name for word in sys.argv[1:] or [""]):
                continue
            data = content()
            Path(f"in.{extension}").write_bytes(data if isinstance(data, bytes) else data.encode() + b"\n")
            result = run([*_CAPPED, *shlex.split(command.replace("IN", f"in.{extension}"))], allowed=range(-64, 256))
            said = Path("errors").read_text()
            is_clear = result.status in (statuses if isinstance(statuses, tuple) else [statuses])
            is_clear &= "Traceback" not in said and "out of memory" not in said
            failures += not is_clear
            message = said.partition("\n")[0][:110] if is_clear else f"FAILED: {said[-300:]}"
            row(name, result.status, result.wall, result.mb, message if result.status or not is_clear else "")
    sys.exit(bool(failures))
