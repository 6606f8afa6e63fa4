"""The minimiser: forms in, smaller forms out. It knows no file and no notation, and this is all of its interface."""

from indicant.minimise.algebra import Algebra, Function
from indicant.minimise.budget import Budget, Effort
from indicant.minimise.sharing.entries import can_share, share
from indicant.minimise.windows import minimise

__all__ = ["Algebra", "Budget", "Effort", "Function", "can_share", "minimise", "share"]
