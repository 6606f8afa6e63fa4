"""Irredundant sums of products from decision diagrams: Minato and Morreale's ISOP.

Minato, "Fast generation of irredundant sum-of-products forms from binary decision diagrams", 1992.
In OxiDD, `f.imp_strict(g)` is `~f & g` in one step.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from indicant.minimise.diagrams import MAX_VARIABLES, Diagrams, TooLarge
from indicant.minimise.factoring import Cube, cube_of

if TYPE_CHECKING:
    from oxidd.bcdd import BCDDFunction as BDD

_CUBE_OF_LITERAL = [cube_of([literal]) for literal in range(2 * MAX_VARIABLES)]

_Tree: TypeAlias = "tuple[int, _Tree | None, _Tree | None, _Tree | None] | tuple[()]"
"""A cover's top variable, then its cubes that have the variable negated, plain and not at all. `()` is the cube 1."""
_Isop: TypeAlias = "tuple[BDD, int, _Tree]"
"""A cover's function, its number of cubes, and its tree. Cubes are listed only once they are known to be few."""


class Covers:
    """Finds covers that lie between a lower and an upper bound, and pays a step for each pair of bounds that is new.

    With `a b` required and `a` allowed, one literal is enough:

    >>> from indicant.minimise.budget import Budget
    >>> from indicant.minimise.factoring import literals_of
    >>> diagrams = Diagrams(Budget(100), max_nodes=100)
    >>> a, b = diagrams.of(0), diagrams.of(2)
    >>> [literals_of(cube) for cube in Covers(diagrams).between(a & b, a, max_cubes=10)]
    [[0]]
    """

    def __init__(self, diagrams: Diagrams) -> None:
        self.budget = diagrams.budget
        self._literals = diagrams.literals
        self._false = diagrams.false
        self._tautology: _Isop = diagrams.true, 1, ()
        self._known: dict[tuple[BDD, BDD], _Isop] = {}

    def exists(self, lower: BDD, upper: BDD, max_cubes: int) -> bool:
        """Whether `between` would find a cover."""
        return not lower.satisfiable() or self._tree(lower, upper, max_cubes) is not None

    def between(self, lower: BDD, upper: BDD, max_cubes: int) -> list[Cube] | None:
        """Prime cubes, none redundant, whose sum lies between `lower` and `upper`. None if there are too many."""
        if not lower.satisfiable():
            return []
        tree = self._tree(lower, upper, max_cubes)
        return None if tree is None else _cubes(tree)

    def _tree(self, lower: BDD, upper: BDD, max_cubes: int) -> _Tree | None:
        known_before = len(self._known)
        try:
            _, _, tree = self._isop(lower, upper, max_cubes)
        except TooLarge:
            return None
        finally:
            self.budget.left -= len(self._known) - known_before
        return tree

    def _isop(self, lower: Any, upper: Any, max_cubes: int) -> _Isop:
        """`lower` must not be false. Callers test that, since most calls would otherwise do nothing else."""
        if upper.valid():
            return self._tautology
        bounds = lower, upper
        isop = self._known.get(bounds)
        if isop is None:
            lower_top, upper_top = lower.node_var(), upper.node_var()
            top = lower_top if lower_top < upper_top else upper_top
            lower1, lower0 = lower.cofactors() if lower_top == top else (lower, lower)
            negative = positive = neither = None
            function, count = self._false, 0
            # What is required on one side of the top variable, and forbidden on the other, needs that literal.
            if upper_top == top:
                upper1, upper0 = upper.cofactors()
                if (needed := upper1.imp_strict(lower0)).satisfiable():
                    covered, count, negative = self._isop(needed, upper0, max_cubes)
                    function = self._literals[2 * top + 1] & covered
                    lower0 = covered.imp_strict(lower0)
                if (needed := upper0.imp_strict(lower1)).satisfiable():
                    covered, more, positive = self._isop(needed, upper1, max_cubes - count)
                    function, count = self._literals[2 * top].ite(covered, function), count + more
                    lower1 = covered.imp_strict(lower1)
            # What is left is allowed on both sides, so its cubes do without the variable.
            if (needed := lower0 | lower1).satisfiable():
                allowed = upper0 & upper1 if upper_top == top else upper
                covered, more, neither = self._isop(needed, allowed, max_cubes - count)
                function, count = function | covered, count + more
            isop = self._known[bounds] = function, count, (top, negative, positive, neither)
        else:
            _, count, _ = isop
        if count > max_cubes:
            raise TooLarge
        return isop


def _cubes(tree: _Tree) -> list[Cube]:
    """A cube for each path to a leaf, depth first."""
    cubes: list[Cube] = []
    stack = [(tree, 0)]
    while stack:
        tree, path = stack.pop()
        while tree:  # the first branch is followed at once, and the others wait on the stack
            variable, negative, positive, neither = tree
            if neither is not None:
                stack.append((neither, path))
            if negative is not None:
                if positive is not None:
                    stack.append((positive, path | _CUBE_OF_LITERAL[2 * variable]))
                tree, path = negative, path | _CUBE_OF_LITERAL[2 * variable + 1]
            elif positive is not None:
                tree, path = positive, path | _CUBE_OF_LITERAL[2 * variable]
            else:
                tree, path = stack.pop()
        cubes.append(path)
    return cubes
