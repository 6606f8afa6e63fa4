"""Rules with comparisons: simplifying beside sympy, findings, and evaluation beside pandas.

python benchmarks/comparisons.py [trees] [random] [check] [eval]
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import INDICANT, header, row, run, timed

from indicant import RuleSet, evaluate, simplify
from indicant.forms import to_sympy


def trees():
    import sympy
    from sklearn import datasets
    from sklearn.tree import DecisionTreeClassifier

    tables = {
        name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in ("iris", "wine", "breast_cancer", "digits")
    }
    tables["generated, 5,000 × 8"] = datasets.make_classification(5000, 8, n_informative=5, flip_y=0.1, random_state=0)
    header("depth-8 tree", "comparisons", "indicant", "sympy", "rules where sympy has fewer", "CPU s", "sympy CPU s")
    simplify(RuleSet({"warm": "x > 1 & x > 2"}))
    for name, table in tables.items():
        rules = RuleSet.from_sklearn(DecisionTreeClassifier(max_depth=8, random_state=0).fit(*table))
        expressions = list(map(to_sympy, rules.values()))
        with timed() as ours:
            mine = [form.literals for form in simplify(rules).values()]
        with timed() as theirs:
            results = list(map(sympy.simplify_logic, expressions))
        other = [sum(isinstance(part, sympy.Rel) for part in sympy.preorder_traversal(result)) for result in results]
        row(name, rules.literals, sum(mine), sum(other), sum(map(int.__lt__, other, mine)), ours.cpu, theirs.cpu)


def condition(generator, variables, count, values=100):
    if count == 1:
        relation = generator.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"({generator.choice(variables)} {relation} {generator.randrange(values)})"
    left = generator.randint(1, count - 1)
    operands = (condition(generator, variables, n, values) for n in (left, count - left))
    return f"({generator.choice([' & ', ' | ']).join(operands)})"


def random_rules():
    generator = random.Random()
    header("1,000 random rules of 16 comparisons over 3 variables", "kept %", "CPU s")
    for values in (10, 100):
        rules = RuleSet({f"r{i}": condition(generator, "xyz", 16, values) for i in range(1000)})
        with timed() as ours:
            kept = simplify(rules).literals / rules.literals
        row(f"constants below {values}", 100 * kept, ours.cpu)


def policy(rules, variables):
    generator = random.Random()
    return {
        f"r{i}": condition(generator, [f"v{j}" for j in range(variables)], generator.randint(2, 10))
        for i in range(rules)
    }


def findings(work):
    header("indicant check", "lines printed", "seconds", "MB")
    for rules, variables in ((2000, 4), (2000, 40), (2000, 400), (20_000, 4000)):
        RuleSet(policy(rules, variables), assumptions=["v0 >= 0", "v1 > 50 -> v2 > 10"]).write(work / "p.rules")
        result = run([*INDICANT, "check", work / "p.rules"], allowed=(0, 1))
        row(f"{rules:,} rules over {variables} variables", result.out.count("\n"), result.wall, result.mb)


def evaluation(work):
    texts = policy(100, 20)
    rules, generator = RuleSet(texts), np.random.default_rng()
    frame = pd.DataFrame(
        {
            f"v{j}": generator.integers(0, 100, 10**6) if j % 2 else generator.random(10**6).round(4) * 100
            for j in range(20)
        }
    )
    header("100 rules on 1,000,000 rows of 20 columns", "seconds")
    with timed() as ours:
        mine = evaluate(rules, frame)
    row("evaluate, complete rows", ours.wall)
    with timed() as theirs:
        other = {name: frame.eval(text) for name, text in texts.items()}
    assert all((mine[name] == other[name]).all() for name in texts)
    row("DataFrame.eval, which knows no missing values", theirs.wall)
    with timed() as ours:
        evaluate(rules, frame.mask(generator.random(frame.shape) < 0.1))
    row("evaluate, 10% of cells missing", ours.wall)
    rules.write(work / "p.rules")
    frame.to_csv(work / "t.csv", index=False)
    result = run([*INDICANT, "eval", work / "p.rules", work / "t.csv", "-o", work / "out.csv"])
    row(f"indicant eval, CSV to CSV ({result.mb:.0f} MB)", result.wall)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "trees": trees,
            "random": random_rules,
            "check": lambda: findings(Path(folder)),
            "eval": lambda: evaluation(Path(folder)),
        }
        for part in sys.argv[1:] or parts:
            parts[part]()
