"""A loop that runs Lark's parse table, for the rule notations, where Lark's own loop is half the time of a run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from lark import Lark

_END = "$END"


class _Reduction(NamedTuple):
    width: int
    symbol: str
    build: Callable[[list[Any]], Any]


class Driver:
    """Gives what `parser.parse` gives. Lark looks each rule up anew at every step; here that is done once."""

    def __init__(self, parser: Lark) -> None:
        from lark.parsers.lalr_analysis import Shift

        self.parser = parser
        started: Any = parser.parse_interactive("")
        table = started.parser_state.parse_conf
        self._tokens = started.lexer_thread.lexer.lexer.lex
        self._start, self._end = table.start_state, table.end_state
        self._actions: dict[int, dict[str, int | _Reduction]] = {
            state: {
                symbol: target
                if action is Shift
                else _Reduction(len(target.expansion), str(target.origin.name), table.callbacks[target])
                for symbol, (action, target) in row.items()
            }
            for state, row in table.states.items()
        }

    def parse(self, text: str) -> Any:
        actions: Any = self._actions
        states = [self._start]
        values: list[Any] = []
        row = actions[self._start]
        tokens = self._tokens(text)
        while True:
            token = next(tokens, None)
            kind = _END if token is None else token.type
            while type(action := row.get(kind)) is _Reduction:
                width, symbol, build = action
                parts = values[len(values) - width :]
                del values[len(values) - width :], states[len(states) - width :]
                values.append(build(parts))
                states.append(state := actions[states[-1]][symbol])
                if token is None and state == self._end:
                    return values[-1]
                row = actions[state]
            if action is None:
                return self.parser.parse(text)  # which raises Lark's own error, with what it expected
            states.append(action)
            values.append(token)
            row = actions[action]
