"""`.rules` and `.lof`: lines of `name = expression`, in the infix or the Laws of Form notation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from indicant.dialects.options import Options
from indicant.dialects.remarks import blank_comments
from indicant.dialects.statements import StatementWriter, read_source
from indicant.errors import InputError, Place, raise_all
from indicant.forms.form import atom, reentry
from indicant.forms.names import BRACED, KEYWORDS, QUOTED, STRING, WORD, quote, unquote
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Assumption, Comment, Declaration, Keyword, Rule, Statement
from indicant.forms.variables import leaf_text
from indicant.storage.files import decode

_HEAD = re.compile(rf"\s*(@?)({WORD}|{QUOTED})\s*=(?!=)")
_KEYWORD = re.compile(r"\s*(assume|integer|exact)\b", re.IGNORECASE)
_NAME = rf"{WORD}|{QUOTED}"
_EXAMPLES: dict[Keyword, str] = {"integer": "integer age, children", "exact": "exact tier, country"}
_QUOTED_TEXT = re.compile(rf"{STRING}|{QUOTED}|{BRACED}")
_OPERATOR = r"[&|^∧∨⊕→↔<>=≤≥≠+*/%-]|!="
_STARTS_WITH_OPERATOR = re.compile(rf"\s*(?:{_OPERATOR}|(?:and|or|xor|in|not\s+in)(?![\w.]))", re.IGNORECASE)
_ENDS_WITH_OPERATOR = re.compile(rf"(?:{_OPERATOR}|[!~¬]|(?<![\w.@])(?:and|or|xor|in|not))$", re.IGNORECASE)
# After an operator, `tier = "gold"` goes on with the expression; `other = a & b` at the margin is the next rule.
_NEXT_RULE = re.compile(rf"@?(?:{WORD}|{QUOTED})\s*=(?!=)(?!\s*(?:[\"'.-]|[2-9]|[01][\d.]))")


def read(data: bytes, origin: Origin, options: Options) -> RuleSet:
    text, encoding = decode(data, origin.file, options.encoding)
    return RuleSet.of(read_statements(text, origin.file, origin.format), origin._replace(encoding=encoding))


def read_facts(text: str, file: str) -> tuple[Assumption | Declaration, ...]:
    """A file of assumptions, in which the word `assume` may be left out."""
    statements = read_statements(text, file, "lof" if file.lower().endswith(".lof") else "rules", facts_only=True)
    return tuple(item for item in statements if isinstance(item, Assumption | Declaration))


def read_statements(text: str, file: str, notation: str, facts_only: bool = False) -> list[Statement]:
    statements: list[Statement] = []
    faults: list[InputError] = []
    for number, raw, code in _statement_texts(text, notation):
        try:
            statements.append(
                statement(raw, code, notation, Place(file, number, 1, raw.partition("\n")[0]), facts_only)
            )
        except InputError as fault:
            faults.append(fault)
    raise_all(faults)
    return statements


def _statement_texts(text: str, notation: str) -> Iterator[tuple[int, str, str]]:
    """Each statement's line number, its text, and its text with the comments blanked."""
    lines = text.removesuffix("\n").split("\n") if text else []
    codes = [blank_comments(line) for line in lines]
    start = 0
    while start < len(lines):
        end, depth = start, opened(codes[start], notation)
        while codes[start].strip():
            following = next((i for i in range(end + 1, len(lines)) if codes[i].strip()), None)
            if following is None or not (depth > 0 or (notation == "rules" and _joins(codes[end], codes[following]))):
                break
            end, depth = following, depth + opened(codes[following], notation)
        yield start + 1, "\n".join(lines[start : end + 1]), "\n".join(codes[start : end + 1])
        start = end + 1


def opened(code: str, notation: str) -> int:
    """How many more brackets a line opens than it closes."""
    code = _QUOTED_TEXT.sub("", code)
    angles = code.count("<") - code.count(">") if notation == "lof" else 0
    return code.count("(") + code.count("[") - code.count(")") - code.count("]") + angles


