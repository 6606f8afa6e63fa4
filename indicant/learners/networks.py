"""A layered classifier, trained by predictive coding unless another backend is chosen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import check_random_state

from indicant.backends import Backend, Batch, cross_entropy, resolve
from indicant.backends.network import Network
from indicant.backends.objectives import reinforcement, softmax
from indicant.backends.protocol import Array, Checked
from indicant.errors import InputError
from indicant.learners.estimators import TableEstimator, checked_classes, checked_labels, class_numbers
from indicant.learners.features import Standardiser
from indicant.runtime.devices import one_thread
from indicant.runtime.progress import Progress


class PredictiveCodingClassifier(ClassifierMixin, TableEstimator):  # type: ignore[misc]
    """With `backend="adam"` it is the same network under backpropagation."""

    network_: Network
    standardiser_: Standardiser
    loss_curve_: list[float]

    def __init__(
        self,
        hidden: Sequence[int] = (64,),
        *,
        backend: str | Backend = "predictive-coding",
        epochs: int = 60,
        batch_size: int = 32,
        decay: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.hidden, self.backend, self.epochs = hidden, backend, epochs
        self.batch_size, self.decay, self.random_state = batch_size, decay, random_state

    def _begin(self, X: Any, y: Any, classes: Any) -> tuple[Array, Array]:
        if min(self.epochs, self.batch_size, *self.hidden) < 1:
            raise InputError("epochs, batch_size and the hidden layers' sizes must be at least 1")
        labels = checked_labels(y, len(values := self._learn_values(X)))
        self.classes_ = checked_classes(labels if classes is None else classes)
        self.standardiser_ = Standardiser.of(self.features_, values)
        self._generator = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        sizes = [len(self.standardiser_.means), *self.hidden, len(self.classes_)]
        self.network_, self.loss_curve_ = Network.dense(sizes, self._generator, self.decay), []
        self.network_.labels = self.classes_.tolist()
        self._learner, self._rewarded = (
            Checked(resolve(self.backend), self.network_, o) for o in (cross_entropy, reinforcement)
        )
        return self.standardiser_(values).astype(np.float32), class_numbers(self.classes_, labels)

    def _inputs(self, X: Any) -> Array:
        values = self._values(X)
        return self.standardiser_(values).astype(np.float32)

    def _pass(self, learner: Checked, inputs: Array, targets: Array, order: Array) -> None:
        batches = np.split(order, range(self.batch_size, len(order), self.batch_size))
        self.loss_curve_.append(float(np.mean([learner.step(Batch(inputs[b], targets[b])).loss for b in batches])))

    def fit(self, X: Any, y: Any, progress: Progress | None = None) -> Self:
        inputs, labels = self._begin(X, y, None)
        with one_thread():
            for epoch in range(self.epochs):
                pace = min(1, 3 * (1 - epoch / self.epochs))  # the last third slows down
                self.network_.step_size, self.network_.learning_rate = (
                    pace * Network.step_size,
                    pace * Network.learning_rate,
                )
                self._pass(self._learner, inputs, labels, self._generator.permutation(len(labels)))
                if progress:
                    progress("learning", epoch, self.epochs)
        self.network_.step_size, self.network_.learning_rate = Network.step_size, Network.learning_rate
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn online, from one row or many. The first call's rows set the scale of the inputs."""
        if hasattr(self, "network_"):
            inputs = self._inputs(X)
            labels = class_numbers(self.classes_, checked_labels(y, len(inputs)))
        else:
            inputs, labels = self._begin(X, y, classes)
        self._pass(self._learner, inputs, labels, np.arange(len(labels)))
        return self

    def reinforce(self, X: Any, choices: Any, rewards: Any) -> Self:
        """Go on learning from rewards alone: each row's is for the class that was chosen from `predict_proba`."""
        inputs = self._inputs(X)
        chosen = class_numbers(self.classes_, checked_labels(choices, len(inputs)))
        table = np.eye(len(self.classes_), dtype=np.float32)[chosen] * np.asarray(rewards, np.float32).reshape(-1, 1)
        self._pass(self._rewarded, inputs, table, np.arange(len(table)))
        return self

    def predict_proba(self, X: Any) -> Array:
        inputs = self._inputs(X).astype(float)
        return softmax(self.network_.forward(inputs))

    def predict(self, X: Any) -> Array:
        best = self.predict_proba(X).argmax(1)
        return np.asarray(self.classes_[best])
