"""Coverage-guided fuzzing of every parser and loader: nothing but InputError and Undecided may come out.

    pip install atheris
    python tests/fuzz.py TARGET CPU_SECONDS FOLDER

The folder keeps the corpus, and one input for each distinct fault. An input's first byte picks one of the target's
readers. The tests run each reader on its samples, and on the inputs that once broke it.
"""

import hashlib
import io
import json
import os
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SECONDS_AN_INPUT = 20
# numba cannot compile instrumented code.
COMPILED = [f"indicant.{name}" for name in ("runtime.compiling", "hdc.kernels")]
COMPILED += [f"indicant.lattice.{name}" for name in ("bits", "covers", "dense", "enumeration", "pseudo_intents")]


def example(name):
    return (ROOT / "examples" / name).read_bytes()[:1500].rpartition(b"\n")[0] + b"\n"


def documented(language):
    pages = "".join(page.read_text() for page in sorted((ROOT / "docs").glob("*.md")))
    return re.findall(rf"^```{language}\n(.*?)^```$", pages, re.MULTILINE | re.DOTALL)


def put(name, data):
    Path(name).write_bytes(data)
    return name


def rule_set(format, data):
    """What is read must also be written, and then read again."""
    from indicant import InputError, RuleSet

    rules = RuleSet.read(put(f"in.{format}", data))
    for to in (None, "lof", "rules") if rules.literals < 2000 else ():
        text = rules.to_text(to)
        try:
            RuleSet.parse(text, to or {"pla": "rules", "bench": "rules", "xlsx": "csv"}.get(format, format))
        except InputError as error:
            raise AssertionError(f"its own output is refused: {error}") from None
    return rules


def laws(data):
    from indicant.rewrite import read_laws

    return read_laws(put("in.laws", data))


def pairs(data):
    from indicant.learners.chemistry import read_pairs

    return read_pairs(put("in.pairs", data))


@cache
def workbook_parts():
    from indicant.tables.workbook_writing import new_workbook

    archive = zipfile.ZipFile(
        io.BytesIO(new_workbook([["name", "rule", "age"], ["a", "b & c | b", 3], ["d", "x > 1", 4.5]]))
    )
    return {name: archive.read(name) for name in archive.namelist()}


def in_workbook(reader, data):
    """The input is a worksheet's XML, since a mutated zip file seldom gets past its checksums."""
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in (workbook_parts() | {"xl/worksheets/sheet1.xml": data}).items():
            archive.writestr(name, content)
    return reader(out.getvalue())


def evaluated(data):
    from indicant import RuleSet
    from indicant.commands.evaluate import annotate
    from indicant.tables import TableFile

    rules = RuleSet({"r": 'age >= 18 | ok & day < 2024-01-31 | tier == "a" | age * 2 > age + 1'})
    return annotate(rules, TableFile(put("in.csv", data)), "out.csv", True, None)


def scaled(extension, data):
    from indicant.lattice import Context

    return Context.read(put(f"in.{extension}", data)).incidence


def task(data):
    from indicant.learners.features import Features
    from indicant.learners.tables import Task

    found = Task.of(put("in.csv", data), "tier")
    return found.labels, Features.of(found.features).values(found.features)


def facts(name, data):
    from indicant.hdc.facts.triples import parse_triples

    return parse_triples(data, name)


@cache
def family():
    from indicant.hdc import FactMemory

    return FactMemory.load(ROOT / "tests/saved/family-1.memory")


def question(data):
    return list(family().ask(data.decode(errors="replace"), explain=True).lines())


def wordings(data):
    return family().copy().learn(put("in.examples", data))


def script(extension, data):
    from indicant.session import Session

    return Session().run(f":load {put(f'in.{extension}', data)}")


@cache
def archives():
    import safetensors.numpy

    paths = (ROOT / "tests/saved" / name for name in ("family-1.memory", "churn-1.model", "drinks-1.context"))
    return {path.suffix: safetensors.numpy.load_file(path) for path in paths}


def manifest(suffix):
    return archives()[suffix]["indicant.manifest"].tobytes()


def saved(suffix, data):
    """The input is a manifest, under a checksum that fits it."""
    from indicant import InputError
    from indicant.hdc import FactMemory
    from indicant.lattice import Context
    from indicant.learners import RuleList
    from indicant.storage.archive import Archive

    arrays = {name: array for name, array in archives()[suffix].items() if not name.startswith("indicant.")}
    try:
        data = Archive(**json.loads(data), arrays=arrays).to_bytes()
    except (ValueError, TypeError, RecursionError):
        raise InputError("no manifest") from None
    loaded = {".memory": FactMemory, ".model": RuleList, ".context": Context}[suffix].from_bytes(data)
    return list(loaded.triples()) if suffix == ".memory" else loaded


RULES = b"""integer n\nassume n >= 0\n@k = a xor b <-> `c d` -> !@k # why
r = (t in ["a", 'b'] and d < 2024-01-31 ||\n  f(x) * 2 > 1e3) & not n <> -1.5\n"""
TABLE = b'Title\nid;age;ok;day;tier\n1;"1.200,5";ja;31.01.2024;a\n2;(12);no;1 Feb 2024;b\n3;7;;2024/01/02 10:00;a\n'
PLA = b".i 3\n.o 2\n.ilb a b c\n.ob x y\n.type fdr\n.p 2\n1-0 1-\n011 |01\n.e\n"
BLIF = b".model m\n.inputs a b \\\n c\n.outputs x y\n.names a b w\n11 1\n.names w c x\n1- 0\n.names y\n1\n.end\n"
BENCH = b"INPUT(a)\nINPUT(2)\nOUTPUT(x)\nw = NAND(a, 2)\nv = vdd\nx = XOR(w, a, v) # c\n"
SHEET = b'Offers\nName;Rule\n@k;"t == ""a"" or b"\nassume;b -> c\nr;@k and x >= 5\n'
TRIPLES = b'<a:b> <a:r> "x\\u00e9\\n"@en .\n_:n <a:r> <a:b> . # c\n'
QUESTIONS = b"([Ares] / mother or [Zeus] / ^father) and not [Hera] / ^`mother`\n[Ares] ? [Zeus]\nAres's mother's father"


