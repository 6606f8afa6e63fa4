"""The REPL's state and commands, apart from any terminal. Each area adds its commands to one table."""

from indicant.session import calculus, dynamics, facts, files, general, lattices, learning, vectors  # noqa: F401
from indicant.session.commands import COMMANDS
from indicant.session.lines import is_open
from indicant.session.session import Session

__all__ = ["COMMANDS", "Session", "is_open"]
