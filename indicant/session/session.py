"""A session: it runs lines, and remembers the states that they replaced."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from indicant.dialects.remarks import blank_comments
from indicant.errors import NOWHERE, InputError, Place
from indicant.forms.variables import leaf_text
from indicant.names import resembling
from indicant.session.commands import COMMANDS
from indicant.session.lines import Span, is_open
from indicant.session.state import State
from indicant.storage.inputs import encoding_notes

_UNDO_DEPTH = 200
_MAX_NESTED_SCRIPTS = 10
_NAMES_WITH_HASHES = re.compile(r"\s*:(?:ask|fact|forget|derive)\b")  # such as C#, or an IRI


class Session:
    """The REPL without a terminal.

    >>> Session().run("((a) b) a")
    'a'
    """

    def __init__(self, colour: bool = False) -> None:
        self.colour = colour
        self.state = State()
        self.earlier: deque[State] = deque(maxlen=_UNDO_DEPTH)
        self.has_ended = False
        self._depth = 0

    def run(self, line: str, place: Place = NOWHERE) -> str:
        """Run one line, and return what it prints. If it fails, the state is as it was."""
        code = re.sub(r"\s#\s.*", "", line) if _NAMES_WITH_HASHES.match(line) else blank_comments(line)
        span = Span(code, place._replace(column=1, text=line.partition("\n")[0])).cut(0)
        before, depth = self.state, len(self.earlier)
        if not self._depth:
            encoding_notes()  # drops those on files that were read before this line
        try:
            output = self._dispatch(span) if span.text else ""
        except BaseException:
            self.state = before
            raise
        if self.state is not before and len(self.earlier) >= depth and not self._depth:
            self.earlier.append(before)
        notes = [] if self._depth else encoding_notes()
        return "\n".join(filter(None, [output, *notes]))

    def _dispatch(self, span: Span) -> str:
        typed = re.match(r":(\w*)", span.text)
        if typed is None:
            return COMMANDS[""].run(self, span)
        name = typed[1].lower()
        if not name or name not in COMMANDS:
            close = [known for known in COMMANDS if known.startswith(name)] or resembling(name, COMMANDS)
            hint = f"did you mean :{close[0]}?" if name and close else "see :help"
            raise span.error(f"there is no command :{name}; {hint}")
        return COMMANDS[name].run(self, span.cut(typed.end()))

    def run_all(self, script: str, file: str, nested: bool = False) -> Iterator[tuple[str, str]]:
        """Run the lines of a script. One that a command runs is undone as a whole."""
        if self._depth >= _MAX_NESTED_SCRIPTS:
            raise InputError(f"scripts may load each other at most {_MAX_NESTED_SCRIPTS} deep", Place(file))
        lines = enumerate(script.split("\n"), 1)
        self._depth += nested
        try:
            for number, line in lines:
                while is_open(line) and (following := next(lines, None)):
                    line += "\n" + following[1]
                try:
                    output = self.run(line, Place(file, number))
                except InputError as error:
                    if error.place.line:
                        raise
                    raise InputError(str(error), Place(file, number, 0, line.partition("\n")[0])) from None
                if line.strip():
                    yield line, output
                if self.has_ended:
                    return
        finally:
            self._depth -= nested

    def names(self, prefix: str) -> list[str]:
        """The known names that start with a prefix, for completion."""
        state = self.state
        known = {*state.lets, *map(leaf_text, (*state.rules.definitions, *state.rules.leaves))}
        known.update(state.workbench.items.names if state.workbench else ())
        known.update([*state.facts.entities, *state.facts.relations] if state.facts else ())
        known.update(state.context.objects + state.context.attributes if state.context else ())
        return list(islice(sorted(name for name in known if name.startswith(prefix)), 200))
