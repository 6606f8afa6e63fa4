"""The fact memory on MetaQA and other graphs, beside a dictionary and plain torchhd; and clean-up beside torchhd.

python benchmarks/hypervectors.py DATA [paths] [graphs] [english] [cleanup] [algebra] [scale]

Splits, corruption and generated inputs take a fresh seed in each run.
"""

import gzip
import random
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import INDICANT, best_time, header, row, run, timed

from indicant import parse
from indicant.hdc import FactMemory, FormCodec, ItemMemory, Space, factor
from indicant.hdc.facts.triples import parse_triples

SEED = random.SystemRandom().randrange(10**6)
# How MetaQA's types files name its relations. They only turn its questions into paths, and never reach the learner.
RELATIONS = {
    "actor": "starred_actors",
    "director": "directed_by",
    "writer": "written_by",
    "genre": "has_genre",
    "language": "in_language",
    "year": "release_year",
    "tag": "has_tags",
    "tags": "has_tags",
    "imdbrating": "has_imdb_rating",
    "imdbvotes": "has_imdb_votes",
}


def lines(path):
    return gzip.decompress(path.read_bytes()).decode().splitlines()


class Dictionary:
    def __init__(self, triples):
        self.things = defaultdict(set)
        for subject, relation, thing in triples:
            self.things[subject, relation].add(thing)
            self.things[thing, "^" + relation].add(subject)

    def follow(self, topic, steps):
        reached = {topic}
        for step in steps:
            reached = set().union(*(self.things.get((entity, step), ()) for entity in reached))
        return reached


def path(topic, steps):
    return " / ".join([f"[{topic}]", *steps])


def metaqa_paths(folder, hops):
    for line, kind in zip(
        *(lines(folder / f"{hops}-hop-{part}.txt.gz") for part in ("questions", "types")), strict=True
    ):
        kinds, question = kind.split("_to_"), line.partition("\t")[0]
        steps = [RELATIONS[b] if a == "movie" else "^" + RELATIONS[a] for a, b in pairwise(kinds)]
        yield question[question.index("[") + 1 : question.rindex("]")], steps


def exact(memory, questions, truth):
    replies = memory.ask_all(path(*question) for question in questions)
    return f"{100 * np.mean([set(reply.names) == answers for reply, answers in zip(replies, truth, strict=True)]):.2f}"


def plain_torchhd_probe(entities):
    """Seconds for one unbinding and clean-up among all entities, in chunks that fit the cache."""
    import torchhd

    codebook = torchhd.random(entities, 1024, "MCR", block_size=4)
    bundle, role = codebook[:8].multibundle(), codebook[9]
    return best_time(lambda: [bundle.bind(role.inverse()).cosine_similarity(c).max() for c in codebook.split(256)], 3)


def paths(graphs):
    folder = graphs / "metaqa"
    triples = parse_triples((folder / "kb.txt.gz").read_bytes(), "kb")
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "metaqa.memory")
        built = run([*INDICANT, "store", folder / "kb.txt.gz", "-o", saved])
        asked = run([*INDICANT, "ask", saved, "[Kismet] / directed_by / ^directed_by"])
        memory = FactMemory.load(saved)
        header("MetaQA", "seconds", "MB", "bytes a fact, whole file")
        row("indicant store", built.wall, built.mb, saved.stat().st_size / len(memory))
        row("indicant ask, one question", asked.wall, asked.mb, "")
    dictionary, damaged = Dictionary(triples), memory.corrupted(0.3, SEED)
    assert set(memory.triples()) == set(triples)
    header("hops", "exact %", "with 30% corrupted", "a second: batch", "one by one", "dictionary")
    for hops in (1, 2, 3):
        questions = list(metaqa_paths(folder, hops))
        with timed() as lookups:
            truth = [dictionary.follow(*question) for question in questions]
        with timed() as batch:
            accuracy = exact(memory, questions, truth)
        sample = [path(*question) for question in random.Random(SEED).sample(questions, 2000)]
        with timed() as single:
            for question in sample:
                memory.ask(question)
        rates = len(questions) / batch.wall, len(sample) / single.wall, len(questions) / lookups.wall
        row(hops, accuracy, exact(damaged, questions, truth), *map(round, rates))
    print(f"\nplain torchhd: {plain_torchhd_probe(len(memory.entities)):.3f} s for one probe")

    generator, steps = random.Random(SEED), sorted({step for _, step in dictionary.things})
    pairs = ((generator.choice(memory.entities), generator.choice(steps)) for _ in range(30_000))
    never = [pair for pair in pairs if pair not in dictionary.things][:10_000]
    header("questions without an answer", "false answers")
    unanswerable = memory.ask_all(path(topic, [step]) for topic, step in never)
    row("10,000 where the name never had the relation", sum(map(len, unanswerable)))
    with timed() as removal:
        for fact in (removed := generator.sample(sorted(set(triples)), 10_000)):
            assert memory.remove(*fact)
    # Where both names still have the relation in other facts, only the vectors can tell that this one is gone.
    left = Dictionary(set(triples) - set(removed))
    telling = [(s, r, o) for s, r, o in removed if (s, r) in left.things and (o, f"^{r}") in left.things]
    row(f"{len(telling):,} removed facts whose names keep the relation", sum(fact in memory for fact in telling))
    with timed() as addition:
        for fact in removed:
            assert memory.add(*fact)
    assert set(memory.triples()) == set(triples)
    print(f"\nremoving a fact: {removal.cpu / 10:.2f} ms; adding one: {addition.cpu / 10:.2f} ms")


