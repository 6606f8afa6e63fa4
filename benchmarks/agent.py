"""The ActPC agent and its controls, on ten fresh seeds.

python benchmarks/agent.py [chain] [lake]
"""

import random
import sys
from multiprocessing import Pool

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


def lake(seed):
    return gymnasium.make("FrozenLake-v1", map_name="8x8", is_slippery=False)


AGENTS = {
    "ActPC": ActPCAgent,
    "no epistemic term": lambda env, seed: ActPCAgent(env, curiosity=0, seed=seed),
    "shuffled epistemic term": Shuffled,
}
WORLDS = {"chain": (Chain, 8000, list(AGENTS)), "lake": (lake, 30_000, list(AGENTS)[:2])}


def trial(world, kind, seed):
    make, steps, _ = WORLDS[world]
    agent = AGENTS[kind](make(seed), seed=seed)
    return sum(agent.learn(steps)) > 0, agent.play() > 0


if __name__ == "__main__":
    print(f"seeds from {(first := random.SystemRandom().randrange(1000, 10**6))}")
    for world in sys.argv[1:] or WORLDS:
        header(f"{world}, {WORLDS[world][1]:,} steps", "found the goal", "final policy succeeds", "seconds for all")
        for kind in WORLDS[world][2]:
            with Pool(2) as pool, timed() as runs:
                counts = np.sum(pool.starmap(trial, [(world, kind, first + i) for i in range(10)], 1), 0).tolist()
            row(kind, *counts, runs.wall)
