"""How far predictive coding's updates are from backpropagation's."""

from dataclasses import dataclass, field

import numpy as np

from indicant.backends.predictive_coding import PredictiveCoding


@dataclass(frozen=True)
class Compared(PredictiveCoding):
    """Learns as predictive coding does, and notes each step's cosine with the gradient at the same weights and batch.

    Both are taken before Adam rescales them.
    """

    cosines: list[float] = field(default_factory=list)

    def local_slopes(self, model, outputs, pull):
        gradient = model.backward(pull(outputs)).astype(float)
        errors = super().local_slopes(model, outputs, pull)
        slopes = model.gradient.astype(float)
        self.cosines.append(slopes @ gradient / (np.linalg.norm(slopes) * np.linalg.norm(gradient)))
        return errors

    def summary(self):
        """The median, the first percentile and the least."""
        return [f"{cosine:.5f}" for cosine in np.percentile(self.cosines, [50, 1, 0])]
