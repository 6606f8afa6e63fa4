import gzip
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from indicant import InputError, RuleSet
from indicant.examples import example_path
from indicant.hdc.facts.triples import parse_triples
from indicant.storage.files import read_text, write_whole
from indicant.tables.reading import read_table


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(here, monkeypatch, failure):
    here("kept", "old")

    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((InputError, KeyboardInterrupt)):
        write_whole("kept", b"new")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"kept": "old"}


def test_a_write_keeps_permissions_and_links(here):
    os.chmod(here("private", "old"), 0o600)
    os.symlink("private", "link")
    write_whole("link", b"new")
    assert (read_text("private"), os.stat("private").st_mode & 0o777, os.path.islink("link")) == ("new", 0o600, True)


def test_other_encodings_than_unicode_and_windows_1252_are_refused_with_the_line(here):
    assert read_text(here("old", "a\ngröße".encode("cp1252"))) == "a\ngröße"
    with pytest.raises(InputError, match=r"old:2:3: .*UTF-8.*--encoding"):
        read_text(here("old", "a\ngr、".encode("shift_jis")))


def test_a_save_that_is_killed_midway_leaves_the_old_file(here):
    script = """
import gzip
import os
import resource
import subprocess
import sys
from indicant.examples import example_path
from indicant.storage.files import write_whole
from indicant.tables.reading import read_table
from indicant.hdc.facts.triples import parse_triples
write_whole("kept", (b"new" * 10**6 if n < 3 else os.kill(os.getpid(), 9) for n in range(5)))
"""
    here("kept", "old")
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    (draft,) = Path().glob(".indicant-*.tmp")
    assert read_text("kept") == "old" and draft.stat().st_size > 10**6


@pytest.mark.parametrize(
    "command",
    [
        "simplify lending.rules -o kept.rules",
        "simplify lending.rules -o kept.xlsx",
        "eval lending.rules applicants.csv -o kept.csv",
        "lattice planets.csv --steps 1 -o kept.svg",
        "draw lending.rules -o kept.svg",
        "learn churn.csv --target left -o kept.model",
        "store family.tsv -o kept.memory",
    ],
)
def test_a_full_disk_is_reported_and_leaves_the_old_file(cli, here, command):
    arguments = [example_path(word) if example_path(word).exists() else word for word in command.split()]
    assert cli(*arguments).status == 0
    old, limits = Path(arguments[-1]).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2, limits[1]))
        result = cli(*arguments)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.status == 2 and "File too large" in result.err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {arguments[-1]: old}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", [["simplify", example_path("alarms.rules")], ["examples"]])
def test_a_full_standard_output_is_one_line(command):
    with open("/dev/full", "w") as full:
        result = subprocess.run([sys.executable, "-m", "indicant", *command], stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (2, b"error: No space left on device\n")


def test_what_unpacks_past_the_limit_is_refused(here, monkeypatch):
    monkeypatch.setattr("indicant.storage.files.MAX_UNPACKED_BYTES", 1000)
    assert len(read_text(here("fits.gz", gzip.compress(b"a" * 1000)))) == 1000
    with pytest.raises(InputError, match="unpacks to more"):
        read_text(here("large.gz", gzip.compress(b"a" * 600) * 2))


def test_a_nul_is_refused_with_its_place(here):
    with pytest.raises(InputError, match=r"odd:2:3: .*NUL"):
        read_text(here("odd", "first\nab\0"))


def test_every_table_may_be_fenced_as_in_markdown(here):
    def fenced(text):
        return f"```csv\n{text}\n```\n"

    assert list(RuleSet.parse(fenced("name,rule\nr,a or b"), "csv")) == ["r"]
    assert len(read_table(here("t.csv", fenced("a,b\n1,2")))) == 1
    for delimiter in ",\t":
        assert parse_triples(fenced(delimiter.join("abc")).encode(), "") == [("a", "b", "c")]
