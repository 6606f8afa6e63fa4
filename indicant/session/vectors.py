"""Commands on hypervectors. `indicant.hdc` is imported inside them, so that the prompt need not wait for it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from indicant.forms.names import QUOTED, WORD, quote, unquote
from indicant.names import NUMBER, Lexicon, loosely, typed_number
from indicant.session.commands import command
from indicant.session.lines import Span
from indicant.session.session import Session

if TYPE_CHECKING:
    from indicant.hdc import Hypervector, Match
    from indicant.hdc.workbench import Value, Workbench

_RUNNERS_UP = 3


def _operands(session: Session, span: Span, counts: Collection[int], usage: str) -> tuple[list[Value], Workbench]:
    """Operands are made of known names: a slip of the finger would otherwise be a fresh random vector."""
    bench = session.state.bench
    values, after = bench.operands(span.text, span.place) if span.text else ([], bench)
    if len(values) not in counts:
        raise span.error(f"expected {usage}")
    if fresh := after.symbols[len(bench.symbols) :]:
        raise Lexicon("vector", loosely, bench.items.names).unknown(fresh[0], span.cut(span.text.find(fresh[0])).place)
    return values, after


def _ranked(bench: Workbench, vector: Hypervector, without: Collection[str | None] = ()) -> str:
    """What matches, and then what comes nearest without matching."""
    found = [*bench.items.matches(vector), *bench.interpretations(vector)]
    matches = sorted((match for match in found if match.name not in without), key=lambda match: -match.score)
    nearest = bench.items.nearest(vector, len(found) + _RUNNERS_UP + 1)
    others = [match for match in nearest if match.name not in (*without, *(m.name for m in found))][:_RUNNERS_UP]
    lines = [f"{name}  {score:.2f}" for name, score in matches] or ["no match"]
    if others:
        lines.append(f"runners-up, below {bench.items.threshold:.2f}: {_listed(others)}")
    return "\n".join(lines)


def _listed(matches: list[Match]) -> str:
    return ", ".join(f"{name} {score:z.2f}" for name, score in matches)


@command("space", "[DIM [MODULUS [SEED]]]")
def space(session: Session, span: Span) -> str:
    """Show or set the space of hypervectors.

    Also as dim=2048 modulus=16 seed=1. Vectors and facts are made again in the new space.
    """
    state, names = session.state, ["dim", "modulus", "seed"]
    changes = {}
    for position, word in enumerate(re.finditer(r"(?:-*([a-z]+)\s*[= ]\s*)?([^\s,]+)", span.text)):
        name = word[1] or (names[position] if position < len(names) else None)
        if name not in names or not re.fullmatch(r"-?\d{1,30}", word[2]):
            raise span.cut(word.start()).error("expected whole numbers: dim=1024 modulus=4 seed=0")
        changes[name] = int(word[2])
    wanted = replace(state.bench.space, **changes)
    if wanted != state.bench.space:
        facts = None if state.facts is None else state.facts.in_space(wanted)
        session.state = replace(state, workbench=state.bench.in_space(wanted), facts=facts)
    return f"dim {wanted.dim}, modulus {wanted.modulus}, seed {wanted.seed}"


@command("vec", "NAME = EXPRESSION")
def define(session: Session, span: Span) -> str:
    """Define a hypervector, as in :vec apple = color*red + shape*round

    a*b binds, a/b unbinds, a + b + c bundles, ~a inverts, and a >> 1 permutes. [a, b, c] is a sequence, {(a) b} a form,
    and level(size, 0.7) a graded value.
    """
    named = re.match(rf"({WORD}|{QUOTED})\s*=", span.text)
    if not named:
        raise span.error("expected NAME = EXPRESSION")
    name = unquote(named[1])
    expression = span.cut(named.end())
    bench = session.state.bench.defining(name, expression.text.replace("\n", " "), expression.place)
    session.state = replace(session.state, workbench=bench)
    return ""


@command("unbind", "VECTOR ROLE...")
def unbind(session: Session, span: Span) -> str:
    """Take a role out of a vector, and say what is left."""
    (whole, *roles), bench = _operands(session, span, range(2, 100), "a vector and a role, as in :unbind apple color")
    return _ranked(bench, whole.vector / bench.space.bind(role.vector for role in roles))


@command("near", "VECTOR")
def near(session: Session, span: Span) -> str:
    """Say which named vectors, graded values or form a vector resembles."""
    (value,), bench = _operands(session, span, [1], "one vector")
    return _ranked(bench, value.vector, [value.name])


@command("factor", "VECTOR")
def factor_product(session: Session, span: Span) -> str:
    """Find the two or three named vectors whose product this is."""
    from indicant.hdc import ItemMemory, factor

    if not span.text:
        raise span.error("expected a vector")
    values, bench = session.state.bench.operands(span.text, span.place)
    if len(values) != 1:
        raise span.error("expected one vector")
    others = ItemMemory(bench.space, {name: bench.items[name] for name in bench.items.names if name != values[0].name})
    symbols = ItemMemory(bench.space, [name for name in bench.symbols if name not in bench.vectors])
    part = "  (only in part: the vector is a bundle, or noisy)"
    # Symbols first: a defined vector may itself be a product of some.
    for memory in filter(None, [symbols, others] if len(others) > len(symbols) else [symbols]):
        for count, steps in ((2, 100), (3, 2000)):
            if found := factor(values[0].vector, [memory] * count, steps):
                product = f"{' * '.join(map(quote, sorted(found.names)))}  {found.score:.2f}"
                return product + part if found.score < 0.99 else product
    return "no factors found"


@command("analogy", "EXAMPLE SOURCE TARGET")
def analogy(session: Session, span: Span) -> str:
    """What is to one vector as an example is to another: :analogy dollar usa mexico

    As :analogy the dollar of mexico, it finds the source itself, among the vectors or the facts.
    """
    state, bench = session.state, session.state.bench
    worded = re.fullmatch(r"(?i:what is |what's )?(?i:the )?(.+?) (?i:of) (.+?)\??", span.text)
    if worded and state.facts is not None and not all(name in bench.items for name in worded.groups()):
        return "\n".join(state.facts.analogy(worded[1], worded[2]).lines())
    if worded:
        words = ", ".join(word if word[0] == "`" else quote(word) for word in worded.groups())
        (example, target), _ = _operands(session, span._replace(text=words), [2], "two vectors")
        if target.name not in bench.vectors:  # it fills a role, as Mexico does in its own record
            target = next(iter(bench.holding(target.vector)), target)
        pairs = [(example.vector, source.vector) for source in bench.holding(example.vector) if source != target]
        names = [target.name]
    else:
        (first, second, target), _ = _operands(session, span, [3], "three vectors, as in :analogy dollar usa mexico")
        pairs, names = [(first.vector, second.vector), (second.vector, first.vector)], [target.name]
    answers = [bench.analogy(*pair, target.vector) for pair in pairs]
    if not answers:
        return "no match"
    return _ranked(bench, max(answers, key=lambda vector: bench.items.nearest(vector, 1)[0].score), names)


@command("corrupt", "[NAME] [SHARE]")
def corrupt(session: Session, span: Span) -> str:
    """Replace a share of the components by noise: :corrupt apple 30%

    Without a name, of every defined vector and the facts. Without a share, as in :corrupt apple color, it changes
    nothing, and shows what is recalled as the noise grows.
    """
    state, bench = session.state, session.state.bench
    shared = re.search(rf"(?:^|\s)({NUMBER})$", span.text)
    if not shared:
        return _degrading(session, span)
    share = typed_number(shared[1])
    if share > 1:
        raise span.cut(shared.start()).error("expected a share such as 0.3 or 30%")
    values, _ = _operands(session, span.cut(0, shared.start()), [0, 1], "one name and a share")
    if values and values[0].name not in bench.vectors:
        raise span.error("only a vector that :vec has defined can be corrupted")
    names = [str(value.name) for value in values] or list(bench.vectors)
    for name in names:
        bench = bench.defining(name, f"corrupt({quote(name)}, {shared[1]})")
    facts = state.facts if values or state.facts is None else state.facts.corrupted(share)
    if not names and facts is None:
        raise span.error("there are no vectors or facts to corrupt")
    session.state = replace(state, workbench=bench, facts=facts)
    if facts is not state.facts:
        names.append("the facts")
    return f"corrupted {share:.0%} of {', '.join(names)}; :undo restores"


def _degrading(session: Session, span: Span) -> str:
    (whole, *roles), bench = _operands(session, span, range(1, 100), "a vector, a share, or both")
    key, lines = bench.space.bind(role.vector for role in roles), []
    for tenths in range(11):
        matches = bench.items.matches(whole.vector.corrupted(tenths / 10) / key)
        lines.append(f"{tenths / 10:>4.0%}  {_listed(matches[:6]) or 'no match'}")
    return "\n".join(lines)
