"""The shipped examples."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from indicant.errors import InputError, Place
from indicant.storage.files import StrPath, write_whole


class Example(NamedTuple):
    about: str
    files: tuple[str, ...]
    command: str


EXAMPLES = {
    "oscillator": Example(
        "the form that re-enters its own cross", ("oscillator.lof",), "indicant dynamics oscillator.lof"
    ),
    "memory": Example(
        "a form that remembers its last input",
        ("memory.lof",),
        "indicant dynamics memory.lof --input a=0100000 --input b=0000100",
    ),
    "modulator": Example(
        "eight crosses that halve a frequency",
        ("modulator.lof",),
        "indicant dynamics modulator.lof --input a=101010101 --update async --settle",
    ),
    "bricken": Example(
        "Bricken's three rules, in place of the built-in laws",
        ("bricken.laws", "theorems.lof"),
        "indicant simplify theorems.lof --effort fast --laws bricken.laws",
    ),
    "chinaglia": Example(
        "the footballer whose sport is not from his own country",
        ("chinaglia.tsv", "chinaglia.questions"),
        "indicant ask chinaglia.tsv --batch chinaglia.questions",
    ),
    "groceries": Example(
        "a shop's fruit, as facts and as vectors to unbind",
        ("groceries.csv", "groceries.questions", "groceries.repl"),
        "indicant ask groceries.csv --batch groceries.questions",
    ),
    "family": Example(
        "a family tree, with words such as grandmother learned from examples",
        ("family.tsv", "family.examples", "family.questions"),
        "indicant ask family.tsv --examples family.examples --batch family.questions",
    ),
    "recall": Example("a plot of recall against bundle size", ("recall.py",), "python recall.py"),
    "planets": Example(
        "a small table, and its concept lattice",
        ("planets.csv",),
        "indicant lattice planets.csv --steps 1 -o planets.svg",
    ),
    "churn": Example(
        "generated customers, to learn who leaves",
        ("churn.csv",),
        "indicant learn churn.csv --target left -o churn.model",
    ),
    "rewrites": Example(
        "forms before and after, from which to learn laws", ("rewrites.pairs",), "indicant induce rewrites.pairs"
    ),
    "lake": Example("an agent that explores a frozen lake; it needs Gymnasium", ("lake.py",), "python lake.py"),
    "sequences": Example(
        "a small transformer that remembers what it is told once", ("sequences.py",), "python sequences.py"
    ),
    "hybrid": Example(
        "a transformer and learned laws, which together give the next form", ("hybrid.py",), "python hybrid.py"
    ),
    "lending": Example(
        "a lending policy after years of edits, and some applicants",
        ("lending.rules", "applicants.csv"),
        "indicant simplify lending.rules",
    ),
    "alarms": Example(
        "a building's alarm rules, with much to share", ("alarms.rules",), "indicant simplify alarms.rules --share"
    ),
}


def example_path(file: str) -> Path:
    """Where a shipped file lies: inside an installed package, or beside the package in a checkout."""
    package = Path(__file__).parent
    installed = package / "example_files"
    return (installed if installed.is_dir() else package.parent / "examples") / file


def copy_example(name: str, folder: StrPath = ".") -> Example:
    """Copy an example's files. A file that is there already with other content is never replaced."""
    if name not in EXAMPLES:
        raise InputError(f"there is no example called '{name}'; there are {', '.join(EXAMPLES)}")
    contents = {Path(folder, file): example_path(file).read_bytes() for file in EXAMPLES[name].files}
    for target, data in contents.items():
        if target.exists() and not (target.is_file() and target.read_bytes() == data):
            raise InputError("this is here already; move it away first", Place(str(target)))
    for target, data in contents.items():
        write_whole(target, data)
    return EXAMPLES[name]
