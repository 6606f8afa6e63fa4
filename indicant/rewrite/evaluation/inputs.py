"""The cells of a table as the values of a rule set's atoms."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indicant.errors import InputError, raise_all
from indicant.forms.conditions import Comparison, Opaque
from indicant.forms.form import REENTRY, Form
from indicant.forms.ruleset import RuleSet
from indicant.forms.terms import Operation, Variable, variables_of
from indicant.forms.variables import subject
from indicant.proof.encoding import Encoding
from indicant.rewrite.evaluation import arithmetic
from indicant.tables.columns import Column, Indices, position
from indicant.tables.schema import Numbers, categories, interpret
from indicant.tables.table import Table

Flags = NDArray[np.bool_]


class Inputs(NamedTuple):
    values: dict[Form, Flags]
    """For each atom of the encoding."""
    missing: dict[Form, Flags]
    """For each of those atoms, and for each comparison."""
    fractional: dict[str, Flags]
    """For each integer variable, the rows in which it is not whole."""
    uncomputed: list[str]
    """The opaque conditions that the table says nothing about."""


def _header(leaf: Form) -> str:
    return "@" * (leaf.kind is REENTRY) + subject(leaf)


def column_names(leaves: Sequence[Form]) -> list[str]:
    """The headers that the leaves may need."""
    names = list(map(_header, leaves))
    terms = (leaf.condition.term for leaf in leaves if isinstance(leaf.condition, Opaque))
    return names + [name for term in terms if arithmetic.is_arithmetic(term) for name in variables_of(term)]


def read_inputs(
    table: Table, leaves: Sequence[Form], needed: Container[Form], encoding: Encoding, rules: RuleSet
) -> Inputs:
    """Raises an InputError that lists every absent column, and the first bad cell of every other."""
    inputs = Inputs({}, {}, {}, [])
    groups: dict[object, list[Form]] = {}
    for leaf in leaves:
        groups.setdefault(subject(leaf) if isinstance(leaf.condition, Comparison) else encoding(leaf), []).append(leaf)
    faults: dict[str, InputError] = {}  # several conditions may meet the same cell
    for about, group in groups.items():
        name = _header(group[0])
        try:
            # What only assumptions mention need not be in the table: it is then missing on every row.
            if (
                not any(leaf in needed for leaf in group)
                and not isinstance(group[0].condition, Opaque)
                and not table.find(name)
            ):
                atoms = [about] if isinstance(about, Form) else encoding.selectors[name]
                inputs.values.update(dict.fromkeys(atoms, np.zeros(len(table), bool)))
                inputs.missing.update(dict.fromkeys([*atoms, *group], np.ones(len(table), bool)))
            elif isinstance(about, Form):
                truths = _truths(table, group, inputs)
                inputs.values[about], inputs.missing[about] = truths == 1, np.isnan(truths)
            else:
                _read_variable(table.column(name), name, group, encoding, rules, inputs)
        except InputError as fault:
            faults[str(fault)] = fault
    raise_all(list(faults.values()))
    return inputs


def _truths(table: Table, spellings: list[Form], inputs: Inputs) -> NDArray[np.floating]:
    leaf = spellings[0]
    if not isinstance(leaf.condition, Opaque):
        return table.column(_header(leaf)).truths()
    for column in table.columns:
        if any("".join(column.name.split()) == "".join(each.name.split()) for each in spellings):
            return column.truths()
    term = leaf.condition.term
    if isinstance(term, Operation) and arithmetic.is_arithmetic(term):
        match term:
            case Operation("==" | "!=", (Variable(name), Variable("null"))) if tested := table.find(name):
                return np.asarray(_is_null(tested) == (term.operator == "=="), float)
        if all(map(table.find, names := variables_of(term))):
            return arithmetic.truths(term, table, {name: table.column(name) for name in names})
    inputs.uncomputed.append(leaf.name)
    return np.full(len(table), np.nan)


def _is_null(column: Column) -> Flags:
    """As the learners see it: "-" and "none" are missing among numbers and dates, but may be categories."""
    try:
        held = interpret(column)
    except InputError:
        held = categories(column)
    return np.asarray(np.isnan(held.values) if isinstance(held, Numbers) else held.codes < 0)


def _looked_up(table: Indices, positions: Indices) -> Indices:
    """`table[positions]`. Bytes are translated several times as fast as numpy indexes with them."""
    if table.itemsize > 1 or positions.itemsize > 1:
        return table.take(positions)
    return np.frombuffer(positions.tobytes().translate(table.tobytes().ljust(256, b"\0")), table.dtype)


def _read_variable(
    column: Column, variable: str, leaves: list[Form], encoding: Encoding, rules: RuleSet, inputs: Inputs
) -> None:
    conditions = [leaf.condition for leaf in leaves if isinstance(leaf.condition, Comparison)]
    constants = sorted({constant.value for condition in conditions for constant in condition.constants})
    samples = np.zeros(2 * len(constants) + 1, np.min_scalar_type(2 * len(constants) + 1))
    for value, sample in encoding.choices[variable].items():
        is_other_string = isinstance(value, str) and position(constants, value) % 2 == 0
        samples[-1 if is_other_string else position(constants, value)] = sample
    positions = column.positions(constants, is_exact=variable in rules.exact_variables)
    chosen, missing = _looked_up(samples, positions), positions < 0
    for bit, selector in enumerate(encoding.selectors[variable]):
        inputs.values[selector] = chosen & 1 << bit != 0
    inputs.missing.update(dict.fromkeys([*encoding.selectors[variable], *leaves], missing))
    if variable in rules.integers:
        inputs.fractional[variable] = (np.floor(numbers := column.numbers()) != numbers) & ~missing
