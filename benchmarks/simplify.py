"""Simplifying rule sets, beside Berkeley ABC and sympy.

    python benchmarks/simplify.py DATA [default] [shared] [unseen] [sympy] [circuits] [scale]

DATA holds logic/bnet, logic/pla and logic/circuits. ABC is Debian's berkeley-abc; it also checks every output.
"""

import json
import random
import re
import statistics
import sys
import tempfile
from pathlib import Path

from common import INDICANT, geometric_mean, header, row, run, timed

from indicant import RuleSet, simplify
from indicant.examples import example_path
from indicant.forms import atom
from indicant.forms.form import substitute

ABC_BY_RULE = ["bdd; sop", "strash; collapse; sop"]
ABC_SHARED = [
    "bdd; sop; fx; mfs; sop; fx; eliminate -V 0 -N 15; sop",
    "strash; collapse; sop; fx; strash; dc2; dc2; dch; if -a -K 6; mfs2; sop; fx; eliminate -V 0 -N 15; sop",
]


def equations(rules, inputs, names):
    """ABC's eqn format, with every input called i<n>, entry e<n> and output o<n>."""
    renamed = {leaf: atom(f"i{n}") for n, leaf in enumerate(inputs)}
    entries = {rule.head: rule.form for rule in rules.rules if rule.is_entry}
    renamed |= {head: atom(f"e{n}") for n, head in enumerate(entries)}
    lines = [f"INORDER = {' '.join(f'i{n}' for n in range(len(inputs) or 1))};"]
    lines.append(f"OUTORDER = {' '.join(f'o{n}' for n in range(len(names)))};")
    for name, form in [
        *((renamed[h], f) for h, f in entries.items()),
        *((f"o{n}", rules[x]) for n, x in enumerate(names)),
    ]:
        text = substitute(form, renamed).to_text("rules").replace("!!", "").replace("true", "1").replace("false", "0")
        lines.append(f"{name} = {text.replace('&', '*').replace('|', '+')};")
    return "\n".join(lines) + "\n"


def abc(script, work):
    (work / "script").write_text(script)
    result = run(["berkeley-abc", "-f", work / "script"], allowed=(0, -6, -11))  # it aborts on some inputs
    result.literals = [int(n) for n in re.findall(r"lit\(fac\) *= *(\d+)", result.out)]
    return result


def abc_by_rule(rules, work):
    """The best of two scripts and the input, for each rule."""
    for n, (name, form) in enumerate(rules.items()):
        (work / f"{n}.eqn").write_text(equations(rules, sorted(form.leaves, key=lambda leaf: leaf.name), [name]))
    sizes = [[form.literals] for form in rules.values()]
    for script in ABC_BY_RULE:
        lines = [f"read_eqn {work}/{n}.eqn; {script}; print_stats -f\n" for n in range(len(rules))]
        found = [[n] for n in abc("".join(lines), work).literals]
        for known, more in zip(
            sizes, found if len(found) == len(lines) else (abc(x, work).literals for x in lines), strict=True
        ):
            known += more
    return sum(map(min, sizes))


def abc_shared(rules, given, work):
    runs = [abc(f"read_eqn {given}; {script}; print_stats -f\n", work) for script in ABC_SHARED]
    return min([rules.literals, *(n for result in runs for n in result.literals)])


def abc_seconds(files, scripts, work):
    """One process for all the files, with the fastest script that gets through them: without `cec`, and with it."""
    timings = []
    for script in scripts:
        jobs = [f"read_eqn {file}; {script}; write_eqn {work}/abc.eqn" for file in files]
        plain = abc("".join(f"{job}\n" for job in jobs), work)
        checked = abc(
            "".join(f"{job}; cec {file} {work}/abc.eqn\n" for job, file in zip(jobs, files, strict=True)), work
        )
        if checked.out.count("Networks are equivalent") == len(files):
            timings.append((plain.cpu, checked.cpu))
    if not timings:
        return "failed", "failed"
    return min(plain for plain, _ in timings), min(checked for _, checked in timings)


def against_abc(sets, options, work):
    is_shared = "--share" in options
    columns = "input", "indicant", "ABC", "geometric mean", "wins / ties / losses", "CPU s", "MB", "ABC", "with cec"
    header(" ".join(options) or "default", *columns)
    for label, files in sets.items():
        ours = run([*INDICANT, "simplify", *files, "-o", f"{work}/out/", "--ignore-dont-cares", "--json", *options])
        reports = list(map(json.loads, ours.out.splitlines()))
        given = [work / f"in{n}.eqn" for n in range(len(files))]
        theirs = []
        for file, report, source in zip(files, reports, given, strict=True):
            rules = RuleSet.read(file, ignore_dont_cares=True)
            result = RuleSet.read(work / "out" / f"{file.stem}.{report['format']}")
            inputs = sorted(rules.leaves, key=lambda leaf: leaf.name)
            source.write_text(equations(rules, inputs, list(rules)))
            (work / "out.eqn").write_text(equations(result, inputs, list(rules)))
            assert "Networks are equivalent" in abc(f"cec {source} {work}/out.eqn\n", work).out, file
            assert result.literals == report["literals_after"], file
            theirs.append(abc_shared(rules, source, work) if is_shared else abc_by_rule(rules, work))
        after = [report["literals_after"] for report in reports]
        ratios = [mine / other for mine, other in zip(after, theirs, strict=True)]
        score = f"{sum(r < 1 for r in ratios)} / {ratios.count(1)} / {sum(r > 1 for r in ratios)}"
        before = sum(report["literals_before"] for report in reports)
        seconds = abc_seconds(given, ABC_SHARED if is_shared else ABC_BY_RULE, work)
        row(label, before, sum(after), sum(theirs), geometric_mean(ratios), score, ours.cpu, ours.mb, *seconds)