def random_walks(dictionary, hops, count):
    generator, steps = random.Random(SEED), defaultdict(list)
    for entity, step in dictionary.things:
        steps[entity].append(step)
    for topic in generator.choices(sorted(steps), k=count):
        entity, route = topic, []
        for _ in range(hops):
            route.append(generator.choice(steps[entity]))
            entity = generator.choice(sorted(dictionary.things[entity, route[-1]]))
        yield topic, route


def other_graphs(graphs):
    header("2,000 random paths of each length", "facts", "exact % at 1 / 2 / 3 hops", "with 30% corrupted")
    for file in sorted(graphs.glob("*.tsv.gz")):
        memory, dictionary = FactMemory.read(file), Dictionary(parse_triples(file.read_bytes(), ""))
        sets = [list(random_walks(dictionary, hops, 2000)) for hops in (1, 2, 3)]
        figures = (
            " / ".join(exact(m, questions, [dictionary.follow(*q) for q in questions]) for questions in sets)
            for m in (memory, memory.corrupted(0.3, SEED))
        )
        row(file.name.partition(".")[0], len(memory), *figures)


def english(graphs):
    folder, generator = graphs / "metaqa", random.Random(SEED)
    blank = FactMemory.read(folder / "kb.txt.gz")
    sets = [[line.split("\t") for line in lines(folder / f"{hops}-hop-questions.txt.gz")] for hops in (1, 2, 3)]
    header("held out", "training s", "hops", "Hits@1", "exact %", "not understood %", "wrong %")
    for label, key in (
        ("20% of questions", str),
        ("20% of wordings", lambda q: q[: q.index("[")] + q[q.rindex("]") :]),
    ):
        keys = sorted({key(question) for examples in sets for question, _ in examples})
        held_out = set(generator.sample(keys, len(keys) // 5))
        memory = blank.copy()
        with timed() as training:
            memory.learn(example for examples in sets for example in examples if key(example[0]) not in held_out)
        for hops, examples in enumerate(sets, 1):
            questions, answers = zip(*(example for example in examples if key(example[0]) in held_out), strict=True)
            scored = list(zip(memory.ask_all(questions), (set(text.split("|")) for text in answers), strict=True))
            hits = np.mean([bool(reply) and reply[0].name in gold for reply, gold in scored])
            whole = np.mean([set(reply.names) == gold for reply, gold in scored])
            refused = np.mean([reply.error is not None for reply, _ in scored])
            row(
                label, training.wall, hops, *(f"{100 * x:.2f}" for x in (hits, whole, refused, abs(1 - hits - refused)))
            )


def clean_up(_):
    import torch
    import torchhd

    count, space = 100_000, Space(seed=SEED)
    memory = ItemMemory(space, map(str, range(count)))
    queries = space.symbols(map(str, range(256))).corrupted(0.5)
    one = space["7"].corrupted(0.5)
    assert [match.name for match in memory.clean_up_all(queries)] == [str(i) for i in range(256)]
    ours = best_time(lambda: memory.clean_up(one), 50), best_time(lambda: memory.clean_up_all(queries), 10)
    header("clean-up among 100,000 × 1,024", "one query, ms", "times ours", "256 queries, ms", "times ours")
    row("indicant", 1000 * ours[0], 1, 1000 * ours[1], 1)

    def peer(label, single, batch):
        row(label, round(1000 * single, 1), round(single / ours[0]), round(1000 * batch), round(batch / ours[1], 1))

    vectors = torchhd.random(count, 1024, "MAP")
    peer(
        "torchhd MAP, dot similarity",
        best_time(lambda: torchhd.dot_similarity(vectors[7], vectors).argmax(), 10),
        best_time(lambda: torchhd.dot_similarity(vectors[:256], vectors).argmax(-1), 5),
    )
    vectors, probes = memory.vectors().to_tensor(), queries.to_tensor()

    def in_chunks(query, size):
        return torch.cat([query.cosine_similarity(chunk) for chunk in vectors.split(size)], -1).argmax(-1)

    single = min(best_time(lambda size=size: in_chunks(probes[7], size), 2) for size in (64, 256, 1024))
    peer(
        "torchhd MCR in chunks (the batch: 8 queries × 32)",
        single,
        32 * best_time(lambda: in_chunks(probes[:8], 32), 1),
    )


def algebra(_):
    from calculus import random_form

    generator, space = random.Random(SEED), Space(seed=SEED)
    header("three factors", "combinations", "solved of 40", "ms each")
    for size in (20, 40, 60, 100):
        memories = [ItemMemory(space, [f"{kind}{i}" for i in range(size)]) for kind in "abc"]
        products = [tuple(generator.choice(memory.names) for memory in memories) for _ in range(40)]
        with timed() as search:
            found = [factor(space.bind(names), memories) for names in products]
        solved = sum(bool(factors) and factors.names == names for factors, names in zip(found, products, strict=True))
        row(f"{size} candidates each", size**3, solved, 1000 * search.wall / 40)
    names = [f"x{i}" for i in range(100)]
    codec = FormCodec(space, map(parse, names))
    forms = (random_form(generator, names, generator.randint(8, 12)) for _ in range(100_000))
    largest = [form for form in forms if form.complexity == 20][:1000]
    header("forms of 20 nodes over 100 names", "decoded", "refused", "wrong")
    for share in (0, 0.3):
        decoded = [codec.decode(codec.encode(form).corrupted(share)) for form in largest]
        right, refused = sum(a is b for a, b in zip(decoded, largest, strict=True)), sum(a is None for a in decoded)
        row(f"{share:.0%} corrupted", right, refused, len(largest) - right - refused)


def scale(_):
    generator = random.Random(SEED)
    header("generated facts", "store s", "MB", "bytes a fact", "1,000 three-hop questions, whole process, s", "MB")
    for count in (100, 100_000, 1_000_000):
        triples = [
            (
                f"e{generator.randrange(count // 4)}",
                f"r{generator.randrange(10)}",
                f"e{generator.randrange(count // 4)}",
            )
            for _ in range(count)
        ]
        with tempfile.TemporaryDirectory() as scratch:
            facts, saved, batch = (Path(scratch, name) for name in ("facts.tsv", "facts.memory", "questions.txt"))
            facts.write_text("".join("\t".join(triple) + "\n" for triple in triples))
            batch.write_text("".join(path(*walk) + "\n" for walk in random_walks(Dictionary(triples), 3, 1000)))
            built, asked = (
                run([*INDICANT, "store", facts, "-o", saved]),
                run([*INDICANT, "ask", saved, "--batch", batch]),
            )
            row(count, built.wall, built.mb, saved.stat().st_size / count, asked.wall, asked.mb)


if __name__ == "__main__":
    print(f"seed {SEED}")
    parts = {
        "paths": paths,
        "graphs": other_graphs,
        "english": english,
        "cleanup": clean_up,
        "algebra": algebra,
        "scale": scale,
    }
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1], "graphs"))