def targets():
    """For each target, its readers with their samples."""
    sheet = workbook_parts()["xl/worksheets/sheet1.xml"]
    scripts = ["".join(re.findall(r"^> (.*\n)", block, re.MULTILINE)).encode() for block in documented("repl")]
    return {
        "rules": [(partial(rule_set, "rules"), [RULES, example("lending.rules")])],
        "lof": [
            (partial(rule_set, "lof"), [example("modulator.lof"), "r = [a <`b c`>] {x >= 1} ∅ ()\n".encode()]),
            (laws, [example("bricken.laws")]),
            (pairs, [example("rewrites.pairs")]),
        ],
        "bnet": [(partial(rule_set, "bnet"), [b"targets, factors\na, b & !(c | 1) # c\nb, a\n"])],
        "pla": [(partial(rule_set, "pla"), [PLA])],
        "circuits": [(partial(rule_set, "blif"), [BLIF]), (partial(rule_set, "bench"), [BENCH])],
        "sheets": [(partial(rule_set, "csv"), [SHEET]), (partial(in_workbook, partial(rule_set, "xlsx")), [sheet])],
        "tables": [
            (evaluated, [TABLE]),
            (partial(scaled, "csv"), [TABLE, example("planets.csv"), b",a,b\nx,0.5,1\ny,0,0.25\n"]),
            (task, [TABLE]),
            (partial(in_workbook, partial(scaled, "xlsx")), [sheet]),
        ],
        "cxt": [(partial(scaled, "cxt"), [b"B\nname\n2\n3\n\nx\ny\na\nb\nc\nX.x\n..X\n"])],
        "facts": [
            (partial(facts, "in.tsv"), [example("family.tsv"), TRIPLES, b'|s|p|o|\n|---|---|---|\n|"a"|b|c|\n']),
            (partial(facts, "in.csv"), [example("groceries.csv")]),
        ],
        "questions": [(question, QUESTIONS.split(b"\n")), (wordings, [example("family.examples")])],
        "repl": [
            (partial(script, "repl"), [b"((a) b) a\n", *scripts]),
            (partial(script, "lof"), [(ROOT / "tests/saved/session-1.lof").read_bytes()]),
        ],
        "saved": [(partial(saved, suffix), [manifest(suffix)]) for suffix in sorted(archives())],
    }


def keep_to(folder):
    """A fuzzed REPL line may name any file. Only those in the scratch folder may be written, and no device read."""

    def audit(event, arguments):
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = os.path.realpath(arguments[0])
            is_written = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            # threadpoolctl finds the loaded libraries in the process's maps.
            is_device = path.startswith(("/dev/", "/proc/")) and path != f"/proc/{os.getpid()}/maps"
            if not path.startswith(folder) and (is_written or is_device):
                raise PermissionError(13, "outside the scratch folder")

    sys.addaudithook(audit)


class TooSlow(BaseException):
    pass


def main(target, seconds, folder):
    import atheris

    folder = Path(folder, target).resolve()
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "compiled")  # the only place that may be written
    with atheris.instrument_imports(include=["indicant"], exclude=COMPILED):
        import indicant.session  # noqa: F401
        from indicant import InputError, Undecided

        os.chdir(tempfile.mkdtemp(dir=folder))
        keep_to(str(folder))
        readers, runs = targets()[target], 0

        def attempt(data):
            try:
                signal.setitimer(signal.ITIMER_PROF, SECONDS_AN_INPUT)
                readers[data[0] % len(readers)][0](data[1:])
            except (InputError, Undecided) as error:
                str(error)
            except (Exception, TooSlow) as error:
                frames = traceback.extract_tb(error.__traceback__)
                last = [frame for frame in frames if frame.filename.startswith(str(ROOT))][-1]
                name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
                if isinstance(error, AssertionError | TooSlow):
                    name += "-" + hashlib.sha1(re.sub(r"\d+|'.*'|\n.*", "", str(error)).encode()).hexdigest()[:4]
                if not (file := folder / name).exists() or len(data) < file.stat().st_size:
                    file.write_bytes(data)
                    (folder / f"{name}.txt").write_text(traceback.format_exc(), errors="replace")
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)

        def give_up(*_):
            raise TooSlow

        signal.signal(signal.SIGPROF, give_up)
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        for number, (_, samples) in enumerate(readers):
            for i, sample in enumerate(samples):
                (corpus / f"sample-{number}-{i}").write_bytes(data := bytes([number]) + sample)
                attempt(data)  # which also imports what the reader needs
    deadline = time.process_time() + float(seconds)

    def run(data):
        nonlocal runs
        if time.process_time() > deadline:
            print(f"{target}: {runs:,} inputs, {len(list(folder.glob('*.txt')))} distinct faults", flush=True)
            os._exit(0)
        runs += 1
        if data:
            attempt(data)

    atheris.Setup(
        [sys.argv[0], str(corpus), "-max_len=4000", "-verbosity=0", "-timeout=100000", "-rss_limit_mb=4000"], run
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
