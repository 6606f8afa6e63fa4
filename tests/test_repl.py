import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from indicant import InputError, RuleSet
from indicant.session import COMMANDS, Session

SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def session(here):
    return Session()


def run(session, *lines):
    return [session.run(line) for line in lines][-1]


def test_forms_and_equations(session):
    assert run(session, "((a) b) a") == "a"
    assert run(session, "(())  # the void") == "∅"
    assert run(session, "((p) p) =") == "holds"
    assert run(session, ":logic a AND (a OR b) AND NOT c") == "a AND NOT c"
    assert run(session, ":logic a ^ b") == "a ^ b"
    assert run(session, "a = (a)") == "fails for a = false"


def test_letters(session):
    assert ":letters on" in run(session, "((pr)(qr)) = ((p)(q))r")
    assert run(session, ":let both = a b", ":letters on", "((pr)(qr)) = ((p)(q))r") == "holds"
    assert run(session, "both or x1x2") == "a b o r x1 x2"
    assert run(session, ":law my echo: aa => a", ":show my echo") == ":law my echo: a a => a"


def test_names_abbreviations_and_state(session):
    assert run(session, ":let x = a b", ":let x = (x)", "x a b") == "()"
    assert run(session, "@k = (a)", "@f = (@f @k)", "@k a = ()") == "holds"
    assert run(session, "@f @f") == "@f"
    with pytest.raises(InputError, match="@g is not defined"):
        run(session, "a @g")


def test_undo_takes_back_one_change_at_a_time(session):
    run(session, ":let x = a", ":let x = b", "x", ":clear", ":undo")
    assert (run(session, "x"), run(session, ":undo", "x"), run(session, ":undo", "x")) == ("b", "a", "x")
    with pytest.raises(InputError, match="nothing to undo"):
        run(session, ":undo")


def test_a_script_that_fails_changes_nothing(session, here):
    here("bad.txt", ":let x = a\n(\n")
    with pytest.raises(InputError, match=r"bad\.txt:2"):
        run(session, ":load bad.txt")
    assert run(session, "x") == "x"
    with pytest.raises(InputError, match="10 deep"):
        run(session, f":load {here('self.txt', ':load self.txt')}")


def test_save_and_load_restore_a_session(session, here):
    here("net.bnet", "a, !b\nb, a & u\n")
    run(session, ":load net.bnet", ":let q = s", ":let s = t", ":let `p q` = q", "@f = (@later)", ":law e: a a => a")
    run(session, ":laws mine", ":letters on", ":save work.lof")
    other = Session()
    run(other, ":load work.lof")
    assert run(other, ":show") == run(session, ":show")
    assert run(other, "`p q` xx ((y))") == "s x ((y))"
    assert run(other, "@later = ", ":dynamics") == run(session, "@later = ", ":dynamics")


def test_a_session_saved_in_version_1_opens(session):
    shutil.copy(SAVED / "session-1.lof", "old")
    assert run(session, ":load old", "both @k") == "a b (c)"
    assert [law.name for law in session.state.laws] == ["echo"] and session.state.letters


def test_rules_are_loaded_with_their_assumptions(session, here):
    here("p.rules", "integer n\nassume gold -> member\nbig = n > 9\n")
    assert run(session, ":load p.rules", ":logic big & n >= 10 & gold & member") == "n > 9 & gold"
    run(session, ":let x = a", ":save out.rules")
    assert list(RuleSet.read("out.rules")) == ["big", "x"]


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize("argument", ["", "(", "a = b = c", "@x -o /", "'", "é=1 --set"])
def test_a_command_answers_or_says_what_is_wrong(session, name, argument):
    try:
        assert isinstance(session.run(f":{name} {argument}"), str)
    except InputError as error:
        assert error.cause


def test_a_script_prints_plain_results_and_stops_at_the_first_error(process):
    result = process(stdin="a a\n((b\n))\n:nonsense\nc\n")
    assert (result.returncode, result.stdout) == (2, "a\nb\n")
    assert result.stderr.startswith("error: <stdin>:4:1: there is no command :nonsense")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_in_a_terminal(here):
    import pexpect

    holes = range(11)
    clauses = ["(" + " ".join(f"p{p}h{h}" for h in holes) + ")" for p in range(12)]
    clauses += [f"((p{p}h{h})(p{q}h{h}))" for h in holes for p in range(12) for q in range(p)]
    here("hard.lof", f"hard = {''.join(clauses)}\n")
    environment = os.environ | {"INDICANT_HISTORY": "history", "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    terminal = pexpect.spawn(sys.executable, ["-m", "indicant"], env=environment, encoding="utf-8", timeout=30)

    def enter(keys, answer):
        terminal.expect("\x1b\\[\\?2004h")  # the prompt is listening
        terminal.send(keys)
        terminal.expect(answer)

    enter(":let kept = (yes\r", r"\.")
    terminal.send("no)\r")
    enter("(a))\r", "closes nothing")
    enter("half typed\x03", "interrupted")
    enter(":load hard.lof\r", "loaded")
    enter("hard = ()\r", "\x1b\\[\\?2004l")
    assert terminal.expect(["holds", pexpect.TIMEOUT], timeout=1) == 1
    terminal.kill(signal.SIGINT)
    terminal.expect("interrupted", timeout=5)
    enter(":sho\t", "w")
    terminal.send(" kept\r")
    terminal.expect(r"kept = \(no yes\)")
    enter("\x1b[A\r", r"kept = \(no yes\)")
    enter("\x04", pexpect.EOF)
    assert terminal.wait() == 0 and ":load hard.lof" in Path("history").read_text()


def test_marks_without_names_condense(session):
    assert run(session, "()()") == "()"
