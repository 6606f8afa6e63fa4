"""An ActPC agent learns to cross a frozen lake. It needs Gymnasium: pip install gymnasium."""

import gymnasium

from indicant.learners.agent import ActPCAgent

agent = ActPCAgent(gymnasium.make("FrozenLake-v1", is_slippery=False))
episodes = agent.learn(6000)
print(f"it reached the goal in {sum(episodes):.0f} of {len(episodes)} episodes")
print(f"its final policy earns {agent.play():.0f}")
