import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from indicant.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The public data sets, which are not part of the project."""
    folder = Path(os.environ.get("INDICANT_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set INDICANT_DATA to their folder")
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch):
    """Work in an empty folder; call it to put files there."""
    monkeypatch.chdir(tmp_path)

    def put(name, content):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return put


@pytest.fixture
def cli(here, capfd, monkeypatch):
    """Run a command in this process."""

    def run(*arguments):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["indicant", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capfd.readouterr()
        return SimpleNamespace(status=exit.value.code or 0, out=out, err=err)

    return run


@pytest.fixture
def process(here):
    """Run a command in a process of its own."""

    def run(*arguments, stdin=None, **environment):
        command = [sys.executable, "-m", "indicant", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | environment)

    return run
