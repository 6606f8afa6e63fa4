"""The ActPC agent with its controls and tabular Q-learning, on ten fresh seeds.

python benchmarks/agent.py [chain] [lake]
"""

import random
import sys

import gymnasium
import numpy as np
from common import header, row, timed

from indicant.learners.agent import ActPCAgent


class Chain(gymnasium.Env):
    """In each of 14 states, one of four actions leads on, and the others lead back to the start."""

    observation_space, action_space = gymnasium.spaces.Discrete(14), gymnasium.spaces.Discrete(4)

    def __init__(self, seed):
        self.right = np.random.default_rng(seed).integers(4, size=14)

    def reset(self, seed=None):
        self.state = self.steps = 0
        return 0, {}

    def step(self, action):
        self.state, self.steps = (self.state + 1) * int(action == self.right[self.state]), self.steps + 1
        return self.state, float(self.state == 13), self.state == 13, self.steps == 100, {}


class Shuffled(ActPCAgent):
    def surprise(self, seen):
        """Those of other situations that it has met."""
        met = [known[0].seen for known in self._outcomes.values()] or seen
        return super().surprise(np.array([met[i] for i in self.generator.integers(len(met), size=len(seen))]))


class OptimisticQ:
    """The rival: a table of action values that start at the greatest reward, so that what is untried looks best.

    Both worlds are deterministic, so each step replaces a value outright. The discount is the agent's.
    """

    def __init__(self, env, seed, discount=0.9):
        self.env, self.generator, self.discount = env, random.Random(seed), discount
        self.values = [[1.0] * env.action_space.n for _ in range(env.observation_space.n)]

    def act(self, state):
        best = max(self.values[state])
        return self.generator.choice([action for action, value in enumerate(self.values[state]) if value == best])

    def learn(self, steps):
        state, rewards = self.env.reset()[0], []
        for _ in range(steps):
            action = self.act(state)
            following, reward, has_ended, is_cut, _ = self.env.step(action)
            self.values[state][action] = reward + (0 if has_ended else self.discount * max(self.values[following]))
            state = self.env.reset()[0] if has_ended or is_cut else following
            rewards.append(reward)
        return rewards

    def play(self):
        state = self.env.reset()[0]
        while True:
            state, reward, has_ended, is_cut, _ = self.env.step(self.act(state))
            if has_ended or is_cut:
                return reward


def lake(seed):
    return gymnasium.make("FrozenLake-v1", map_name="8x8", is_slippery=False)


AGENTS = {
    "ActPC": ActPCAgent,
    "optimistic Q-learning": OptimisticQ,
    "no epistemic term": lambda env, seed: ActPCAgent(env, curiosity=0, seed=seed),
    "shuffled epistemic term": Shuffled,
}
WORLDS = {"chain": (Chain, 8000, list(AGENTS)), "lake": (lake, 30_000, list(AGENTS)[:3])}


def trial(world, kind, seed):
    make, steps, _ = WORLDS[world]
    agent = AGENTS[kind](make(seed), seed=seed)
    with timed() as learning:
        rewards = agent.learn(steps)
    return sum(rewards) > 0, agent.play() > 0, learning.cpu


if __name__ == "__main__":
    print(f"seeds from {(first := random.SystemRandom().randrange(1000, 10**6))}")
    for world in sys.argv[1:] or WORLDS:
        header(f"{world}, {WORLDS[world][1]:,} steps", "found the goal", "final policy succeeds", "CPU s each")
        for kind in WORLDS[world][2]:
            found, succeeds, seconds = np.sum([trial(world, kind, first + i) for i in range(10)], 0)
            row(kind, int(found), int(succeeds), seconds / 10)
