"""Rule-set files. Each format is a module with `read` and, unless it is read-only, `write`."""

from __future__ import annotations

import os
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath
from typing import Any, NamedTuple

from indicant.errors import InputError, Place, raise_all
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Assumption, Formula, Integers
from indicant.runtime.collection import rare_collection
from indicant.storage.files import (
    STANDARD_STREAM,
    Encoding,
    StrPath,
    decode,
    display_name,
    read_bytes,
    read_text,
    write_whole,
)
from indicant.storage.inputs import note_input

Assumed = tuple[Assumption | Integers, ...]


class Format(NamedTuple):
    module: str
    notation: str
    """An unchanged rule keeps its text between formats of one notation. Read-only formats have none."""


FORMATS = {
    "lof": Format("text", "lof"),
    "rules": Format("text", "rules"),
    "bnet": Format("bnet", "bnet"),
    "csv": Format("sheet", "rules"),
    "tsv": Format("sheet", "rules"),
    "xlsx": Format("sheet", "rules"),
    "blif": Format("blif", "blif"),
    "pla": Format("pla", ""),
    "bench": Format("bench", ""),
}


class Options(NamedTuple):
    """How to read a file. Each format ignores the options that are not its own."""

    ignore_dont_cares: bool = False
    """Read a PLA's don't-cares as 0."""
    sheet: str | None = None
    name_column: str | None = None
    rule_column: str | None = None
    assume: StrPath | None = None
    """A file of further assumptions and `integer` lines. `simplify` writes out those that it used."""


def _module(format: str) -> Any:
    return import_module(f"{__package__}.{FORMATS[format].module}")


def _known(format: str) -> str:
    name = format.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(f"unknown format '{format}'; the formats are {', '.join(FORMATS)}")
    return name


def has_known_extension(path: StrPath) -> bool:
    return PurePath(path).suffix.lower()[1:] in FORMATS


def format_of(path: StrPath, given: str | None = None, option: str = "--from") -> str:
    """The format that was asked for, or else the one that the file's extension names."""
    if given:
        return _known(given)
    suffix = PurePath(path).suffix
    if not has_known_extension(path):
        cause = f"unknown extension '{suffix}'" if suffix else "there is no extension to tell the format by"
        names = ", ".join(name for name, format in FORMATS.items() if format.notation or option == "--from")
        raise InputError(f"{cause}; name the format with {option}: {names}", Place(display_name(path)))
    return suffix.lower()[1:]


def output_format(source: str, path: StrPath = STANDARD_STREAM, given: str | None = None) -> str:
    """The format that was asked for, or that the extension names, or else the input's if it can be written."""
    if given or PurePath(path).suffix:
        format = format_of(path, given, "--to")
        if not FORMATS[format].notation:
            raise InputError(f"the {format} format is read-only; write rules or blif instead")
        return format
    return source if FORMATS[source].notation else "rules"


def read(path: StrPath, format: str | None, options: Options) -> RuleSet:
    format = format_of(path, format)
    rules = load(read_bytes(path), display_name(path), format, options)
    note_input(path, file_kind(rules, format))
    return rules


def file_kind(rules: RuleSet, format: str) -> str:
    """What these rules are as a file of `format`, for the guard that lets only its own new version replace an input.

    A rule sheet holds more than its rules, so only an edit of that very sheet is its new version.
    """
    if rules.origin.sheet is not None and format == rules.origin.format:
        return f"rule sheet {os.path.realpath(rules.origin.file)}"
    return f"rules as {format}"


@rare_collection()
def load(data: bytes, file: str, format: str, options: Options) -> RuleSet:
    format = _known(format)
    rules: RuleSet = _module(format).read(data, Origin(format, file), options)
    if not rules.assumptions and not rules.integers:
        rules.require_rules()
    return assuming(rules, read_assumed(options))


def read_assumed(options: Options) -> Assumed:
    if not options.assume:
        return ()
    facts: Assumed = _module("rules").read_facts(read_text(options.assume), display_name(options.assume))
    if not facts:
        raise InputError("there are no assumptions here", Place(display_name(options.assume)))
    return facts


def assuming(rules: RuleSet, facts: Assumed) -> RuleSet:
    if facts:
        rules = RuleSet.of(rules.statements, rules.origin._replace(facts=facts))
        raise_all(rules.faults())
    return rules


def without_foreign_text(rules: RuleSet, format: str) -> RuleSet:
    """The same rules, sized by their forms wherever a file of `format` could not keep their text."""
    notation = FORMATS[format].notation
    statements = (
        replace(s, source=s.source._replace(notation=""))
        if isinstance(s, Formula) and s.source and s.source.notation not in (notation, "")
        else s
        for s in rules.statements
    )
    return RuleSet.of(
        statements, rules.origin if format == rules.origin.format else rules.origin._replace(encoding=Encoding())
    )


def convert(rules: RuleSet, format: str) -> RuleSet:
    """The same rules as a file of `format` would hold them.

    Raises:
        InputError: the format cannot hold them.
    """
    converted = without_foreign_text(rules, format)
    if hasattr(module := _module(format), "fit"):
        converted = module.fit(converted)
    return RuleSet.of(converted.statements, converted.origin._replace(format=format))


def dump(rules: RuleSet, format: str) -> bytes:
    data: bytes = _module(format).write(convert(rules, format))
    return data


def to_text(rules: RuleSet, format: str | None) -> str:
    format = output_format(rules.origin.format, given=format)
    return decode(dump(rules, "csv" if format == "xlsx" else format), "")[0]


def dump_for(rules: RuleSet, path: StrPath, format: str | None) -> bytes:
    format = output_format(rules.origin.format, path, format)
    # A workbook is no use on a terminal or in a pipe.
    return dump(rules, "csv" if format == "xlsx" and path == STANDARD_STREAM else format)


def write(rules: RuleSet, path: StrPath, format: str | None) -> None:
    write_whole(path, dump_for(rules, path, format), file_kind(rules, output_format(rules.origin.format, path, format)))
