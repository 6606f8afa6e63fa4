"""The REPL's state and commands, apart from any terminal. Each area adds its commands to one table."""

from indicant.session import calculus, dynamics, files, general
from indicant.session.commands import COMMANDS
from indicant.session.lines import is_open
from indicant.session.session import Session

__all__ = ["COMMANDS", "Session", "calculus", "dynamics", "files", "general", "is_open"]
