import random
from pathlib import Path

import pytest

from indicant import InputError, parse
from indicant.forms import atom, call, cross
from indicant.forms.form import substitute
from indicant.learners.chemistry import Pair, induce, parse_pairs
from indicant.learners.chemistry.candidates import canonical
from indicant.rewrite.engine import normalise
from indicant.rewrite.laws import parse_laws

PLANTED = "((a)) => a\na (a b) => a (b)\n((a c)(b c)) => ((a)(b)) c"


def form(generator, size):
    if size == 1:
        return atom(generator.choice("pqrstuvwxyz"))
    parts = call([form(generator, size // 2), form(generator, size - size // 2)])
    return cross(parts) if generator.random() < 0.5 else parts


def instances(laws, count, size=3):
    generator = random.Random(count)
    for law in generator.choices(parse_pairs(laws), k=count):
        values = {variable: form(generator, generator.randint(1, size)) for variable in law.before.leaves}
        setting = form(generator, 2)
        yield Pair(*(cross(call([substitute(side, dict(values)), setting])) for side in law))


@pytest.mark.parametrize("to_the_end", [False, True])
def test_planted_laws_come_back_through_noise(to_the_end):
    pairs, planted, generator = list(instances(PLANTED, 120)), parse_laws(PLANTED), random.Random(0)
    pairs = [Pair(before, normalise(before, planted).form if to_the_end else after) for before, after in pairs]
    pairs[:12] = [Pair(before, form(generator, 4)) for before, _ in pairs[:12]]
    found = induce(pairs)
    assert {Pair(law.left, law.right) for law, _, _ in found.laws} == set(map(canonical, parse_pairs(PLANTED)))
    assert set(pairs[:12]) <= set(found.unexplained)
    assert all(found.rewrite(before) is normalise(before, planted).form for before, _ in instances(PLANTED, 20, 12))


def test_an_unsound_law_is_refused_by_name(cli, here):
    pairs = instances("((a)) => a\na (a b) => a", 60)
    here("pairs.txt", "# examples\n" + "".join(f"{before} => {after}\n" for before, after in pairs))
    result = cli("induce", "pairs.txt", "-o", "out.laws")
    assert [(law.left, law.right) for law in parse_laws(Path("out.laws").read_text())] == [(parse("((a))"), parse("a"))]
    assert "refused" in result.err and "unsound" in result.err
    used = cli("simplify", here("f.lof", "f = ((x y)) x x\n"), "--effort", "fast", "--laws", "out.laws")
    assert parse(used.out.partition("=")[2]) is parse("x x x y")


@pytest.mark.parametrize(
    "text, message", [("a => a\nb\n", "line 2"), ("a => (b\n", "column 6"), ("# none", "no pairs")]
)
def test_bad_pairs_name_their_place(text, message):
    with pytest.raises(InputError, match=message):
        parse_pairs(text)
