import re
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn import datasets
from sklearn.linear_model import LogisticRegression

from indicant import InputError
from indicant.backends import Batch, Diverged, Model, Unsuited, cross_entropy, resolve, squared_error
from indicant.backends.protocol import Checked
from indicant.examples import example_path
from indicant.learners import DistinctionClassifier

IRIS = datasets.load_iris(return_X_y=True)


class Linear(Model):
    def __init__(self):
        self.parameters = np.linspace(-1, 1, 12)

    def forward(self, inputs):
        self.inputs = inputs
        return inputs @ self.parameters.reshape(4, 3)

    def backward(self, gradient):
        return (self.inputs.T @ gradient).ravel()


@pytest.mark.parametrize("name", ["sgd", "adam", "fisher"])
def test_steps_are_torchs(name):
    model = Linear()
    weights = torch.tensor(model.parameters.reshape(4, 3), requires_grad=True)
    kinds = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam, "fisher": lambda p, lr: torch.optim.RMSprop(p, lr, 0.95)}
    optimiser, learner = kinds[name]([weights], lr=0.05), resolve(f"{name}:rate=0.05").bind(model, cross_entropy)
    if name == "fisher":
        optimiser.state[weights] = {"step": torch.tensor(0.0), "square_avg": torch.ones_like(weights)}
    for _ in range(20):
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(torch.tensor(IRIS[0]) @ weights, torch.tensor(IRIS[1]))
        loss.backward()
        optimiser.step()
        assert learner.step(Batch(*IRIS)).loss == pytest.approx(loss.item())


def test_newton_finds_the_logistic_regression():
    class Convex(Linear):
        def penalty(self):
            return self.parameters @ self.parameters / 300, self.parameters / 150

        def curvature(self):
            p = torch.softmax(torch.tensor(self.forward(self.inputs)), 1).numpy()
            spread = p[:, :, None] * (np.eye(3) - p[:, None, :])
            return (np.einsum("ni,nj,nkl->ikjl", self.inputs, self.inputs, spread).reshape(12, 12) + np.eye(12)) / 150

    learner, batch = resolve("newton:tolerance=1e-9").bind(model := Convex(), cross_entropy), Batch(*IRIS)
    assert any(learner.step(batch).has_settled for _ in range(40))
    expected = LogisticRegression(fit_intercept=False, tol=1e-10, max_iter=2000).fit(*IRIS).coef_.T
    np.testing.assert_allclose(model.parameters.reshape(4, 3), expected, atol=1e-3)


def test_refusals_say_why():
    with pytest.raises(Unsuited, match="Hessian"):
        DistinctionClassifier("paper", backend="newton").fit(*IRIS)
    learner = Checked(resolve("sgd:rate=1e6"), Linear(), squared_error)
    with pytest.raises(Diverged, match="lower its rate"):
        for _ in range(100):
            learner.step(Batch(IRIS[0], np.eye(3)[IRIS[1]]))
    for text, message in (("sgd:speed=1", "settings are rate"), ("sgd:rate=fast", "must be a number")):
        with pytest.raises(InputError, match=message):
            resolve(text)


def test_the_docs_backend_works_as_a_plug_in(process, here):
    page = (Path(__file__).parents[2] / "docs" / "backends.md").read_text()
    source = re.search(r"```python file=rprop.py\n(.*?)```", page, re.DOTALL)[1]
    group, entry = re.search(r'entry-points\."(.*)"\]\n(.*)', page).groups()
    assert source.count("\n") <= 30
    here("rprop.py", source)
    Path("rprop-1.0.dist-info").mkdir()
    here("rprop-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: rprop\nVersion: 1.0\n")
    here("rprop-1.0.dist-info/entry_points.txt", f"[{group}]\n{entry.replace(chr(34), '')}\n")
    arguments = "learn", example_path("churn.csv"), "--target", "left", "--held-out", 0, "--backend"
    moving, frozen = (process(*arguments, f"rprop:largest={step}", PYTHONPATH=".") for step in (1, 0))
    assert moving.returncode == 0 and "complaints" in moving.stdout and moving.stdout != frozen.stdout
