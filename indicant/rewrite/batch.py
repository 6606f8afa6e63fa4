"""Simplifying many files. Each is read and written here, so workers need no access to them."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from indicant.dialects import formats
from indicant.dialects.options import Options
from indicant.dialects.statements import on_one_line
from indicant.errors import InputError, Place
from indicant.forms.ruleset import RuleSet
from indicant.forms.statements import Assumption
from indicant.minimise import Effort
from indicant.parallel import as_finished, in_order
from indicant.rewrite.differences import unified_diff
from indicant.rewrite.laws import Law
from indicant.rewrite.passes.premises import premises_used
from indicant.rewrite.pipeline import Simplification, simplify_rules
from indicant.rewrite.reports import RuleReport
from indicant.runtime.progress import Progress
from indicant.storage.files import STANDARD_STREAM, StrPath, display_name, make_folder, read_bytes, write_whole
from indicant.storage.inputs import note_encoding, note_input


class FileReport(NamedTuple):
    file: str
    format: str
    """Of the output."""
    literals_before: int
    literals_after: int
    complexity_before: float
    complexity_after: float
    entries: int
    has_shrunk: bool
    is_network: bool
    reinterpreted: list[str]
    """Names that are a current state in the one format, and a rule in the other."""
    rules: list[RuleReport]
    seconds: float
    unwritten_premises: list[str]
    """The facts from another file that the result rests on, where its format cannot hold them."""
    kinds: tuple[str, str]
    """What the input and the output are, for the guard against replacing an input."""
    codec: str = "utf-8"
    """Of the input."""
    content: bytes = b""
    """The output, if its target is `-`."""
    diff: str = ""
    """From the input to the output, if that was asked for."""


class _Job(NamedTuple):
    file: str
    target: str | None
    data: bytes | InputError


def targets_in(
    folder: StrPath, files: Sequence[str], format: str | None = None, to: str | None = None
) -> dict[str, str]:
    """Each output keeps its input's stem. None may land on another output, or on another input."""
    targets: dict[str, str] = {}
    claimed = {os.path.realpath(file).casefold(): file for file in files}
    for file in files:
        try:
            extension = formats.output_format(formats.format_of(file, format), given=to)
        except InputError:
            extension = "rules"  # the fault is reported in its turn
        targets[file] = os.path.join(folder, f"{'stdin' if file == STANDARD_STREAM else Path(file).stem}.{extension}")
        if (other := claimed.setdefault(os.path.realpath(targets[file]).casefold(), file)) != file:
            raise InputError(f"its output, {targets[file]}, would clash with {other}", Place(file))
    return targets