def nested_rule(generator, names, count):
    if count == 1:
        return generator.choice(["", "", "!"]) + generator.choice(names)
    left = generator.randint(1, count - 1)
    operands = nested_rule(generator, names, left), nested_rule(generator, names, count - left)
    return f"({generator.choice([' & ', ' | ']).join(operands)})"


def unseen(work):
    """Files that nothing was tuned on: the seed is new on every run."""
    generator = random.Random(seed := random.randrange(10**6))
    print(f"\nGenerated files, seed {seed}")
    sets = {"networks": [], "tables": []}
    for n in range(12):
        names = [f"g{i}" for i in range(generator.randint(15, 80))]
        rules = [
            f"{name}, {nested_rule(generator, names[max(0, i - 4) : i + 5], generator.randint(1, 24))}"
            for i, name in enumerate(names)
        ]
        sets["networks"].append(path := work / f"network{n}.bnet")
        path.write_text("\n".join(rules) + "\n")
        inputs, outputs = generator.randint(6, 18), generator.randint(3, 12)
        rows = [
            "".join(generator.choices("01--", k=inputs)) + " " + "".join(generator.choices("001", k=outputs))
            for _ in range(generator.randint(20, 80))
        ]
        sets["tables"].append(path := work / f"table{n}.pla")
        path.write_text("\n".join([f".i {inputs}", f".o {outputs}", *rows]) + "\n")
    return sets


def against_sympy(networks):
    from sympy import simplify_logic
    from sympy.parsing.sympy_parser import parse_expr

    texts = [rule.source.text for file in networks for rule in RuleSet.read(file).rules if len(rule.form.leaves) <= 8]
    with timed() as ours:
        literals = simplify(RuleSet.parse("".join(f"r{n}, {text}\n" for n, text in enumerate(texts)), "bnet")).literals
    with timed() as theirs:
        results = [simplify_logic(parse_expr(text.replace("!", "~"))) for text in texts]
    header(f"{len(texts):,} rules of up to 8 variables", "literals", "CPU s", "times as fast")
    row("indicant, with proofs", literals, ours.cpu, theirs.cpu / ours.cpu)
    row("sympy", sum(len(re.findall(r"v_\w+", str(result))) for result in results), theirs.cpu, 1)


def circuits(files, work):
    header("circuit", "literals before", "after", "seconds")
    for file in files:
        result = run([*INDICANT, "simplify", file, "-o", work / "out.blif", "--json"])
        assert "Networks are equivalent" in abc(f"cec -n {file} {work}/out.blif\n", work).out, file
        report = json.loads(result.out)
        row(file.name, report["literals_before"], report["literals_after"], result.wall)


def scale(work):
    header("whole process", "seconds", "MB")
    runs = [run([*INDICANT, "simplify", example_path("alarms.rules")]) for _ in range(9)]
    row("8 rules, median of 9", statistics.median(result.wall for result in runs), runs[0].mb)
    generator = random.Random(0)
    for count in (10_000, 100_000):
        names = [f"v{i}" for i in range(count)]
        rules = (f"r{n} = {nested_rule(generator, generator.sample(names, 4), 6)}\n" for n in range(count))
        (work / "many.rules").write_text("".join(rules))
        result = run([*INDICANT, "simplify", work / "many.rules"])
        row(f"{count:,} rules of 6 literals", result.wall, result.mb)
    (work / "deep.lof").write_text("r = " + "".join(f"(x{i % 50} " for i in range(10_000)) + ")" * 10_000)
    result = run([*INDICANT, "simplify", work / "deep.lof"])
    row("one rule nested 10,000 deep", result.wall, result.mb)


def main(data, *parts):
    logic = Path(data) / "logic"
    corpus = {kind: sorted((logic / kind).glob(f"*.{kind}")) for kind in ("bnet", "pla")}
    sharing = ["--share", "--effort", "high", "--to", "rules"]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        for part in parts or ("default", "shared", "unseen", "sympy", "circuits", "scale"):
            if part in ("default", "shared"):
                against_abc(corpus, sharing if part == "shared" else [], work)
            elif part == "unseen":
                sets = unseen(work)
                against_abc(sets, [], work)
                against_abc(sets, sharing, work)
            elif part == "sympy":
                against_sympy(corpus["bnet"])
            elif part == "circuits":
                circuits(sorted((logic / "circuits").glob("*.b*")), work)
            else:
                scale(work)


if __name__ == "__main__":
    main(*sys.argv[1:])
