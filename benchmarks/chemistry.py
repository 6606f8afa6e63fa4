"""Recovering planted laws from 200 pairs, a tenth of them wrong.

python benchmarks/chemistry.py [FIRST SEED]
"""

import random
import sys
from collections import defaultdict
from functools import cache

import numpy as np
from common import header, row, timed

from indicant.forms import MARK, atom, call, cross
from indicant.forms.form import substitute
from indicant.learners.chemistry import Pair, induce
from indicant.learners.chemistry.candidates import candidates, canonical
from indicant.rewrite.demonstration.rewriting import single_steps
from indicant.rewrite.engine import normalise
from indicant.rewrite.laws import Law, fault_of, parse_laws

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


def greedy_cover(pairs):
    """The rival: take the sound candidate that most uncovered pairs suggest, the smallest of equals, and repeat.

    Like `induce`, it is not told how many laws there are, and asks of each more than one pair in a hundred.
    """
    suggested_by, spelled = defaultdict(set), cache(canonical)
    for number, pair in enumerate(pairs):
        for candidate in candidates(pair):
            suggested_by[spelled(candidate)].add(number)
    uncovered, laws = set(range(len(pairs))), []

    def merit(candidate):
        size = candidate.before.complexity - len(candidate.before.leaves) / 2
        return len(suggested_by[candidate] & uncovered), -size, -candidate.after.complexity

    while suggested_by:
        best = max(suggested_by, key=merit)
        covered = suggested_by.pop(best) & uncovered
        if len(covered) <= max(1, len(pairs) / 100):
            break
        if not fault_of(law := Law(f"law {len(laws) + 1}", *best, directed=True)):
            laws.append(law)
            # It may explain pairs that did not suggest it.
            uncovered = {n for n in uncovered - covered if pairs[n].after not in single_steps(pairs[n].before, (law,))}
    return laws


LEARNERS = {"induce": lambda pairs: [found.law for found in induce(pairs).laws], "a greedy cover": greedy_cover}


def trial(seed, to_the_end):
    generator = random.Random(seed)
    planted = generator.sample(LAWS, 4)
    pairs = [one_step(generator, generator.choice(planted), 3) for _ in range(200)]
    if to_the_end:
        pairs = [Pair(before, normalise(before, planted).form) for before, _ in pairs]
    pairs[:20] = [Pair(before, random_form(generator, generator.randint(1, 6))) for before, _ in pairs[:20]]
    generator.shuffle(pairs)
    wanted = {canonical(Pair(law.left, law.right)) for law in planted}
    larger = [one_step(generator, generator.choice(planted), 12).before for _ in range(100)]
    figures = []
    for learner in LEARNERS.values():
        with timed() as learning:
            laws = learner(pairs)
        right = sum(normalise(form, laws).form is normalise(form, planted).form for form in larger)
        figures.append(({Pair(law.left, law.right) for law in laws} == wanted, right, learning.cpu))
    return figures


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else random.SystemRandom().randrange(10**6)
    print(f"seeds from {first}")
    header("4 of 8 laws, 10 seeds", "learner", "exactly recovered", "larger forms right, %", "CPU s each")
    for label, to_the_end in (("a pair is one step", False), ("a pair goes to the end", True)):
        totals = np.sum([trial(first + i, to_the_end) for i in range(10)], 0)
        for name, (exact, right, seconds) in zip(LEARNERS, totals, strict=True):
            row(label, name, int(exact), right / 10, seconds / 10)
