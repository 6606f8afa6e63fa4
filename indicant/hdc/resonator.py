"""A resonator network (Frady, Kent, Olshausen and Sommer): which symbols were bound to make this vector?"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from indicant.errors import InputError
from indicant.hdc.items import ItemMemory
from indicant.hdc.space import Hypervector
from indicant.runtime.devices import one_thread

MAX_CANDIDATES = 2000
_RESTART_EVERY = 100


class Factors(NamedTuple):
    names: tuple[str, ...]
    score: float
    """The similarity of their product to the vector."""


@one_thread()
def factor(product: Hypervector, candidates: Sequence[ItemMemory], steps: int = 2000, seed: int = 0) -> Factors | None:
    """One item from each memory, whose product matches the vector; None if none is found in so many steps.

    >>> from indicant.hdc import Space
    >>> space = Space()
    >>> memories = [ItemMemory(space, [f"{kind}{i}" for i in range(20)]) for kind in "abc"]
    >>> factor(space.bind(["a3", "b14", "c15"]), memories)
    Factors(names=('a3', 'b14', 'c15'), score=1.0)
    """
    if not candidates or not all(0 < len(memory) <= MAX_CANDIDATES for memory in candidates):
        raise InputError(f"each factor needs from 1 to {MAX_CANDIDATES:,} candidates")
    space, generator = product.space, np.random.default_rng(seed)
    books = [space.vector(memory.vectors()).phasors().astype(np.complex64) for memory in candidates]
    flat = [book.view(np.float32) for book in books]  # real dot products of these are the complex ones' real parts
    target = product.phasors().astype(np.complex64)
    threshold = space.threshold(prod(float(len(book)) for book in books), candidates[0].false_match_rate)
    for step in range(steps):
        if step % _RESTART_EVERY == 0:  # from a random start, which also tells factors with one memory apart
            estimates = [generator.random(len(book), np.float32) @ book for book in books]
            estimates = [estimate / (abs(estimate) + 1e-6) for estimate in estimates]
        best = []
        for i, book in enumerate(flat):
            rest = target * np.prod([e for j, e in enumerate(estimates) if j != i], axis=0).conj()
            weights = book @ rest.astype(np.complex64).view(np.float32)
            best.append(int(abs(weights).argmax()))
            # Without the weakest evidence, and its crosstalk, the network searches a far larger space.
            weights[abs(weights) < 0.5 * abs(weights).mean()] = 0
            estimate = (weights @ book).view(np.complex64)
            estimates[i] = estimate / (abs(estimate) + 1e-6)
        guess = np.prod([book[k] for book, k in zip(books, best, strict=True)], axis=0)
        if np.vdot(guess, target).real > threshold * space.dim:
            names = tuple(memory.names[k] for memory, k in zip(candidates, best, strict=True))
            score = product.similarity(space.bind(m[name] for m, name in zip(candidates, names, strict=True)))
            if score >= threshold:
                return Factors(names, score)
    return None
