"""What re-entrant rules do over time: fixed points, attractors, the three-valued solution, and traces."""

from indicant.rewrite.dynamics.analysis import Dynamics, analyse
from indicant.rewrite.dynamics.satisfying import fixed_points
from indicant.rewrite.dynamics.system import System
from indicant.rewrite.dynamics.trace import Trace, trace

__all__ = ["Dynamics", "System", "Trace", "analyse", "fixed_points", "trace"]
