"""The REPL: a prompt, or a script, over a session."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from indicant import __version__
from indicant.errors import InputError, Undecided
from indicant.runtime.terminal import visible
from indicant.session import COMMANDS, Session, is_open
from indicant.storage.files import StrPath, display_name, read_text

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


def run_script(path: StrPath) -> Iterator[tuple[str, str]]:
    """Each line of a script, and what it printed. The first error ends it."""
    return Session().run_all(read_text(path), display_name(path))


def interact() -> None:
    session = Session(colour=sys.stdout.isatty() and "NO_COLOR" not in os.environ)
    prompt = _prompt(session)
    print(f"indicant {__version__}. Type a form such as ((a) b) a, or :help. Ctrl-D leaves.")
    # The parser and the minimiser load while the user types, so that the first answer is as quick as the rest.
    warm_up = threading.Timer(0.05, lambda: Session().run("(a b)(a c)"))
    warm_up.start()
    while not session.has_ended:
        try:
            line = prompt.prompt("> ")
            warm_up.join()
            if output := session.run(line):
                print(visible(output))
        except EOFError:
            return
        except KeyboardInterrupt:
            print("interrupted")
        except InputError as error:
            print(visible(f"error: {error}"))
        except Undecided as error:
            print(visible(f"undecided: {error}"))
        except Exception as error:  # a fault of ours must not cost the user their session
            print(f"internal error: {error!r}")


def _prompt(session: Session) -> PromptSession[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
    from prompt_toolkit.document import Document
    from prompt_toolkit.history import FileHistory, History, InMemoryHistory
    from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
    from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor

    class Words(Completer):
        def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
            text = document.text_before_cursor.lstrip()
            if re.fullmatch(r":\w*", text):
                matching = (c for c in COMMANDS.values() if c.name and c.name.startswith(text[1:]))
                yield from (Completion(f":{c.name}", -len(text), display_meta=c.summary) for c in matching)
            elif (
                (typed := re.fullmatch(r":(\w+)\s+(.*)", text))
                and typed[1] in COMMANDS
                and COMMANDS[typed[1]].usage.startswith("FILE")
            ):
                yield from PathCompleter(expanduser=True).get_completions(Document(typed[2]), complete_event)
            else:
                word = re.findall(r"[@\w.]*$", text)[0]
                yield from (Completion(name, -len(word)) for name in session.names(word))

    keys = KeyBindings()

    @keys.add("enter")
    def _(event: KeyPressEvent) -> None:
        """Go on to a new line while a bracket is open. An empty line ends the form all the same."""
        buffer = event.current_buffer
        if is_open(buffer.text) and not buffer.text.endswith("\n"):
            buffer.cursor_position = len(buffer.text)
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    history: History
    try:
        file = Path(os.environ.get("INDICANT_HISTORY") or Path.home() / ".indicant_history")
        file.touch(0o600)
        history = FileHistory(file)
    except (OSError, RuntimeError):
        history = InMemoryHistory()
    return PromptSession(
        history=history,
        completer=Words(),
        complete_while_typing=False,
        key_bindings=keys,
        multiline=True,
        prompt_continuation=". ",
        input_processors=[HighlightMatchingBracketProcessor("[]()<>")],
    )
