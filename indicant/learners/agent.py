"""An ActPC agent (ActPC-Geom, section 2.1): predictive-coding circuits for its world model and for two kinds of value.

Instrumental reward comes from the environment. Epistemic reward is the error with which one circuit of the world
model predicts the other. It is high for an action that has seldom been tried in a situation, and unlike the error on
an outcome it is known before the action is taken.
"""

from __future__ import annotations

from collections import deque
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from indicant.backends import Backend, Batch, resolve, squared_error
from indicant.backends.network import Network
from indicant.backends.protocol import Array, Checked
from indicant.errors import InputError
from indicant.runtime.devices import one_thread
from indicant.runtime.progress import Progress

_HIDDEN, _BATCH, _EVERY, _REFRESH = 64, 32, 4, 10
_SITUATIONS, _OUTCOMES, _SETTLING = 20_000, 20, 1000
# A quicker world model does not settle: its circuits drift apart again on what they know.
_RANDOM_SHARE, _TEMPERATURE, _PACE, _WORLD_PACE = 0.02, 0.03, 0.003, 0.002
_GAP = 0.5


class Transition(NamedTuple):
    seen: Array
    action: int
    reward: float
    following: Array
    goes_on: bool


class _Values:
    """Action values, learned towards a copy of themselves that is refreshed now and then."""

    def __init__(self, sizes: list[int], generator: np.random.Generator, backend: Backend, discount: float) -> None:
        self.network, self.discount = Network.dense(sizes, generator), discount
        self.network.layers[-1].matrix[:] = 0
        self.network.step_size, self.target = _PACE, deepcopy(self.network)
        self.learner = Checked(backend, self.network, self._error)

    @staticmethod
    def _error(outputs: Array, targets: Array) -> tuple[float, Array]:
        """Only the action that was taken has a target."""
        return squared_error(outputs, np.where(np.isnan(targets), outputs, targets))

    def learn(self, batch: Transition, rewards: Array | float, floors: Array | float = -np.inf) -> None:
        """`floors` are what each action that may follow is worth at least."""
        best, rows = np.maximum(self.network.forward(batch.following), floors).argmax(1), np.arange(len(batch.seen))
        ahead = np.maximum(self.target.forward(batch.following), floors)
        targets = np.full_like(ahead, np.nan)
        targets[rows, batch.action] = rewards + self.discount * ahead[rows, best] * batch.goes_on
        # Advantage learning (Baird) widens the gaps between actions, which far from a reward are below the error.
        here = self.target.forward(batch.seen)
        targets[rows, batch.action] -= _GAP * (here.max(1) - here[rows, batch.action])
        self.learner.step(Batch(batch.seen, targets))


