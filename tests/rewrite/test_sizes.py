"""Results must not grow. A search that quietly stops working still gives right answers, so only sizes show it."""

import pytest

from indicant import RuleSet, simplify


def truth_table(function, inputs, outputs):
    rows = "".join(f"{x:0{inputs}b} {function(x):0{outputs}b}\n" for x in range(1 << inputs))
    return RuleSet.parse(f".i {inputs}\n.o {outputs}\n{rows}", "pla")


TABLES = {
    "product": truth_table(lambda x: (x >> 3) * (x & 7), 6, 6),
    "square": truth_table(lambda x: x * x, 5, 10),
    "count of ones": truth_table(int.bit_count, 5, 3),
    "sum": truth_table(lambda x: (x >> 3) + (x & 7), 6, 4),
}


@pytest.mark.parametrize(
    ("table", "fast", "normal", "high", "shared"),
    [
        ("product", 109, 83, 78, 62),
        ("square", 81, 67, 67, 54),
        ("count of ones", 95, 64, 64, 33),
        ("sum", 103, 48, 46, 29),
    ],
)
def test_literals_stay_at_or_below_their_best(table, fast, normal, high, shared):
    rules = TABLES[table]
    assert simplify(rules, "fast").literals <= fast
    assert simplify(rules).literals <= normal
    assert simplify(rules, "high").literals <= high
    assert simplify(rules, share=True).literals <= shared
