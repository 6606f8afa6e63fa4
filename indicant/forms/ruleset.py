"""A set of named rules, with its registry, assumptions and comments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from indicant.errors import InputError, Place, raise_all
from indicant.forms.conditions import Comparison
from indicant.forms.expressions import Expression
from indicant.forms.form import ATOM, MAX_SHOWN, REENTRY, Form, atom, reentry, walk
from indicant.forms.registry import Registry, on_cycles
from indicant.forms.statements import DECLARED_TYPES, Assumption, Declaration, Formula, Keyword, Rule, Statement
from indicant.forms.trees import class_forms
from indicant.forms.variables import leaf_text, subject, type_of
from indicant.names import fold_text
from indicant.storage.files import Encoding, StrPath


class Structure(Enum):
    """What the names of a rule set mean."""

    RULES = "rules"
    NETWORK = "network"
    """Every name is the current state of a node."""
    CIRCUIT = "circuit"
    """Entries are wires, whose names mean nothing."""


class Origin(NamedTuple):
    """What a rule set remembers of its file besides the statements."""

    format: str = "rules"
    file: str = ""
    encoding: Encoding = Encoding()
    inputs: tuple[str, ...] = ()
    """Declared inputs, or all the nodes of a Boolean network. They survive even when no rule needs them."""
    outputs: tuple[str, ...] = ()
    model: str = ""
    structure: Structure = Structure.RULES
    sheet: Any = None
    """The table that the rules stand in, which only its dialect looks into."""
    facts: tuple[Assumption | Declaration, ...] = ()
    """From another file. They apply, but are written only where a result rests on them."""


class RuleSet(Mapping[str, Form]):
    """An immutable mapping from the names of rules to their forms. Text is read in the infix notation.

    >>> rules = RuleSet({"alarm": "smoke & !test_mode"})
    >>> rules["alarm"], rules.literals
    (parse('((smoke) test_mode)'), 2)
    """

    statements: tuple[Statement, ...]
    origin: Origin

    def __init__(
        self,
        rules: Mapping[str, Form | str] | None = None,
        registry: Mapping[str, Form | str] | None = None,
        assumptions: Iterable[Form | str] = (),
        integers: Iterable[str] = (),
        exact: Iterable[str] = (),
    ) -> None:
        declarations = Declaration("integer", tuple(integers)), Declaration("exact", tuple(exact))
        self.statements = (
            *(declaration for declaration in declarations if declaration.names),
            *(Assumption(**self._formula(given)) for given in assumptions),
            *(Rule(head=reentry(key), **self._formula(given)) for key, given in (registry or {}).items()),
            *(Rule(head=atom(name), **self._formula(given)) for name, given in (rules or {}).items()),
        )
        self.origin = Origin()
        raise_all(self.faults())

    @staticmethod
    def _formula(given: Form | str) -> dict[str, Any]:
        from indicant.dialects.statements import read_source

        if isinstance(given, Form):
            return {"form": given}
        source = read_source(given.strip(), "rules")
        return {"form": source.written.form, "expression": source.written.expression, "source": source}

    def rewritten(self, changes: Mapping[Form, Form | Expression]) -> RuleSet:
        """With new forms or expressions for some rules, by their heads."""
        statements = (
            s.rewritten(changes[s.head]) if isinstance(s, Rule) and s.head in changes else s for s in self.statements
        )
        return RuleSet.of(statements, self.origin)

    @classmethod
    def of(cls, statements: Iterable[Statement], origin: Origin) -> RuleSet:
        """A rule set of ready statements, unchecked: see `faults`."""
        rules = cls.__new__(cls)
        rules.statements, rules.origin = tuple(statements), origin
        return rules

    @classmethod
    def read(cls, path: StrPath, format: str | None = None, **options: Any) -> RuleSet:
        """Read a file, whose extension gives the format unless `format` does. For options see `Options`."""
        from indicant.dialects import formats
        from indicant.dialects.options import Options

        return formats.read(path, format, Options(**options))

    @classmethod
    def parse(cls, text: str, format: str = "rules", **options: Any) -> RuleSet:
        """Read the text of a file."""
        from indicant.dialects import formats
        from indicant.dialects.options import Options

        return formats.load(text.encode(), "", format, Options(**options))

    @classmethod
    def from_sklearn(
        cls, tree: Any, feature_names: Sequence[str] | None = None, class_names: Sequence[str] | None = None
    ) -> RuleSet:
        """A rule for each class of a fitted DecisionTreeClassifier, which predicts as it does on complete rows."""
        return cls(class_forms(tree, feature_names, class_names))

    def write(self, path: StrPath, format: str | None = None) -> None:
        """Write a file, whole or not at all."""
        from indicant.dialects import formats

        formats.write(self, path, format)

    def to_text(self, format: str | None = None) -> str:
        """The text of a file, by default in the format that the rules were read from."""
        from indicant.dialects import formats

        return formats.to_text(self, format)

    def __getitem__(self, name: str) -> Form:
        return self._forms[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._forms)

    def __len__(self) -> int:
        return len(self._forms)

    def __str__(self) -> str:
        return self.to_text("lof" if self.origin.format == "lof" else "rules")

    def __repr__(self) -> str:
        return f"<RuleSet of {len(self)} rules and {len(self.registry)} entries, {self.literals} literals>"

    def _repr_svg_(self) -> str | None:
        from indicant.forms.drawing import notebook_svg

        return notebook_svg(self) if self.rules and self.complexity + len(self.rules) <= MAX_SHOWN else None

    @cached_property
    def _forms(self) -> dict[str, Form]:
        return {rule.name: rule.form for rule in self.rules if not rule.is_entry}

    @cached_property
    def rules(self) -> list[Rule]:
        """The rules and registry entries, in order."""
        return [statement for statement in self.statements if isinstance(statement, Rule)]

    @cached_property
    def definitions(self) -> dict[Form, Form]:
        return {rule.head: rule.form for rule in self.rules}

    @cached_property
    def registry(self) -> Registry:
        return Registry({rule.name: rule.form for rule in self.rules if rule.is_entry})

    @cached_property
    def assumptions(self) -> list[Assumption]:
        return [s for s in (*self.origin.facts, *self.statements) if isinstance(s, Assumption)]

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [s for s in (*self.origin.facts, *self.statements) if isinstance(s, Declaration)]

    def declared(self, keyword: Keyword) -> frozenset[str]:
        return frozenset(name for line in self.declarations if line.keyword == keyword for name in line.names)

    @cached_property
    def integers(self) -> frozenset[str]:
        return self.declared("integer")

    @cached_property
    def strings(self) -> dict[str, set[str]]:
        """For each variable that is compared with strings, those strings."""
        found: dict[str, set[str]] = {}
        for comparison in (leaf.condition for leaf in self.leaves):
            if isinstance(comparison, Comparison) and comparison.type == "string":
                found.setdefault(comparison.variable, set()).update(str(each.value) for each in comparison.constants)
        return found

    @cached_property
    def exact_variables(self) -> frozenset[str]:
        """Those whose cells must match a string exactly: by an `exact` line, or as the rules tell spellings apart."""
        told_apart = {name for name, texts in self.strings.items() if len(set(map(fold_text, texts))) < len(texts)}
        return self.declared("exact") | told_apart

    def standing_alone(self) -> RuleSet:
        """Without the facts from another file."""
        return RuleSet.of(self.statements, self.origin._replace(facts=())) if self.origin.facts else self

    @cached_property
    def leaves(self) -> list[Form]:
        """Every distinct atom and reference of the rules and assumptions."""
        return [
            node
            for node in walk(*(s.form for s in (*self.origin.facts, *self.statements) if isinstance(s, Formula)))
            if node.name
        ]

    @property
    def literals(self) -> int:
        return sum(rule.size.literals for rule in self.rules)

    @property
    def complexity(self) -> float:
        return sum(rule.form.complexity for rule in self.rules)

    @property
    def is_network(self) -> bool:
        return self.origin.structure is Structure.NETWORK

    @property
    def is_circuit(self) -> bool:
        return self.origin.structure is Structure.CIRCUIT

    @cached_property
    def state(self) -> set[Form]:
        """The names that stand for a current value, not for their rule: those on a cycle, and a network's nodes."""
        held = {reentry(key) for key in self.registry.state}
        if self.is_network:
            return held | {head for head in self.definitions if head.kind is ATOM}
        if not any(leaf.kind is ATOM and leaf in self.definitions for leaf in self.leaves):
            return held
        # A cycle through a state entry is already broken there, and one through an abbreviation is broken at a name.
        looping = on_cycles({head: form for head, form in self.definitions.items() if head not in held})
        return held | {head for head in looping if head.kind is ATOM}

    def require_rules(self) -> None:
        """Refuse a file from which no rule was read, since every check would pass on it."""
        if not self.rules:
            raise InputError("there are no rules here", Place(self.origin.file))

    def faults(self) -> list[InputError]:
        """Duplicate names, undefined references, and variables that are used as two types."""
        faults: list[InputError] = []
        first: dict[Form, Rule] = {}
        for rule in self.rules:
            if (earlier := first.setdefault(rule.head, rule)) is not rule:
                cause = f"duplicate name: {leaf_text(rule.head)} is already defined on line {earlier.place.line}"
                faults.append(InputError(cause, rule.place._replace(column=1)))
        uses = dict.fromkeys(self, "a rule")
        declared: dict[str, Keyword] = {}
        for line in self.declarations:
            for name in line.names:
                if declared.setdefault(name, line.keyword) != line.keyword:
                    faults.append(
                        InputError(f"{name} is declared both {declared[name]} and {line.keyword}", line.place)
                    )
        uses |= {name: f"a {DECLARED_TYPES[keyword]}, by its declaration" for name, keyword in declared.items()}
        if not declared and not any(leaf.kind is REENTRY or leaf.condition for leaf in self.leaves):
            return faults
        for statement in (*self.statements, *self.origin.facts):
            for leaf in statement.form.leaves if isinstance(statement, Formula) else ():
                assert isinstance(statement, Formula)
                if leaf.kind is REENTRY:
                    if leaf not in first:
                        faults.append(InputError(f"{leaf_text(leaf)} is not defined", statement.place_of(leaf)))
                elif kind := type_of(leaf):
                    use = f"a {kind}"
                    where = f" on line {statement.place.line}" if statement.place.line else ""
                    known = uses.setdefault(subject(leaf), use + where)
                    if not known.replace("a rule", "a truth value").startswith(use):
                        cause = f"{subject(leaf)} is used as two types: {use} here, and {known}"
                        faults.append(InputError(cause, statement.place_of(leaf)))
        return faults
