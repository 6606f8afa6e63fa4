"""Comments within an expression: which line of code each is about, and where it goes once that code is edited."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from indicant.dialects.printing import Piece
from indicant.forms.names import QUOTED, STRING
from indicant.forms.statements import Remark

_COMMENT = re.compile(rf"{STRING}|{QUOTED}|(#.*)")
_NAME = re.compile(r"\b(?!(?:and|or|not|xor)\b)\w", re.IGNORECASE)
_EDGE_OPERATORS = re.compile(r"^(?:[\s&|∧∨]|(?:and|or)\b)+|(?:[\s&|∧∨,]|\b(?:and|or))+$", re.IGNORECASE)


def blank_comments(text: str) -> str:
    """The text with spaces in place of its comments, so that columns stay put."""
    if "#" not in text:
        return text
    return _COMMENT.sub(lambda match: " " * len(match[1]) if match[1] else match[0], text)


def remarks_in(text: str) -> tuple[Remark, ...]:
    """A comment is about the code on its line or, if it has a line of its own, about the next line of code."""
    if "#" not in text:
        return ()
    remarks: list[Remark] = []
    waiting: list[tuple[str, int]] = []
    start = last_start = last_end = 0
    for line in text.split("\n"):
        code = blank_comments(line).rstrip()
        comment = line[len(code) :].strip()
        column = len(line) - len(line[len(code) :].lstrip())
        if code or not start:
            last_start, last_end = start, start + len(code)
            remarks += [Remark(above, indent, last_start, last_end, True) for above, indent in waiting]
            waiting.clear()
            if comment:
                remarks.append(Remark(comment, column, last_start, last_end, False))
        elif comment:
            waiting.append((comment, column))
        start += len(line) + 1
    return (*remarks, *(Remark(below, 0, last_start, last_end, False) for below, _ in waiting))


def with_subject(remark: Remark, code: str, label: str = "") -> str:
    """A comment that has to leave its line, with the code that it is about."""
    subject = _EDGE_OPERATORS.sub("", code[remark.start : remark.end])
    while subject.endswith(")") and subject.count(")") > subject.count("("):
        subject = subject[:-1].rstrip()
    while subject.startswith("(") and subject.count("(") > subject.count(")"):
        subject = subject[1:].lstrip()
    if "\n" not in code.strip() or not _NAME.search(subject):
        return remark.text
    return f"# {label}{subject}  {remark.text}"


class Commented(NamedTuple):
    text: str
    displaced: list[str]
    """Comments whose code has been deleted."""


def with_remarks(opening: str, pieces: Sequence[Piece], code: str, remarks: Sequence[Remark]) -> Commented:
    """The printed pieces, with each comment back beside what is left of its line.

    `opening` is the space before the expression, which may begin on a later line than its name.
    """
    pieces = [Piece(opening), *pieces]
    lines = "".join(piece.text for piece in pieces).split("\n")
    if not remarks:
        return Commented("\n".join(lines), [])
    lines_of = _output_lines(pieces, code)
    above: dict[int, list[str]] = {}
    displaced: list[str] = []
    # A line of spaces is all that is left of a comment that had a line of its own.
    is_leftover = [index > 0 and line.isspace() for index, line in enumerate(lines)]
    lines = [line.rstrip() for line in lines]
    for remark in remarks:
        found = lines_of.get(code.count("\n", 0, remark.start))
        if remark.start == remark.end == 0:  # it stands between the name and the expression
            lines[0] = remark.text + lines[0]
        elif not found:
            displaced.append(with_subject(remark, code, "removed: "))
        elif remark.is_above:
            above.setdefault(min(found), []).append(" " * remark.column + remark.text)
        else:
            line = lines[max(found)]
            was_padded = remark.column - (remark.end - remark.start) > 2 and remark.start > 0
            gap = " " * min(2, max(1, remark.column - (remark.end - remark.start)))
            lines[max(found)] = (line + gap).ljust(remark.column if was_padded else 0) + remark.text
    displaced = above.pop(0, []) + displaced
    kept = [
        text for index, line in enumerate(lines) if not is_leftover[index] for text in (*above.get(index, ()), line)
    ]
    return Commented("\n".join(kept), displaced)


def _output_lines(pieces: Sequence[Piece], code: str) -> dict[int, list[int]]:
    """For each line of the source, the lines of the output on which some of its code stands."""
    found: dict[int, list[int]] = {}
    has_names = [bool(_NAME.search(text)) for text in code.split("\n")]
    line = 0
    for piece in pieces:
        if piece.start >= 0:
            first = code.count("\n", 0, piece.start)
            for offset, text in enumerate(piece.text.split("\n")):
                # A bracket that is left of a clause is not what its comment was about.
                if _NAME.search(text) or (text.strip() and not has_names[first + offset]):
                    found.setdefault(first + offset, []).append(line + offset)
        line += piece.text.count("\n")
    return found
