"""Rule-set files. Each format is a module with `read` and, unless it is read-only, `write`."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple

from indicant.dialects.options import Options
from indicant.dialects.statements import translated
from indicant.dialects.verification import difference
from indicant.errors import InputError, Place, raise_all
from indicant.forms.ruleset import Origin, RuleSet, Structure
from indicant.forms.statements import Assumption, Declaration, Formula
from indicant.runtime.collection import rare_collection
from indicant.storage.files import (
    STANDARD_STREAM,
    EncodedPath,
    Encoding,
    StrPath,
    decode,
    display_name,
    read_bytes,
    read_text,
    write_whole,
)
from indicant.storage.inputs import note_input

Assumed = tuple[Assumption | Declaration, ...]


class Dialect(NamedTuple):
    """A format, and what it can hold."""

    name: str
    module: str
    notation: str
    """An unchanged rule keeps its text between formats of one notation. Read-only formats have none."""
    structure: Structure = Structure.RULES
    has_references: bool = True
    has_facts: bool = True
    """Assumptions and declarations."""

    @property
    def code(self) -> Any:
        return import_module(f"{__package__}.{self.module}")

    def translate(self, rules: RuleSet) -> RuleSet:
        """The same rules with this dialect's operators, so that they have the size that they would have in it."""
        if all(s.source is None or s.source.notation == self.notation for s in _formulas(rules)):
            return rules
        statements = (translated(s, self.notation) if isinstance(s, Formula) else s for s in rules.statements)
        return RuleSet.of(statements, rules.origin)

    def convert(self, rules: RuleSet) -> RuleSet:
        """The same rules as a file of this dialect would hold them.

        Raises:
            InputError: it cannot hold them.
        """
        converted = self.translate(rules)
        if hasattr(self.code, "fit"):
            converted = self.code.fit(converted)
        origin = converted.origin
        if origin.format != self.name:
            stays_a_sheet = origin.sheet is not None and self.module == "sheet"
            encoding = origin.encoding if stays_a_sheet else Encoding()
            origin = origin._replace(format=self.name, structure=self.structure, encoding=encoding)
        return converted if origin is converted.origin else RuleSet.of(converted.statements, origin)


def _formulas(rules: RuleSet) -> list[Formula]:
    return [statement for statement in rules.statements if isinstance(statement, Formula)]


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("lof", "text", "lof"),
        Dialect("rules", "text", "rules"),
        Dialect("bnet", "bnet", "bnet", Structure.NETWORK, has_references=False, has_facts=False),
        Dialect("csv", "sheet", "rules"),
        Dialect("tsv", "sheet", "rules"),
        Dialect("xlsx", "sheet", "rules"),
        Dialect("blif", "blif", "blif", Structure.CIRCUIT, has_facts=False),
        Dialect("pla", "pla", "", has_references=False, has_facts=False),
        Dialect("bench", "bench", "", Structure.CIRCUIT, has_facts=False),
    )
}


def dialect_named(format: str) -> Dialect:
    name = format.lower().removeprefix(".")
    if name not in DIALECTS:
        raise InputError(f"unknown format '{format}'; the formats are {', '.join(DIALECTS)}")
    return DIALECTS[name]


def has_known_extension(path: StrPath) -> bool:
    return PurePath(path).suffix.lower()[1:] in DIALECTS


def format_of(path: StrPath, given: str | None = None, option: str = "--from") -> str:
    """The format that was asked for, or else the one that the file's extension names."""
    if given:
        return dialect_named(given).name
    suffix = PurePath(path).suffix
    if not has_known_extension(path):
        cause = f"unknown extension '{suffix}'" if suffix else "there is no extension to tell the format by"
        names = ", ".join(name for name, dialect in DIALECTS.items() if dialect.notation or option == "--from")
        raise InputError(f"{cause}; name the format with {option}: {names}", Place(display_name(path)))
    return suffix.lower()[1:]


