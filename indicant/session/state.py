"""All that a session knows. It is immutable, so that a failed or interrupted command changes nothing."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from indicant.dialects import parsing
from indicant.dialects.statements import read_source, translated
from indicant.forms.expressions import Expression, transform
from indicant.forms.form import REENTRY, Form, atom, conjunction, substitute
from indicant.forms.names import BRACED, QUOTED, WORD
from indicant.forms.ruleset import Origin, RuleSet
from indicant.forms.statements import Assumption, Declaration, Rule, Statement
from indicant.forms.translation import expression_of, with_conjunctions
from indicant.forms.variables import leaf_text
from indicant.proof.equivalence import Meaning
from indicant.rewrite import Law, built_in_laws
from indicant.session.lines import Span

if TYPE_CHECKING:
    from indicant.hdc import FactMemory
    from indicant.hdc.workbench import Workbench
    from indicant.lattice import Context

_NAME = re.compile(rf"{QUOTED}|{BRACED}|@{WORD}|({WORD})")


@dataclass(frozen=True)
class State:
    rules: RuleSet = field(default_factory=lambda: RuleSet.of((), Origin("lof")))
    """Registry entries, and the rules that were loaded."""
    loaded: RuleSet | None = None
    """The last rule file that was loaded. Saving in its format edits a copy of it."""
    lets: Mapping[str, Form] = field(default_factory=dict)
    laws: tuple[Law, ...] = ()
    built_in: bool = True
    letters: bool = False
    workbench: Workbench | None = None
    facts: FactMemory | None = None
    """Never changed in place: a command changes a copy."""
    context: Context | None = None

    @cached_property
    def bench(self) -> Workbench:
        from indicant.hdc.workbench import Workbench

        return self.workbench or Workbench()

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.rules, any_name=True)

    @property
    def active_laws(self) -> tuple[Law, ...] | None:
        """None while they are just the built-in ones."""
        if not self.built_in:
            return self.laws
        return (*self.laws, *built_in_laws()) if self.laws else None

    def spaced(self, span: Span) -> Span:
        """With `:letters on`, put spaces between the letters of every name that has not been defined."""

        def split(match: re.Match[str]) -> str:
            name = match[1]
            if name is None or name in self.lets or name in self.rules or atom(name) in self.rules.leaves:
                return match[0]
            return re.sub(r"(?<=[^_.])(?=[^\W\d_])", " ", name)

        text = _NAME.sub(split, span.text) if self.letters else span.text
        return span if text == span.text else Span(text, span.place._replace(column=1, text=text))

    def read(self, span: Span) -> Form:
        """A form as it was typed, with `:let` names replaced."""
        span = self.spaced(span)
        return self.with_lets(parsing.read(span.text, "lof", span.place).form)

    def as_typed(self, head: Form, form: Form, span: Span) -> Rule:
        """A rule of a form that was typed. One with conditions keeps its order, since some of them may be guards."""
        if any(leaf.condition for leaf in form.leaves):
            source = read_source(self.spaced(span).text, "lof", span.place)
            if source.written.form is form:
                return Rule.from_source(source, head=head)
        return Rule(head=head, form=form)

    def with_lets(self, form: Form) -> Form:
        return substitute(form, {atom(name): value for name, value in self.lets.items()}) if self.lets else form

    def meant(self, form: Form, span: Span) -> Form:
        """A form with its abbreviations, and the names of rules, written out."""
        form = self.meaning(form)
        for leaf in form.leaves:
            if leaf.kind is REENTRY and leaf not in self.rules.definitions:
                raise span.cut(max(0, span.text.find(leaf_text(leaf)))).error(f"{leaf_text(leaf)} is not defined")
        return form

    def resolve(self, span: Span) -> Form:
        return self.meant(self.read(span), span)

    def given(self, *forms: Form) -> Form:
        """The loaded assumptions that bear on some forms."""
        return conjunction(self.meaning.assumptions.bearing_on(forms))

    def written_out(self, expression: Expression) -> Expression:
        """An infix expression as `meant` gives its form, with every rule that it names in that rule's own order."""
        rules = {rule.head: rule for rule in self.rules.rules if rule.head not in self.rules.state}
        known: dict[Expression, Expression] = {}

        def build(node: Expression, operands: list[Expression]) -> Expression:
            if node.parts:
                return Expression(node.operator, operands, node.start, node.end)
            named = rules.get(node.form)
            if named and named.expression and node.form.name not in self.lets:
                return transform(translated(named, "rules").expression or named.expression, build, known)
            meant = self.meaning(self.with_lets(node.form))
            return node if meant is node.form else with_conjunctions(expression_of(meant))

        return transform(expression, build, known)

    def alone(self, rule: Rule) -> RuleSet:
        """A rule as a rule set of its own, under the loaded assumptions."""
        facts = [Assumption(form=fact) for fact in self.meaning.assumptions.bearing_on([rule.form])]
        return RuleSet.of([Declaration("integer", tuple(self.rules.integers)), *facts, rule], Origin())

    def defining(self, statements: list[Statement]) -> State:
        """With more statements. A rule takes the place of the one that had its name."""
        fresh = {item.head: item for item in statements if isinstance(item, Rule)}
        kept = [fresh.get(item.head, item) if isinstance(item, Rule) else item for item in self.rules.statements]
        added = [item for item in statements if not (isinstance(item, Rule) and item.head in self.rules.definitions)]
        return replace(self, rules=RuleSet.of([*kept, *added], self.rules.origin))