class ActPCAgent:
    """For a Gymnasium environment with discrete actions. `curiosity` weighs the epistemic value; 0 removes it."""

    def __init__(
        self,
        env: Any,
        curiosity: float = 1.0,
        discount: float = 0.9,
        backend: str | Backend = "predictive-coding",
        seed: int = 0,
    ) -> None:
        try:
            from gymnasium import spaces
        except ImportError:
            raise InputError("the agent needs Gymnasium: pip install gymnasium") from None
        if not isinstance(env.action_space, spaces.Discrete):
            raise InputError(f"the agent needs discrete actions, not {env.action_space}")
        self.env, self.curiosity, self.generator = env, curiosity, np.random.default_rng(seed)
        self._flatten, self._actions = spaces.flatten, np.eye(int(env.action_space.n), dtype=np.float32)
        width, count, rule = spaces.flatdim(env.observation_space), len(self._actions), resolve(backend)
        self.world = [Network.dense([width * count, _HIDDEN, width], self.generator) for _ in range(2)]
        for circuit in self.world:  # they start far apart
            circuit.layers[0].matrix *= np.sqrt(width * count / 2)
            circuit.step_size = _WORLD_PACE
        self._world_learners = [Checked(rule, circuit, squared_error) for circuit in self.world]
        self.instrumental, self.epistemic = (
            _Values([width, _HIDDEN, count], self.generator, rule, discount) for _ in range(2)
        )
        self._outcomes: dict[tuple[bytes, int], deque[Transition]] = {}
        self._situations: deque[tuple[bytes, int]] = deque()
        self._updates = 0

    def _encoded(self, observation: Any) -> Array:
        return np.asarray(self._flatten(self.env.observation_space, observation), np.float32)

    def act(self, observation: Any) -> int:
        """The action that is best for reward alone."""
        return int(
            self.env.action_space.start + self.instrumental.network.forward(self._encoded(observation)[None]).argmax()
        )

    def _explore(self, seen: Array) -> int:
        if self.generator.random() < _RANDOM_SHARE:
            return int(self.generator.integers(len(self._actions)))
        values = self.instrumental.network.forward(seen[None])
        if self.curiosity:
            values = values + self.curiosity * np.maximum(
                self.surprise(seen[None]), self.epistemic.network.forward(seen[None])
            )
        return int((values + _TEMPERATURE * self.generator.gumbel(size=values.shape)).argmax())

    def _remember(self, transition: Transition) -> None:
        if (key := (transition.seen.tobytes(), transition.action)) not in self._outcomes:
            self._outcomes[key] = deque(maxlen=_OUTCOMES)
            self._situations.append(key)
            if len(self._situations) > _SITUATIONS:
                del self._outcomes[self._situations.popleft()]
        self._outcomes[key].append(transition)

    def _inputs(self, seen: Array, actions: Array) -> Array:
        """Each action has its own copy of the observation, so that trying one says nothing of the others."""
        return np.asarray((self._actions[actions][:, :, None] * seen[:, None]).reshape(len(seen), -1))

    def surprise(self, seen: Array) -> Array:
        """The epistemic reward of each action, for each of some observations."""
        count = len(self._actions)
        inputs = self._inputs(np.repeat(seen, count, 0), np.tile(np.arange(count), len(seen)))
        first, second = (circuit.forward(inputs) for circuit in self.world)
        return np.asarray(np.minimum(((first - second) ** 2).sum(1), 1).reshape(-1, count))

    def _update(self, is_curious: bool) -> None:
        def stacked(transitions: list[Transition]) -> Transition:
            return Transition._make(map(np.array, zip(*transitions, strict=True)))

        # Each situation is replayed equally often, so that what is rare is not drowned.
        draws = self.generator.integers(2**31, size=(_BATCH, 2)).tolist()
        outcomes = ((self._outcomes[self._situations[i % len(self._situations)]], j) for i, j in draws)
        batch = stacked([known[j % len(known)] for known, j in outcomes])
        self.instrumental.learn(batch, np.asarray(batch.reward))
        if is_curious:
            for learner in self._world_learners:
                learner.step(Batch(self._inputs(batch.seen, np.asarray(batch.action)), batch.following))
            self.epistemic.learn(batch, 0.0, self.surprise(batch.following))
        self._updates += 1
        for values in (self.instrumental, self.epistemic) if self._updates % _REFRESH == 0 else ():
            values.target.parameters[:] = values.network.parameters

    @one_thread()
    def learn(self, steps: int, progress: Progress | None = None) -> list[float]:
        """Live for so many steps. Returns each finished episode's reward."""
        seen, total, totals = self._encoded(self.env.reset(seed=int(self.generator.integers(2**31)))[0]), 0.0, []
        for step in range(steps):
            action = self._explore(seen)
            observation, reward, has_ended, is_cut, _ = self.env.step(int(self.env.action_space.start + action))
            self._remember(
                Transition(seen, action, float(reward), following := self._encoded(observation), not has_ended)
            )
            seen, total = following, total + float(reward)
            if has_ended or is_cut:
                totals.append(total)
                seen, total = self._encoded(self.env.reset()[0]), 0.0
            if step % _EVERY == 0:
                self._update(bool(self.curiosity))
            if progress:
                progress("living", step, steps)
        # At full pace the values jitter by more than a wasted step costs, and a greedy policy can go round in a circle.
        for pace in np.linspace(_PACE, 0, _SETTLING if steps else 0).tolist():
            self.instrumental.network.step_size = pace
            self._update(is_curious=False)
        self.instrumental.network.step_size = _PACE
        return totals

    def play(self, max_steps: int = 1000) -> float:
        """The reward of one episode under `act`, without learning."""
        observation, total = self.env.reset()[0], 0.0
        for _ in range(max_steps):
            observation, reward, has_ended, is_cut, _ = self.env.step(self.act(observation))
            total += float(reward)
            if has_ended or is_cut:
                break
        return total
