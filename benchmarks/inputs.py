"""Freshly generated inputs for the sweep. Each function writes files of size `n` into the current folder."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
from chemistry import LAWS, one_step, random_form
from comparisons import policy
from simplify import nested_rule

from indicant import RuleSet, simplify
from indicant.forms import call, cross
from indicant.hdc import FactMemory
from indicant.learners.tables import Task, learn

generator = random.Random()


def lines(name, texts):
    Path(name).write_text("".join(f"{text}\n" for text in texts))


def local_rules(n, leaves=10):
    names = [f"v{i}" for i in range(n + 8)]
    return [nested_rule(generator, names[i : i + 8], generator.randint(2, leaves)) for i in range(n)]


def rules(n):
    texts = local_rules(n)
    lines("in.rules", (f"r{i} = {text}" for i, text in enumerate(texts)))
    lines("logic.repl", (f":logic {text}" for text in texts))
    return RuleSet.read("in.rules")


def sheet(n):
    RuleSet(policy(n, max(4, n // 5))).write("in.xlsx")


def two_rule_sets(n):
    (smaller := simplify(given := rules(n), "fast")).write("other.rules")
    lines("equations.repl", (f"{given[name]} = {smaller[name]}" for name in given))


def policies(n):
    RuleSet(policy(n, max(4, n // 5)), assumptions=["v0 >= 0", "v1 > 50 -> v2 > 10"]).write("in.rules")


def pla(n):
    cubes = ("".join(generator.choices("01-", k=14)) + " " + "".join(generator.choices("001", k=4)) for _ in range(n))
    lines("in.pla", [".i 14", ".o 4", *cubes])


def circuit(n):
    kinds = generator.choices(["AND", "OR", "NAND", "XOR"], k=n)
    gates = (f"w{i} = {k}(w{i - generator.randint(1, 8)}, w{generator.randrange(i)})" for i, k in enumerate(kinds, 8))
    lines("in.bench", [*(f"INPUT(w{i})" for i in range(8)), *(f"OUTPUT(w{i})" for i in range(8, n + 8, 5)), *gates])


def network(n):
    names = [f"v{i}" for i in range(n)]
    lines(
        "in.bnet",
        (f"{name}, {nested_rule(generator, names[max(0, i - 3) : i + 4], 4)}" for i, name in enumerate(names)),
    )


def equation(n):
    form = call(cross(random_form(generator, 4)) for _ in range(n // 4))
    lines("equation.txt", [form, simplify(form)])
    lines("prove.repl", [f":prove {form} = {simplify(form)}"])


def table(n):
    """Numbers, categories and a few gaps; `y` follows three of the columns."""
    draws = np.random.default_rng()
    frame = pd.DataFrame(
        {f"v{j}": draws.integers(0, 100, n) if j % 2 else draws.random(n).round(4) * 100 for j in range(8)}
    )
    frame["kind"] = draws.choice(["red", "green", "blue"], n)
    is_so = (frame.v0 > 50) & (frame.kind != "red") | (frame.v1 < 20)
    frame["y"] = np.where(is_so ^ (draws.random(n) < 0.05), "yes", "no")
    frame.loc[draws.random(n) < 0.02, "v2"] = np.nan
    frame.round(2).to_csv("in.csv", index=False)


def rules_and_table(n):
    RuleSet(policy(100, 8)).write("in.rules")
    table(n)


def model_and_table(n):
    table(1000)
    learn(Task.of("in.csv", "y"), held_out=0).model.save("in.model")
    table(n)


def crosses(n):
    pd.DataFrame(np.random.default_rng().random((n, 30)) < 0.15).astype(int).add_prefix("a").to_csv(
        "in.csv", index=False
    )


def grades(n):
    pd.DataFrame(np.random.default_rng().integers(0, 3, (n, 6)) / 2).add_prefix("a").to_csv("in.csv", index=False)


def facts(n):
    names = max(4, n // 3)
    triples = [(f"e{i % names}", f"r{i // names}", f"e{generator.randrange(names)}") for i in range(n)]
    lines("in.tsv", map("\t".join, triples))
    return triples


def memory(n):
    triples = facts(n)
    FactMemory.from_triples(triples).save("in.memory")
    asked = [f"[{generator.choice(triples)[0]}] / r0 / ^r1" for _ in range(max(1, n // 10))]
    lines("questions.txt", asked)
    lines("ask.repl", [":facts in.memory", *(f":ask {question}" for question in asked)])
    taught = generator.sample(triples, max(6, n // 10))
    lines("in.examples", (f"what follows [{s}] by way of {r}\t{o}" for s, r, o in taught))


def vectors(n):
    definitions = (f":vec x{i} = color*c{i} + shape*s{i % 7}" for i in range(n))
    lines("vectors.repl", [*definitions, *(f":unbind x{i} color" for i in range(n))])


def pairs(n):
    lines("in.pairs", ("{} => {}".format(*one_step(generator, generator.choice(LAWS[:5]), 3)) for _ in range(n)))
