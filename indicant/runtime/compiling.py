"""The one way in which hot loops are compiled, and run so that Ctrl-C reaches them."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

WORK, BUDGET, DONE = range(3)
"""The cells of a kernel's `meter`. It counts its work, and returns as soon as that passes the budget."""

_INTERPRETED_WORK = 300_000
_helpers: list[Callable[..., Any]] = []
_loaded: set[Callable[..., Any]] = set()


def compiled(function: F) -> F:
    """Compile on first use, and keep the machine code on disk where there is a place to write it."""
    import numba

    try:
        return cast(F, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        return cast(F, numba.njit(nogil=True)(function))


def helper(function: F) -> F:
    """Mark a plain function that metered kernels call."""
    _helpers.append(function)
    return function


def lowest_bit(word: Any) -> int:
    """The position of a word's lowest set bit. In a kernel this is one instruction."""
    return (int(word) & -int(word)).bit_length() - 1


def bit_count(word: Any) -> int:
    """The number of a word's set bits; likewise."""
    return (int(word) % 2**64).bit_count()


@cache
def _register_intrinsics() -> None:
    from numba.cpython.unsafe.numbers import trailing_zeros
    from numba.extending import intrinsic, overload

    ctpop = intrinsic(lambda _, word: (word(word), lambda _, builder, __, values: builder.ctpop(*values)))
    overload(bit_count)(lambda word: lambda word: ctpop(word))  # type: ignore[call-arg]
    overload(lowest_bit)(lambda word: lambda word: trailing_zeros(word))  # type: ignore[call-arg]


@cache
def _compiled_with_helpers(kernel: Callable[..., Any]) -> Callable[..., Any]:
    from numba.extending import register_jitable

    _register_intrinsics()
    while _helpers:
        register_jitable(_helpers.pop())
    _loaded.add(kernel)
    return compiled(kernel)


def run_metered(
    kernel: Callable[..., Any], *arguments: Any, budget: int, is_small: bool, report: Callable[[int], None] | None
) -> Any:
    """`kernel(meter, *arguments)`, or None if the budget runs out.

    A small job is tried in the interpreter first, since loading numba takes half a second and compiling several.
    """
    if is_small and kernel not in _loaded:
        meter = np.array([0, min(budget, _INTERPRETED_WORK), 0])
        with np.errstate(over="ignore"):
            result = kernel(meter, *arguments)
        if meter[WORK] <= meter[BUDGET]:
            return result
    meter, machine_code = np.array([0, budget, 0]), _compiled_with_helpers(kernel)
    if not machine_code.signatures:  # type: ignore[attr-defined]
        if report:
            report(0)
        machine_code(np.array([0, -1, 0]), *arguments)  # compile here, where Ctrl-C can stop it
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(machine_code, meter, *arguments)
        try:
            while not wait([running], 0.1).done:
                if report:
                    report(int(meter[DONE]))
        except BaseException:
            meter[BUDGET] = -1
            raise
    result = running.result()
    return result if meter[WORK] <= budget else None
