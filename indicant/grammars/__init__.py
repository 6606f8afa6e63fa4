"""Every Lark grammar of the product, and the one way to load them."""

from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lark import Lark

_FOLDER = Path(__file__).parent


def load(name: str, builder: object) -> Lark:
    """An LALR parser for `name`.lark that calls `builder`'s methods as it reduces, so that no tree is built."""
    from lark import Lark

    from indicant.grammars.lexer import OffsetLexer

    text = (_FOLDER / f"{name}.lark").read_text(encoding="utf-8")
    options = {"lexer": OffsetLexer, "transformer": builder, "import_paths": [str(_FOLDER)], "cache": _cache_file(name)}
    return Lark(text, parser="lalr", **options)


def _cache_file(name: str) -> str | bool:
    """Lark keeps the parse table beside Python's own bytecode, which only the package's owner can write."""
    folder = _FOLDER / "__pycache__"
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    return str(folder / f"{name}.{sys.implementation.cache_tag}.lark") if folder.is_dir() else False


def syntax_error() -> type[Exception]:
    """What a parser raises. A function, so that Lark is imported only when something is parsed."""
    from lark import UnexpectedInput

    return UnexpectedInput


def error_offset(error: Exception, text: str) -> int:
    """Where in `text` a syntax error lies. Lark gives an early end the position of the last token."""
    at_end = getattr(getattr(error, "token", None), "type", "") == "$END"
    return len(text) if at_end else getattr(error, "pos_in_stream", None) or 0