def simplify_files(
    targets: Mapping[str, str | None],
    effort: Effort = "normal",
    *,
    folder: StrPath | None = None,
    share: bool = False,
    format: str | None = None,
    options: Options = Options(),  # noqa: B008 - immutable
    to: str | None = None,
    laws: Sequence[Law] | None = None,
    diff: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Iterator[FileReport | InputError]:
    """Simplify each file into its target, or with None into nothing. Yields its report or its fault, in their order.

    Files are spread over the jobs; but one that outweighs the rest has its rules spread. `folder` is made when first
    needed. With `diff`, each report has a unified diff.
    """
    how = _Settings(effort, share, format, options._replace(assume=None), formats.read_assumed(options), to, laws, diff)
    files = list(targets)
    for file in files:
        note_input(file)  # so that no output lands on a file that is yet to be read
    here, away = _divided(files, jobs, share)

    def job(number: int) -> _Job:
        file = files[number]
        try:
            formats.format_of(file, format)  # before waiting for standard input
            return _Job(file, targets[file], read_bytes(file))
        except InputError as error:
            return _Job(file, targets[file], error)

    def written(number: int, outcome: FileReport | InputError) -> tuple[int, FileReport | InputError]:
        target = targets[files[number]]
        if isinstance(outcome, FileReport):
            note_encoding(outcome.file, outcome.codec)  # a worker's own note stays in its process
        if isinstance(outcome, InputError) or target in (None, STANDARD_STREAM):
            return number, outcome
        try:
            if folder is not None:
                make_folder(folder)
            note_input(files[number], outcome.kinds[0])
            write_whole(target, outcome.content, outcome.kinds[1])
        except InputError as error:
            return number, error
        return number, outcome._replace(content=b"")

    def finished() -> Iterator[tuple[int, FileReport | InputError]]:
        arriving = as_finished(partial(_simplified, how, 1, None), map(job, away), jobs if away else 1)
        if progress and away:
            progress("files", 0, 0)
        for number in here:
            yield written(number, _simplified(how, jobs, progress, job(number)))
        for done, (position, outcome) in enumerate(arriving, len(here) + 1):
            if progress:
                progress("files", done, len(files))
            yield written(away[position], outcome)

    return in_order(finished())


def _divided(files: list[str], jobs: int, share: bool) -> tuple[list[int], list[int]]:
    """The files to take here, and those for workers: the largest first, or one would be left to run alone."""
    if jobs == 1 or len(files) < 2:
        return list(range(len(files))), []
    sizes = [os.path.getsize(file) if os.path.isfile(file) else 0 for file in files]
    order = sorted(range(len(files)), key=lambda number: -sizes[number])
    is_heavy = (
        not share and len(files) > 2 and 3 * sizes[order[0]] > sum(sizes) and sizes[order[0]] > 2 * sizes[order[1]]
    )
    if is_heavy:
        return order[:1], order[1:]
    return [], order


def _about(name: str, progress: Progress, stage: str, done: int, total: int) -> None:
    progress(f"{name}, {stage}", done, total)


class _Settings(NamedTuple):
    effort: Effort
    share: bool
    format: str | None
    options: Options
    assumed: formats.Assumed
    to: str | None
    laws: Sequence[Law] | None
    diff: bool


def _simplified(how: _Settings, jobs: int, progress: Progress | None, job: _Job) -> FileReport | InputError:
    if isinstance(job.data, InputError):
        return job.data
    if progress:
        progress = partial(_about, Path(job.file).name, progress)
    started, target = time.perf_counter(), job.target or STANDARD_STREAM
    try:
        rules = formats.load(job.data, display_name(job.file), formats.format_of(job.file, how.format), how.options)
        rules.require_rules()
        rules = formats.assuming(rules, how.assumed)
        to = formats.output_format(rules.origin.format, target, how.to)
        done = simplify_rules(rules, how.effort, share=how.share, to=to, laws=how.laws, jobs=jobs, progress=progress)
        content = b"" if job.target is None else _content(done, job.data, target)
        diff = _diff(done, job.data) if how.diff else ""
    except InputError as error:
        return error
    except MemoryError:
        return InputError("out of memory; split this file", Place(display_name(job.file)))
    before, after, reports = done
    premises = [] if formats.DIALECTS[to].has_facts else premises_used(before, after)
    return FileReport(
        file=before.origin.file,
        format=to,
        literals_before=before.literals,
        literals_after=after.literals,
        complexity_before=before.complexity,
        complexity_after=after.complexity,
        entries=len(after.registry),
        has_shrunk=done.has_shrunk,
        is_network=before.is_network,
        reinterpreted=_reinterpreted(before, after),
        rules=reports,
        seconds=time.perf_counter() - started,
        unwritten_premises=[on_one_line(fact) for fact in premises if isinstance(fact, Assumption)],
        kinds=(formats.file_kind(before, before.origin.format), formats.file_kind(before, to)),
        codec=before.origin.encoding.codec,
        content=content,
        diff=diff,
    )


def _content(done: Simplification, data: bytes, target: str) -> bytes:
    """A file in which nothing changes stays the same to the byte. Standard output gets Unicode text."""
    before, after = done.before, done.after
    is_same = (
        after.origin.format == before.origin.format
        and after.declarations == before.declarations
        and not done.has_shrunk
    )
    if is_same and target != STANDARD_STREAM:
        return data
    if is_same and not formats.is_from_workbook(before):
        encoding = before.origin.encoding
        return data.decode(encoding.codec).encode() if encoding.is_legacy else data
    return formats.dump_for(after, target, after.origin.format)


def _diff(done: Simplification, data: bytes) -> str:
    """A workbook is compared as the CSV text of its worksheet."""
    before = done.before
    old = formats.dump_for(before, STANDARD_STREAM, None) if formats.is_from_workbook(before) else data
    new, printed = _content(done, data, STANDARD_STREAM), done.after.origin.encoding
    old_text = _exact_text(old, before.origin.encoding.codec)
    return unified_diff(old_text, _exact_text(new, "utf-8" if printed.is_legacy else printed.codec), before.origin.file)


def _exact_text(data: bytes, codec: str) -> str:
    """With its line ends and any UTF-8 byte-order mark, which a patch has to match."""
    return data.decode(codec.removesuffix("-sig"))


def _reinterpreted(before: RuleSet, after: RuleSet) -> list[str]:
    if before.is_network == after.is_network:
        return []
    plain = after if before.is_network else before
    return sorted(leaf.name for leaf in plain.leaves if leaf.name in plain and leaf not in plain.state)
