"""Recovering planted laws from 200 pairs, a tenth of them wrong.

python benchmarks/chemistry.py [FIRST SEED]
"""

import random
import sys
from collections import Counter

from common import header, row, timed

from indicant.forms import MARK, atom, call, cross
from indicant.forms.form import substitute
from indicant.learners.chemistry import Pair, induce
from indicant.learners.chemistry.candidates import candidates, canonical
from indicant.rewrite.engine import normalise
from indicant.rewrite.laws import parse_laws

LAWS = parse_laws(
    """
    ((a)) => a
    a a => a
    a () => ()
    ((a) a) =>
    a (a b) => a (b)
    ((a) b) a => a
    ((a) (b)) ((a) b) => a
    ((a c) (b c)) => ((a) (b)) c
    """
)


def random_form(generator, size):
    if size <= 1:
        return MARK if generator.random() < 0.03 else atom(generator.choice("pqrstuvwxyz"))
    left = generator.randint(1, size - 1)
    form = call([random_form(generator, left), random_form(generator, size - left)])
    return cross(form) if generator.random() < 0.5 else form


def one_step(generator, law, size):
    values = {variable: random_form(generator, generator.randint(1, size)) for variable in law.left.leaves}
    sides = [substitute(side, dict(values)) for side in (law.left, law.right)]
    for _ in range(generator.randint(0, 2)):
        setting, is_crossed = random_form(generator, generator.randint(1, size)), generator.random() < 0.6
        sides = [cross(call([side, setting])) if is_crossed else call([side, setting]) for side in sides]
    return Pair(*sides)


def trial(seed, to_the_end):
    generator = random.Random(seed)
    planted = generator.sample(LAWS, 4)
    pairs = [one_step(generator, generator.choice(planted), 3) for _ in range(200)]
    if to_the_end:
        pairs = [Pair(before, normalise(before, planted).form) for before, _ in pairs]
    pairs[:20] = [Pair(before, random_form(generator, generator.randint(1, 6))) for before, _ in pairs[:20]]
    generator.shuffle(pairs)
    with timed() as learning:
        found = induce(pairs)
    wanted = {canonical(Pair(law.left, law.right)) for law in planted}
    counts = Counter(law for pair in pairs for law in set(map(canonical, candidates(pair))))
    larger = [one_step(generator, generator.choice(planted), 12).before for _ in range(100)]
    right = sum(found.rewrite(form) is normalise(form, planted).form for form in larger)
    is_exact = {Pair(law.left, law.right) for law, _, _ in found.laws} == wanted
    return is_exact, {law for law, _ in counts.most_common(4)} == wanted, right, learning.cpu


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else random.SystemRandom().randrange(10**6)
    print(f"seeds from {first}")
    header(
        "4 of 8 laws, 10 seeds",
        "exactly recovered",
        "by the 4 commonest candidates",
        "larger forms right, %",
        "CPU s each",
    )
    for label, to_the_end in (("a pair is one step", False), ("a pair goes to the end", True)):
        exact, control, right, seconds = map(sum, zip(*(trial(first + i, to_the_end) for i in range(10)), strict=True))
        row(label, exact, control, right / 10, seconds / 10)
