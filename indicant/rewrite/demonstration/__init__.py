"""Demonstrations: equations shown step by step, each step one named law at one place."""

from indicant.rewrite.demonstration.export import export
from indicant.rewrite.demonstration.prover import derive, prove, simplification_steps
from indicant.rewrite.demonstration.replay import FaultyStep, replay
from indicant.rewrite.demonstration.steps import Demonstration, Step

__all__ = ["Demonstration", "FaultyStep", "Step", "derive", "export", "prove", "replay", "simplification_steps"]
