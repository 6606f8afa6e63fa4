"""The minimiser: covers, factoring and resynthesis under don't-cares, for one rule at a time."""

from indicant.minimise.windows import minimise

__all__ = ["minimise"]
