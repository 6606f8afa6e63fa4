"""Where numeric work runs: torch's devices, and the threads of torch and BLAS."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from indicant.errors import InputError

if TYPE_CHECKING:
    import torch


def torch_device(name: str | torch.device) -> torch.device:
    """A device such as `cpu`, `cuda:1` or `mps`, checked to hold data on this machine."""
    import torch

    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:  # each kind of device fails in its own way
        raise InputError(f"the device '{name}' cannot be used here: {str(error).splitlines()[0][:150]}") from None
    return torch.device(name)


@lru_cache(maxsize=1)
def _pools(modules_loaded: int) -> Any:
    """Finding the libraries takes milliseconds, so it is done again only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread(with_torch: bool = False) -> Iterator[None]:
    """For many small products. Threads spin between them, and on a busy machine that is many times slower."""
    with ExitStack() as undoing:
        undoing.enter_context(_pools(len(sys.modules)).limit(limits=1))
        if with_torch:
            import torch

            undoing.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