def _joins(line: str, following: str) -> bool:
    if _STARTS_WITH_OPERATOR.match(following):
        return True
    return bool(_ENDS_WITH_OPERATOR.search(line.rstrip()[-5:])) and not _NEXT_RULE.match(following)


def statement(raw: str, code: str, notation: str, place: Place, facts_only: bool = False) -> Statement:
    """Read one statement; `code` is `raw` with its comments blanked."""
    if not code.strip():
        return Comment(raw)
    head = _HEAD.match(code)
    if facts_only and head and _NEXT_RULE.match(code.lstrip()):
        raise InputError("this defines a rule, but a file of assumptions holds conditions; to compare, write ==", place)
    head = None if facts_only else head
    keyword = _KEYWORD.match(code)
    if facts_only and keyword and keyword[1].lower() == "exact" and not lists_names(code[keyword.end() :]):
        keyword = None  # a condition on a variable of that name
    opening = head or keyword or (re.match("()", code) if facts_only else None)
    if opening is None:
        cause = "expected 'name = expression'"
        if re.match(r"[^=<>!&|()]+=(?!=)", code):
            cause += "; a name with spaces or other signs goes in backticks"
        raise InputError(cause, place.at(raw, len(code) - len(code.lstrip())))
    start = opening.end()
    start += len(raw[start:]) - len(raw[start:].lstrip(" \t"))  # in `raw`, so that a comment here is not passed over
    end = max(start, len(code.rstrip()))
    if not head and (declared := declaring(opening[1])):
        return Declaration(declared, declared_names(declared, code[start:end], place), raw, place)
    if head and not head[1] and head[2].lower() in KEYWORDS:
        raise InputError(f"'{head[2]}' is a keyword; as a name it goes in backticks", place.at(raw, head.start(2)))
    place = place.at(raw, start)
    if "\n" in code[start:end].strip():  # then the last comment, like the others, is about its own line
        end = len(raw)
    source = read_source(raw[start:end], notation, place, raw[:start], raw[end:])
    if head is None:
        return Assumption.from_source(source, place=place)
    name = unquote(head[2])
    return Rule.from_source(source, head=reentry(name) if head[1] else atom(name), place=place)


def declaring(word: str) -> Keyword | None:
    """The kind of declaration that a word opens, if any."""
    return next((keyword for keyword in _EXAMPLES if keyword == word.lower()), None)


def lists_names(text: str) -> bool:
    if not re.fullmatch(rf"(?:{_NAME})(?:[\s,]+(?:{_NAME}))*", text.strip()):
        return False
    return KEYWORDS.isdisjoint(map(str.lower, re.findall(_NAME, text)))


def declared_names(keyword: Keyword, text: str, place: Place) -> tuple[str, ...]:
    if not lists_names(text):
        raise InputError(f"expected the names of variables, as in '{_EXAMPLES[keyword]}'", place)
    return tuple(map(unquote, re.findall(_NAME, text)))


def write(rules: RuleSet) -> bytes:
    writer = StatementWriter(rules, rules.origin.format)
    lines: list[str] = []
    for item in rules.statements:
        if isinstance(item, Comment):
            lines += [] if item.format else [item.text]
        elif isinstance(item, Declaration):
            lines.append(item.text or f"{item.keyword} " + ", ".join(map(quote, item.names)))
        else:
            lead = f"{leaf_text(item.head)} = " if isinstance(item, Rule) else "assume "
            if "\n" in lead:
                raise InputError("a name with a line break cannot be written in this format", item.place)
            written = writer.lines(item, lead)
            # A line break that only some brackets allowed would end the rule, now that they are gone.
            if "\n" in written[-1] and len(list(_statement_texts(written[-1], rules.origin.format))) > 1:
                written = writer.lines(item, lead, keeps_layout=False)
            lines += written
    return rules.origin.encoding.encode("".join(line + "\n" for line in lines))