def output_format(source: str, path: StrPath = STANDARD_STREAM, given: str | None = None) -> str:
    """The format that was asked for, or that the extension names, or else the input's if it can be written."""
    if given or PurePath(path).suffix:
        format = format_of(path, given, "--to")
        if not DIALECTS[format].notation:
            raise InputError(f"the {format} format is read-only; write rules or blif instead")
        return format
    return source if DIALECTS[source].notation else "rules"


def file_kind(rules: RuleSet, format: str) -> str:
    """What these rules are as a file of `format`, for the guard that lets only its own new version replace an input.

    A rule sheet holds more than its rules, so only an edit of that very sheet is its new version.
    """
    if rules.origin.sheet is not None and format == rules.origin.format:
        return f"rule sheet {os.path.realpath(rules.origin.file)}"
    return f"rules as {format}"


def read(path: StrPath, format: str | None, options: Options) -> RuleSet:
    format = format_of(path, format)
    rules = load(read_bytes(path), display_name(path), format, options)
    note_input(path, file_kind(rules, format))
    return rules


@rare_collection()
def load(data: bytes, file: str, format: str, options: Options) -> RuleSet:
    dialect = dialect_named(format)
    rules: RuleSet = dialect.code.read(data, Origin(dialect.name, file, structure=dialect.structure), options)
    raise_all(rules.faults())
    if not rules.assumptions and not rules.declarations:
        rules.require_rules()
    return assuming(rules, read_assumed(options))


def read_assumed(options: Options) -> Assumed:
    if not options.assume:
        return ()
    text = read_text(EncodedPath(options.assume, options.encoding))
    facts: Assumed = DIALECTS["rules"].code.read_facts(text, display_name(options.assume))
    if not facts:
        raise InputError("there are no assumptions here", Place(display_name(options.assume)))
    return facts


def assuming(rules: RuleSet, facts: Assumed) -> RuleSet:
    if facts:
        rules = RuleSet.of(rules.statements, rules.origin._replace(facts=facts))
        raise_all(rules.faults())
    return rules


@rare_collection()
def dump(rules: RuleSet, format: str) -> bytes:
    """The content of a file. It has been read again, and proved to say what the rules say.

    Raises:
        InputError: the format cannot hold the rules, or that proof failed.
    """
    dialect = DIALECTS[format]
    converted = dialect.convert(rules)
    data: bytes = dialect.code.write(converted)
    options = rules.origin.sheet.options if rules.origin.sheet else Options()
    try:
        origin = Origin(format, structure=dialect.structure)
        read_back = dialect.code.read(data, origin, options._replace(encoding=converted.origin.encoding.codec))
    except InputError as error:
        raise InputError(f"nothing was written, as the output could not be read again: {error}") from None
    if (what := difference(rules, read_back, dialect.has_facts)) is not None:
        cause = f"nothing was written: read again, the output is not proved to say the same of {what}"
        raise InputError(cause, Place(rules.origin.file))
    return data


def to_text(rules: RuleSet, format: str | None) -> str:
    return decode(dump_for(rules, STANDARD_STREAM, format), "")[0]


def dump_for(rules: RuleSet, path: StrPath, format: str | None) -> bytes:
    format = output_format(rules.origin.format, path, format)
    if path != STANDARD_STREAM:
        return dump(rules, format)
    # Neither a legacy encoding nor a workbook is any use on a terminal or in a pipe.
    if (encoding := rules.origin.encoding).is_legacy:
        rules = RuleSet.of(rules.statements, rules.origin._replace(encoding=Encoding("utf-8", encoding.newline)))
    return dump(rules, "csv" if format == "xlsx" else format)


def is_from_workbook(rules: RuleSet) -> bool:
    """Whatever the file's extension says."""
    return rules.origin.sheet is not None and rules.origin.sheet.grid.worksheet is not None


def write(rules: RuleSet, path: StrPath, format: str | None) -> None:
    kind = file_kind(rules, output_format(rules.origin.format, path, format))
    write_whole(path, dump_for(rules, path, format), kind)
