import os
from pathlib import Path

import pytest

from indicant import InputError
from indicant.storage.files import read_text, write_whole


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


def test_other_encodings_are_refused_with_the_line(here):
    with pytest.raises(InputError, match=r"old:2:3: .*UTF-8"):
        read_text(here("old", "a\ngröße".encode("cp1252")))
