"""Where torch does its work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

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


@contextmanager
def one_thread() -> Iterator[None]:
    """For many small batches. torch's threads spin between them, and on a busy machine that is many times slower."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
