"""Make rules smaller and prove it: a toolkit for symbolic and compositional reasoning."""

from indicant.errors import InputError, Undecided
from indicant.forms import Form, RuleSet, parse
from indicant.rewrite import equivalent, simplify

__version__ = "0.1.0"
__all__ = ["Form", "InputError", "RuleSet", "Undecided", "equivalent", "parse", "simplify"]
