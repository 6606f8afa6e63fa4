"""The phases in which a network's units become concepts: noise and a rising slope make them crisp, and pruning few."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np

from indicant.backends import Backend, Batch, cross_entropy, squared_error
from indicant.backends.objectives import softmax
from indicant.backends.protocol import Checked
from indicant.lattice.memberships import ConceptNetwork, worthwhile
from indicant.runtime.devices import one_thread
from indicant.runtime.progress import Progress

_BATCH, _HELD_OUT, _JUDGED_ROWS = 256, 0.2, 10_000
_LEAST_GAIN = 0.003
_LASSO, _SPARSITY, _DECAY, _NOISE, _SLOPE = 2e-3, 1.5, 2.0, 1.5, 6.0


class _Phase(NamedTuple):
    share: float
    """Of the steps."""
    slopes: tuple[float, float]
    """As powers of the last slope."""
    pace: float
    lasso: float


_LINEAR, _JOINT = _Phase(0.25, (0, 0.3), 0.02, 1), _Phase(0.25, (0.3, 0.6), 0.01, 1)
_PRUNED, _FINAL = _Phase(0.2, (0.5, 0.8), 0.005, 0.3), _Phase(0.3, (0.7, 1), 0.002, 0)


@one_thread()
def train(
    network: ConceptNetwork,
    rows: Batch,
    *,
    are_classes: bool,
    clamped: int,
    max_concepts: int,
    steps: int,
    backend: Backend,
    generator: np.random.Generator,
    progress: Progress | None,
) -> None:
    """Fit the network, and drop the units that are not worth keeping. The last `clamped` inputs are concepts too."""
    count = len(rows.inputs)
    objective = cross_entropy if are_classes else squared_error
    held, taught = np.split(generator.permutation(count), [min(round(_HELD_OUT * count), _JUDGED_ROWS)])
    is_core = np.ones(len(network.units.is_kept) + clamped, bool)
    is_core[network.anchors.shape[1] : len(network.units.is_kept)] = False
    network.decay, network.sparsity, done = _DECAY / count, _SPARSITY / count, 0
    for phase in (_LINEAR, _JOINT, _PRUNED, _FINAL):
        network.middle.is_open, network.lasso, network.units.noise = (
            phase is not _LINEAR,
            _LASSO * phase.lasso,
            _NOISE,
        )
        learner, length = Checked(backend, network, objective), round(phase.share * steps)
        for step, power in enumerate(np.linspace(*phase.slopes, length).tolist()):
            network.step_size = phase.pace * min(1, 3 * (1 - step / length))
            network.learning_rate, network.units.slope = 15 * network.step_size, _SLOPE**power
            batch = taught if len(taught) <= _BATCH else taught[generator.integers(len(taught), size=_BATCH)]
            learner.step(Batch(rows.inputs[batch], rows.targets[batch]))
            if progress:
                progress("learning concepts", done := done + 1, steps)
        network.units.noise = 0
        if phase in (_JOINT, _PRUNED):
            sample, units = taught[:_JUDGED_ROWS], len(network.units.is_kept)
            memberships = network.units.forward(rows.inputs[sample])
            is_kept = np.append(network.units.is_kept, np.ones(clamped, bool))
            least = _LEAST_GAIN if phase is _PRUNED else _LEAST_GAIN / 2
            if phase is _JOINT and not _beats_chance(
                network, Batch(rows.inputs[held], rows.targets[held]), are_classes
            ):
                warnings.warn("no concept predicts held-out rows better than chance, so none is kept", stacklevel=4)
                least = np.inf
            is_kept = worthwhile(memberships >= 0.5, rows.targets[sample], is_kept, is_core, max_concepts, least)
            network.drop(is_kept[:units], memberships.mean(0))
            taught = generator.permutation(count)


def _beats_chance(network: ConceptNetwork, held: Batch, are_classes: bool) -> bool:
    """Whether the predictions for held-out rows go with their outcomes, by 2.5 standard errors."""
    outputs = network.forward(held.inputs)
    if len(outputs) < 10:
        return True  # too few to tell
    guesses = softmax(outputs) if are_classes else outputs
    guesses, truths = guesses - guesses.mean(0), held.targets - held.targets.mean(0)
    spread = np.sqrt(((guesses.T @ guesses) * (truths.T @ truths)).sum() / (len(outputs) - 1))  # under shuffling
    return bool((guesses * truths).sum() > 2.5 * spread)
