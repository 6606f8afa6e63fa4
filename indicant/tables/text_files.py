"""CSV and TSV files of any size, a block of bytes at a time.

A large block whose rows all have the header's width goes to polars. Any other goes to the csv module, which takes
what people's files have (short rows, blank lines, a stray quote) and can name the line of what it cannot take.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from indicant.errors import InputError, Place
from indicant.storage.files import Encoding
from indicant.storage.streams import MAX_LINE_BYTES, TextStream
from indicant.tables.columns import Column, Indices
from indicant.tables.delimited import find_delimiter, joined_row, split_lines, split_rows
from indicant.tables.headers import SEARCHED_ROWS, Score, find_header
from indicant.tables.sources import Body, Choice, Source, every_column, positional_names
from indicant.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

BLOCK_BYTES = 4 << 20
ENGINE_BYTES = 1 << 20
"""A smaller file is read before polars would have loaded."""
_OPENING_BYTES = 1 << 20
_QUOTE, _NEWLINE, _RETURN, _SPACE = b'"\n\r '


class DelimitedSource(Source):
    def __init__(self, stream: TextStream, score: Score, decimal: str | None) -> None:
        self.stream, self.file, self.decimal = stream, stream.file, decimal
        first = next(stream.blocks(0, _OPENING_BYTES))
        opening = first.data.decode()
        self.delimiter = find_delimiter(opening.replace("\r\n", "\n"))
        first_rows = list(islice(split_rows(opening, self.delimiter, self.file, not first.is_last), SEARCHED_ROWS))
        header = find_header([row for row, _ in first_rows], score)
        if header is None:
            raise InputError("there is no header row", Place(self.file))
        lines = split_lines(opening)
        self._header_line = first_rows[header][1]
        self._first_number = header + 2
        self._body_start = len("".join(lines[: self._header_line]).encode())
        self.names = [name.strip() for name in first_rows[header][0]]
        self.header = _record(lines[first_rows[header - 1][1] if header else 0 : self._header_line])

    @property
    def encoding(self) -> Encoding:
        return self.stream.encoding

    def batches(self, chosen: Choice = every_column, is_whole: bool = False) -> Iterator[Table]:
        body, line, rest = Body(self, self._first_number), self._header_line, b""
        for block, is_last, share_read in self.stream.blocks(self._body_start, None if is_whole else BLOCK_BYTES):
            self.share_read = share_read
            block = rest + block if rest else block
            if is_last:  # with neither blank lines nor a missing line end, which would make it irregular
                block = block.rstrip(b"\r\n") + (b"\r\n" if self.encoding.newline == "\r\n" else b"\n")
            shape = _shape(block, self.delimiter, len(self.names)) if self.stream.size >= ENGINE_BYTES else None
            if shape is not None and (shape.ends[-1] + 1 == len(block) or not is_last):
                end = int(shape.ends[-1]) + 1
                table = self._regular(block[:end], shape, body, chosen)
                line += shape.line_count
            else:
                table, end = self._irregular(block, line, is_last, body, chosen)
                line += block.count(b"\n", 0, end)
            rest = block[end:]
            if len(rest) > MAX_LINE_BYTES:
                raise InputError("a quoted cell is never closed", Place(self.file, line + 1, 1))
            yield table

    def _irregular(self, block: bytes, line: int, is_last: bool, body: Body, chosen: Choice) -> tuple[Table, int]:
        """The rows that end in this block, and how many of its bytes they take."""
        text, done = block.decode(), 0
        lines = split_lines(text)
        records: list[bytes] = []
        for row, end in split_rows(text, self.delimiter, self.file, not is_last, line):
            if added := body.add(row):
                if len(row) <= body.width:
                    record = _record(lines[done:end]) + self.delimiter.encode() * (body.width - len(row))
                else:
                    record = joined_row(body.rows[-1], self.delimiter).encode()
                records += [b""] * (added - 1) + [record]
            done = end
        return body.batch(chosen, lambda: records), len("".join(lines[:done]).encode())

    def _regular(self, block: bytes, shape: _Shape, body: Body, chosen: Choice) -> Table:
        from indicant.tables.engine import SeriesColumn

        numbers = np.arange(body.next_number, body.next_number + len(shape.ends))
        body.next_number += len(numbers)
        headings = self.headings(numbers, chosen)
        parsed = partial(self._parsed, block, shape)
        cells = parsed([heading.number for heading in headings]).get_columns() if headings else []
        columns: list[Column] = list(map(SeriesColumn, headings, cells))
        return Table(columns, numbers, self.file, self.names, (), partial(_records, block, shape), parsed)

    def _parsed(self, block: bytes, shape: _Shape, columns: list[int] | None = None) -> pl.DataFrame:
        import polars as pl

        schema = dict.fromkeys(positional_names(len(self.names)), pl.String)
        scan = pl.scan_csv(block, has_header=False, separator=self.delimiter, schema=schema)
        if shape.is_padded:
            scan = scan.select(pl.all().str.strip_chars_start(" "))
        return scan.select(pl.all().replace("", None) if columns is None else map(str, columns)).collect()


def _record(lines: list[str]) -> bytes:
    return "".join(lines).removesuffix("\n").removesuffix("\r").encode()


class _Shape(NamedTuple):
    ends: Indices
    """The offset of the line feed after each row."""
    line_count: int
    has_returns: bool
    is_padded: bool
    """Whether some cell starts with spaces, which are no part of it."""


def _shape(block: bytes, delimiter: str, width: int) -> _Shape | None:
    """Where the rows of a block end, if each has this width, holds something, and has quotes only around its cells."""
    if width < 2 or not delimiter.isascii() or block.startswith(b"\xef\xbb\xbf"):
        return None
    data, separator = np.frombuffer(block, np.uint8), ord(delimiter)
    is_newline = data == _NEWLINE
    marks = np.flatnonzero(is_newline | (data == separator))
    quotes = np.flatnonzero(data == _QUOTE) if _QUOTE in block else np.zeros(0, int)
    if len(quotes):
        before_opening = data[quotes[::2] - 1]  # at offset 0 this is the last byte, which is a line feed
        after_closing = data[np.minimum(quotes[1::2] + 1, len(data) - 1)]
        if not np.isin(before_opening, (separator, _NEWLINE, _QUOTE)).all():
            return None
        if not np.isin(after_closing, (separator, _NEWLINE, _RETURN, _QUOTE)).all():
            return None
        marks = marks[np.searchsorted(quotes, marks) % 2 == 0]
    is_end = is_newline[marks]
    count = int(np.count_nonzero(is_end))
    ends = marks[width - 1 : count * width : width]
    if not count or len(ends) != count or not is_newline[ends].all():
        return None
    has_returns = _RETURN in block
    if (
        has_returns
        and not np.count_nonzero(data[: ends[-1]] == _RETURN) == np.count_nonzero(data[ends - 1] == _RETURN) == count
    ):
        return None
    is_padded = _SPACE in block and bool(data[0] == _SPACE or np.any(data[marks[:-1] + 1] == _SPACE))
    if is_padded and np.any(data.take(quotes[::2] + 1, mode="clip") == _SPACE):  # these spaces are part of their cell
        return None
    # A row of bare delimiters, perhaps with spaces or empty quotes, is short.
    starts = np.concatenate([[0], ends[:-1] + 1])
    short = np.flatnonzero((ends - starts <= 3 * width) & np.isin(data[starts], (separator, _QUOTE, _SPACE)))
    padding = b' \t\r"' + delimiter.encode()
    if any(not block[starts[row] : ends[row]].strip(padding) for row in short.tolist()):
        return None
    return _Shape(ends, int(np.count_nonzero(is_newline[: ends[-1] + 1])), has_returns, is_padded)


def _records(block: bytes, shape: _Shape) -> list[bytes]:
    line_end = b"\r\n" if shape.has_returns else b"\n"
    if shape.line_count == len(shape.ends) or shape.has_returns:
        return block.split(line_end)[:-1]
    ends = shape.ends.tolist()
    return [block[start + 1 : end] for start, end in zip([-1, *ends], ends, strict=False)]
