"""Every example in the README and the docs runs, and prints what it shows.

A block marked `file=NAME` is saved under that name. In a `console` block each `$ indicant` line is run, and what it
prints is compared with the lines below it; `...` stands for anything. A `repl` block does the same for `> `
lines, in one session a page. A `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import indicant
from indicant import InputError
from indicant.cli import COMMANDS
from indicant.session import Session

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def without_timings(text):
    return re.sub(r"\d+\.\d\d s\b", "0.00 s", text)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(console|pycon|repl)", page.read_text())],
    ids=lambda page: page.name,
)
def test_examples_run(page, cli, here):
    shutil.copytree(ROOT / "examples", "examples")
    scope, session = {}, Session()
    for language, file, body in BLOCK.findall(page.read_text()):
        if file:
            here(file, body)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(body, scope, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, clear_globs=False).failed
            scope = example.globs
        elif language == "repl":
            for line, shown in re.findall(r"^> (.*)\n((?:(?!> ).*\n)*)", body, re.MULTILINE):
                try:
                    printed = session.run(line)
                except InputError as error:
                    printed = f"error: {error.cause}"
                assert doctest.OutputChecker().check_output(shown.rstrip("\n"), printed, doctest.ELLIPSIS), printed
        elif language == "console":
            for command, shown in re.findall(r"^\$ (?:\./run )?indicant (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                result = cli(*shlex.split(command))
                printed = without_timings(result.out + result.err)
                assert doctest.OutputChecker().check_output(without_timings(shown), printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+\.\w+)", BLOCK.sub("", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_has_every_command_and_option():
    page = (ROOT / "docs/commands.md").read_text()
    for name in COMMANDS:
        (line,) = re.findall(rf"^\| \[?`{name}\b.*", page, re.MULTILINE)
        groups = filter(None, line.split("|")[-2].strip().split(", "))
        line += "".join(re.search(rf"^\| \[{group}\].*", page, re.MULTILINE)[0] for group in groups)
        options = {option for each in import_module(f"indicant.cli.{name}").command.params for option in each.opts}
        assert {*re.findall(r"--[\w-]+", line), "--json"} == {option for option in options if option.startswith("--")}


def test_the_reference_has_every_public_name():
    sections = re.findall(
        r"^## `(.*?)`\n(.*?)(?=^## |\Z)", (ROOT / "docs/api.md").read_text(), re.MULTILINE | re.DOTALL
    )
    for module, text in sections:
        module, listed = import_module(module), set()
        for first_cell in re.findall(r"^\| (`.*?) \| ", text, re.MULTILINE):
            listed.update(re.findall(r"(?:^|`, )`([\w.]+)", first_cell))
        for name in listed:
            assert resolve_name(f"{module.__name__}.{name}") is not None
        unlisted = set(getattr(module, "__all__", ())) - listed
        assert all(getattr(module, name) is getattr(indicant, name, None) for name in unlisted), unlisted


def test_the_modules_of_the_papers_exist():
    paths = re.findall(r"`(\w+(?:/[\w.]+)+|\w+\.py)`", (ROOT / "docs/papers.md").read_text())
    assert len(paths) > 20 and [path for path in paths if not (ROOT / "indicant" / path).exists()] == []
