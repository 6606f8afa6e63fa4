"""Sharing: what recurs across a rule set is factored into registry entries."""

from indicant.rewrite.sharing.entries import share

__all__ = ["share"]
