"""Every example in the README and the docs runs, and prints what it shows.

A block marked `file=NAME` is saved under that name. In a `console` block each `$ indicant` line is run, and what it
prints is compared with the lines below it; `...` stands for anything. A `repl` block does the same for `> `
lines, in one session a page. A `pycon` block is a doctest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from indicant import InputError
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
