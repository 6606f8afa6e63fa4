"""A model of the next token that learns online (ActPC-Geom, sections 8.3 and 9)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from indicant.backends import Backend, Batch, cross_entropy, resolve
from indicant.backends.objectives import softmax
from indicant.backends.protocol import Array, Checked
from indicant.errors import InputError
from indicant.learners.sequence.memory import Memory
from indicant.learners.sequence.transformer import HEADS, transformer
from indicant.names import Lexicon
from indicant.runtime.devices import one_thread, torch_device
from indicant.runtime.progress import Progress

MAX_LENGTH = 1024
_START, _UNTAUGHT = 0, -1
_PACE = 0.006
_SURPRISE, _CONTEXT, _TOKENS_AT_ONCE = 0.5, 16, 4096

Tokens = Sequence[str]


def _taught_loss(logits: Array, targets: Array) -> tuple[float, Array]:
    is_taught, gradient = targets != _UNTAUGHT, np.zeros_like(logits)
    loss, gradient[is_taught] = cross_entropy(logits[is_taught], targets[is_taught])
    return loss, gradient


def _padded(rows: Sequence[Sequence[int]], filler: int = _START) -> Array:
    table = np.full((len(rows), max(map(len, rows))), filler)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


class SequenceModel:
    """Predicts the next token. A sequence is a list of words, or a string of characters.

    Args:
        vocabulary: Every token that it will meet.
        memory: Whether `observe` remembers what surprised it.
        backend: The relaxation is slight because a confident readout is steep, and a longer step overshoots.
        device: Where torch works out each block.
    """

    def __init__(
        self,
        vocabulary: Iterable[str],
        *,
        width: int = 64,
        blocks: int = 2,
        memory: bool = True,
        backend: str | Backend = "predictive-coding:relaxation=0.003",
        device: str = "cpu",
        seed: int = 0,
    ) -> None:
        self._tokens = Lexicon("token", str, vocabulary)
        if not self._tokens or blocks < 1 or width < 1 or width % HEADS:
            raise InputError(f"a sequence model needs a token, a block, and a width that is a multiple of {HEADS}")
        self.generator = np.random.default_rng(seed)
        self.network = transformer(len(self._tokens) + 1, width, blocks, self.generator, torch_device(device))
        self.memory = Memory(width * blocks) if memory else None
        self._learner, self._seen = Checked(resolve(backend), self.network, _taught_loss), 0

    @property
    def vocabulary(self) -> list[str]:
        return self._tokens.names

    def _numbered(self, sequence: Tokens) -> list[int]:
        if len(sequence) > MAX_LENGTH:
            raise InputError(f"a sequence may have {MAX_LENGTH:,} tokens, not {len(sequence):,}; cut it into parts")
        return [_START, *(self._tokens.one(token) + 1 for token in sequence)]

    def _step(self, rows: Sequence[list[int]], given: Sequence[int], pace: float) -> float:
        """The first tokens of each row are `given`, and not to be predicted."""
        targets = _padded([[_UNTAUGHT] * n + row[n + 1 :] for row, n in zip(rows, given, strict=True)], _UNTAUGHT)
        self.network.step_size, self._seen = pace, self._seen + len(rows)
        loss = self._learner.step(Batch(_padded([row[:-1] for row in rows]), targets.ravel())).loss
        if self.memory is not None:
            self.memory.notice(np.concatenate(self.network.states, -1)[targets != _UNTAUGHT])
        return loss

    def learn(
        self,
        sequences: Sequence[Tokens],
        steps: int = 500,
        *,
        prompts: Sequence[Tokens] | None = None,
        batch_size: int = 16,
        progress: Progress | None = None,
    ) -> list[float]:
        """Learn from random batches, or go on learning. Returns each step's loss, in nats a token.

        With `prompts`, each sequence is learned as the reply to its prompt.
        """
        prompts = [()] * len(sequences) if prompts is None else prompts
        if not sequences or not all(map(len, sequences)) or len(prompts) != len(sequences) or batch_size < 1:
            raise InputError("learning needs sequences that are not empty, as many as any prompts, and a batch size")
        rows = [self._numbered([*prompt, *sequence]) for prompt, sequence in zip(prompts, sequences, strict=True)]
        losses = []
        with one_thread(with_torch=True):
            for step in range(steps):
                batch = self.generator.integers(len(rows), size=batch_size).tolist()
                pace = _PACE * min(1, (step + 1) / 20, 3 * (1 - step / steps))
                losses.append(self._step([rows[i] for i in batch], [len(prompts[i]) for i in batch], pace))
                if progress:
                    progress("learning", step, steps)
        return losses

    def observe(self, sequence: Tokens, prompt: Tokens = ()) -> None:
        """Learn online from one showing: take one small step, and remember each token that was a surprise."""
        if not len(sequence):
            return
        row = self._numbered([*prompt, *sequence])
        with one_thread(with_torch=True):
            if self.memory is not None:
                chances = softmax(next(self._forward([row]))[0])
                for place in range(len(prompt), len(row) - 1):
                    context = tuple(row[max(0, place + 1 - _CONTEXT) : place + 1])
                    if chances[place, row[place + 1]] < _SURPRISE or context in self.memory.followers:
                        self.memory.write(context, row[place + 1])
            self._step([row], [len(prompt)], _PACE / np.sqrt(1 + self._seen))

    def _forward(self, rows: Sequence[Sequence[int]]) -> Iterator[tuple[Array, Array]]:
        """For each row, the logits and the states after each of its tokens."""
        count = max(1, _TOKENS_AT_ONCE // max(map(len, rows), default=1))
        for start in range(0, len(rows), count):
            tokens = _padded(some := rows[start : start + count])
            logits = self.network.forward(tokens).reshape(*tokens.shape, -1)
            for row, outputs, states in zip(some, logits, np.concatenate(self.network.states, -1), strict=True):
                yield outputs[: len(row)], states[: len(row)]

    def probabilities(self, sequences: Sequence[Tokens]) -> list[Array]:
        """For each sequence, of shape (length + 1, vocabulary): the chances of its first token, its second,
        and so on."""
        found = []
        with one_thread(with_torch=True):
            if self.memory and self.memory.is_stale:
                self.memory.refresh(lambda rows: np.array([states[-1] for _, states in self._forward(rows)]))
            for logits, states in self._forward([self._numbered(sequence) for sequence in sequences]):
                logits[:, _START] = -np.inf
                chances = self.memory.recall(states, softmax(logits)) if self.memory else softmax(logits)
                found.append(chances[:, 1:])
        return found

    def predict(self, sequence: Tokens) -> str:
        """The token that is likeliest to come next."""
        return self.vocabulary[int(self.probabilities([sequence])[0][-1].argmax())]
