"""Random rules with their meaning, and brute force, none of which uses the product's own evaluation."""

import itertools
import re

from hypothesis import strategies as st

from indicant.forms import MARK, VOID, Kind, atom, call, cross

NAMES = "abcdef"


def forms(names=NAMES, max_leaves=25, constants=True):
    leaves = [atom(name) for name in names] * 3 + [VOID, MARK] * constants
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: (
            inner.map(cross)
            | st.lists(inner, min_size=2, max_size=4).map(call).map(cross)
            | st.lists(inner, min_size=2, max_size=3).map(call)
        ),
        max_leaves=max_leaves,
    )


def value(form, case):
    """Spencer-Brown's arithmetic, read off the form. References are looked up under their @ name."""
    if form.kind in (Kind.ATOM, Kind.REENTRY):
        return case["@" * (form.kind is Kind.REENTRY) + form.name]
    if form.kind is Kind.CROSS:
        return not value(form.parts[0], case)
    return form is MARK or any(value(part, case) for part in form.parts)


def cases(names=NAMES):
    return [dict(zip(names, row, strict=True)) for row in itertools.product([False, True], repeat=len(names))]


def table(form, names=NAMES):
    return [value(form, case) for case in cases(names)]


def random_rule(generator, leaves, count):
    """Infix text with `count` leaves, which is also a Python expression."""
    if count == 1:
        leaf = leaves() if callable(leaves) else generator.choice(leaves)
        return f"(not {leaf})" if generator.random() < 0.3 else leaf
    left = generator.randint(1, count - 1)
    operator = generator.choice(["and", "or"])
    return f"({random_rule(generator, leaves, left)} {operator} {random_rule(generator, leaves, count - left)})"


def run(text, case):
    """Python's own reading of rules that a test wrote with and, or and not. Each line may use those above it."""
    scope = {"true": True, "false": False, **case}
    for line in text.splitlines():
        if (rule := re.match(r"(@?\w+) = (.*)", line)) is not None:
            name, expression = (part.replace("@", "entry_") for part in rule.groups())
            scope[name] = bool(eval(expression, {}, scope))
    return scope


# Values at, between and beyond every constant that `random_comparison` uses.
DOMAINS = {
    "x": [0.5, 1, 1.5, 2, 2.5, 3, 3.5],
    "n": [0, 1, 2, 3, 4, 5, 6, 7],
    "t": ["a", "b", "c", "z"],
    "p": [False, True],
}
WORLDS = [dict(zip(DOMAINS, row, strict=True)) for row in itertools.product(*DOMAINS.values())]


def random_comparison(generator):
    """A test of the real x, the integer n, the string t or the flag p."""
    variable = generator.choice("xxnntp")
    if variable == "p":
        return "p"
    constants = {"x": ["1", "2", "2.0", "3"], "n": ["1", "2", "2.5", "4", "6"], "t": ["'a'", '"b"', "'c'"]}[variable]
    relation = generator.choice(["==", "!=", "in", "not in"] + ["<", "<=", ">", ">=", "range"] * 2 * (variable != "t"))
    if relation == "range":
        return "({} <= {v} < {})".format(*sorted(generator.sample(constants, 2)), v=variable)
    if relation.endswith("in"):
        return f"({variable} {relation} [{', '.join(generator.sample(constants, 2))}])"
    return "({} {r} {})".format(*generator.sample([variable, generator.choice(constants)], 2), r=relation)


def random_policy(generator, rules=3, size=6):
    """The text of a rule set, and the worlds that its assumption allows."""

    def condition(count):
        return random_rule(generator, lambda: random_comparison(generator), count)

    assumed, allowed = "true", WORLDS
    while generator.random() < 0.5:
        candidate = f"{condition(2)} or {condition(1)}"
        if worlds := [world for world in WORLDS if eval(candidate, {}, world)]:
            assumed, allowed = candidate, worlds
    lines = [f"r{i} = {condition(generator.randint(1, size))}" for i in range(rules)]
    return "\n".join(["integer n", f"assume {assumed}", *lines, ""]), allowed
