import gymnasium
import numpy as np
import pytest

from indicant import InputError
from indicant.learners.agent import ActPCAgent


class Lock(gymnasium.Env):
    """Nine right actions in a row open it. Actions are numbered from 1."""

    observation_space, action_space = gymnasium.spaces.Discrete(10), gymnasium.spaces.Discrete(4, start=1)

    def reset(self, seed=None):
        self.state = 0
        return 0, {}

    def step(self, action):
        self.state = (self.state + 1) * int(action == 1 + self.state * 3 % 4)
        return self.state, float(self.state == 9), self.state == 9, False, {}


def test_only_curiosity_opens_the_lock():
    curious, plain = (sum(ActPCAgent(Lock(), curiosity).learn(5000)) for curiosity in (1, 0))
    assert curious > 20 and plain == 0


def test_what_has_been_tried_is_no_surprise():
    agent = ActPCAgent(Lock())
    agent.learn(1500)
    first, *_, unreached = agent.surprise(np.eye(10, dtype=np.float32))
    assert first.max() < 0.1 and unreached.min() > 0.5


def test_vectors_are_observed_and_continuous_actions_refused():
    runs = [ActPCAgent(gymnasium.make("CartPole-v1"), seed=3).learn(300) for _ in range(2)]
    assert runs[0] == runs[1] and 0 < sum(runs[0]) <= 300
    with pytest.raises(InputError, match="discrete actions"):
        ActPCAgent(gymnasium.make("Pendulum-v1"))
