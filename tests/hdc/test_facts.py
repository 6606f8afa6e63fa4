import gzip
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indicant import InputError
from indicant.examples import example_path
from indicant.hdc import FactMemory, NotUnderstood, Space


def follow(facts, topic, steps):
    reached = {topic}
    for step in steps:
        pairs = [(o, s) if step[0] == "^" else (s, o) for s, r, o in facts if r == step.lstrip("^")]
        reached = {b for a, b in pairs if a in reached}
    return reached


def random_facts(seed, count, entities, relations="pqr"):
    generator = random.Random(seed)
    names = [f"e{i}" for i in range(entities)]
    return sorted(
        {(generator.choice(names), generator.choice(relations), generator.choice(names)) for _ in range(count)}
    )


@pytest.fixture(scope="module")
def world():
    return FactMemory.read(example_path("chinaglia.tsv"))


@pytest.mark.parametrize("space", [Space(), Space(300, 2), Space(512, 16), Space(1000, 256, 7)], ids=str)
@pytest.mark.parametrize("count, entities", [(400, 150), (250, 10)])
def test_paths_give_what_traversal_gives(space, count, entities):
    facts, generator = random_facts(1, count, entities), random.Random(2)
    memory = FactMemory.from_bytes(FactMemory.from_triples(facts * 2, space).to_bytes())
    assert (len(memory), sorted(memory.triples())) == (len(facts), facts)
    for _ in range(60):
        topic, steps = generator.choice(facts)[0], generator.choices(["p", "q", "^r", "^p"], k=generator.randint(1, 3))
        reply = memory.ask(" / ".join([f"[{topic}]", *steps]))
        assert sorted(reply.names) == sorted(follow(facts, topic, steps))
        for answer in reply:
            way = [topic, *answer.via, answer.name]
            assert all(way[i + 1] in follow(facts, way[i], [step]) for i, step in enumerate(answer.route))


def test_answers_come_from_the_vectors():
    facts = random_facts(3, 2000, 300)
    memory = FactMemory.from_triples(facts)
    assert sorted(memory.corrupted(0.3).triples()) == facts
    assert list(memory.corrupted(1).triples()) == []
    with pytest.raises(InputError, match="corrupted"):
        FactMemory.from_triples(facts[:3]).corrupted(1).add(facts[0][0], "p", "new")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.booleans(), st.tuples(*map(st.sampled_from, ("ab", "pqrs", "abcdefg")))), max_size=60))
def test_adding_and_removing_is_as_in_a_set(changes):
    memory, facts = FactMemory(Space(512)), set()
    for adding, fact in changes:
        assert (memory.add if adding else memory.remove)(*fact) == ((fact in facts) != adding)
        (facts.add if adding else facts.discard)(fact)
        assert (fact in memory) == adding
    for twin in (memory, FactMemory.from_bytes(memory.to_bytes()), memory.in_space(Space(600, 8))):
        assert (len(twin), set(twin.triples())) == (len(facts), facts)


def test_a_batch_sees_changes_and_a_copy_does_not(world):
    memory = world.copy()
    replies = memory.ask_all(["[Pelé] / sport"] * 2)
    assert next(replies).names == ["soccer"]
    memory.remove("Pelé", "sport", "soccer")
    assert next(replies).names == [] and ("Pelé", "sport", "soccer") in world


@pytest.mark.parametrize(
    "question, answers",
    [
        ("The home country of the sport associated with Giorgio Chinaglia is", "UK"),
        ("what is giorgio_chinaglia’s SPORT's home country?", "UK"),
        ("What's the capital of Pelé's sport's home country", "London"),
        ("the clubs of [Pelé] but not the clubs of Giorgio Chinaglia", "Santos"),
        ("[pelé] / Sport / home country", "UK"),
        ("[Pelé]/club AND [Giorgio Chinaglia]/club", "New York Cosmos"),
        ("([Pelé] / sport or [Teddy Riner] / sport) / home_country", "Japan|UK"),
        ("[Pelé] / sport or [Pelé] / club and not [Santos]", "New York Cosmos|soccer"),
        ("[Giorgio Chinaglia] ? [London]", "sport / home_country / capital"),
        ("[Rome] / capital", ""),
    ],
)
def test_questions(world, question, answers):
    reply = world.ask(question)
    assert "|".join(sorted(reply.names)) == answers
    assert world.ask(reply.path).names == reply.names


def test_names_that_look_like_syntax():
    names = [
        "[REC] 2",
        "Lord of the Flies",
        "Ocean's Eleven",
        "Who?",
        "a]b",
        "AC/DC",
        "The The",
        "This and That",
        "a\\b",
    ]
    facts = [(name, "part of/in", f"x{i}") for i, name in enumerate(names)] + [("wheel", "part_of", "car")]
    memory = FactMemory.from_triples([*facts, ("car", "has_maker", "Fiat")])
    for name, _, thing in facts[:-1]:
        reply = memory.ask(f"what is the part of/in of {name}?")
        assert reply.names == memory.ask(reply.path).names == [thing]
    assert memory.ask("[[REC] 2] / `part of/in`").names == ["x0"]
    assert (memory.ask("the parts of the car").names, memory.ask("car's maker").names) == (["wheel"], ["Fiat"])


def test_an_exact_name_wins():
    memory = FactMemory.from_triples([("Drama", "r", "1"), ("drama", "r", "2"), ("Noir", "r", "3"), ("x", "r", "noir")])
    assert [memory.ask(q).names for q in ("the r of Drama", "[drama] / r", "the r of NOIR")] == [["1"], ["2"], ["3"]]
    with pytest.raises(InputError, match="may be 'Drama' or 'drama'"):
        memory.ask("the r of DRAMA")


@pytest.mark.parametrize(
    "question, message",
    [
        ("the sport of Chinaglia", "no name 'Chinaglia'; did you mean 'Giorgio Chinaglia'"),
        ("[Pele] / sport", "did you mean 'Pelé'"),
        ("the spoort of Pelé", "no relation 'spoort'; did you mean 'sport'"),
        ("[Pelé] / sport /", "expected a path"),
        ("what is the sport of Nobody Who Is?", "no name"),
        ("how tall is Pelé", "not understood"),
        ("the sport of Pelé or Teddy Riner", "not understood"),
        ("", "not understood"),
        ("[Pelé]" + " / sport" * 300, "200 hops"),
        ("the sport of " * 40 + "the " * 25, "not understood|no name"),
    ],
)
def test_bad_questions_say_why(world, question, message):
    with pytest.raises(InputError, match=message):
        world.ask(question)


def test_explaining_shows_what_was_dropped(world):
    sport, country = world.ask("the home country of the sport of Pelé", explain=True).hops
    assert ([m.name for m in sport.kept], {m.name for m in country.dropped}) == (["soccer"], {"USA", "Japan"})


def test_open_routes_are_shortest():
    import networkx as nx

    facts = random_facts(4, 130, 100)
    memory, generator = FactMemory.from_triples(facts), random.Random(5)
    graph = memory.to_networkx().to_undirected()
    for _ in range(40):
        a, b = generator.sample(sorted(graph), 2)
        distance = nx.shortest_path_length(graph, a, b) if nx.has_path(graph, a, b) else 99
        reply = memory.ask(f"[{a}] ? [{b}]")
        assert {len(answer.route) for answer in reply} == ({distance} if distance <= 8 else set())
        for answer in reply:
            way = [a, *answer.via, b]
            assert all(way[i + 1] in follow(facts, way[i], [step]) for i, step in enumerate(answer.route))


def test_phrasing_is_learned_in_order_and_saved():
    generator, people = random.Random(6), [f"P{i}" for i in range(60)]
    facts = [(p, r, generator.choice(people)) for p in people for r in ("boss", "coach")]
    facts += [(p, "team", f"T{generator.randrange(12)}") for p in people]
    wordings = {
        "who trains the manager of {}": ["boss", "coach"],
        "name whoever trains the manager of {}": ["boss", "coach"],
        "who manages the trainer of {}": ["coach", "boss"],
        "who plays with {}": ["team", "^team"],
    }

    def gold(wording, person):
        return follow(facts, person, wordings[wording]) - ({person} if "plays" in wording else set())

    memory = FactMemory.from_triples(facts)
    examples = [(w.format(f"[{p}]"), sorted(gold(w, p))) for w in wordings for p in people[:12]]
    assert memory.learn([*examples, ("who trains the manager of [P20]", ["T1"])]).wordings == 4
    memory = FactMemory.from_bytes(FactMemory.from_triples([("x", "y", "z")]).merged(memory).to_bytes())
    for wording in wordings:
        for person in people[30:]:
            assert set(memory.ask(wording.format(person).upper() + "?").names) == gold(wording, person)
    assert set(memory.ask("please, whoever trained the manager of [P40]").names) == follow(
        facts, "P40", ["boss", "coach"]
    )
    with pytest.raises(InputError, match="did you mean 'P40'"):
        memory.ask("who plays with P400")
    unplaced = ["who pays the manager of [P40]", "who never plays with [P40]", "who [P40]", "who does P40 play with"]
    for question in [*unplaced, "who trains the manager of the manager of P40", "who plays with P40's manager"]:
        with pytest.raises(NotUnderstood):
            memory.ask(question)


def test_a_wording_may_need_two_routes_and_two_lessons():
    memory = FactMemory.read(example_path("family.tsv"))
    parents = {"Apollo": "Leto|Zeus", "Zeus": "Rhea|Cronus", "Hecate": "Asteria|Perses"}
    lesson = memory.learn(
        {f"who begot [{child}]": names for child, names in parents.items()} | {"who is [Odin]": "Zeus"}
    )
    assert sorted(memory.ask("who begot [Triton]").names) == ["Amphitrite", "Poseidon"] and len(lesson.unknown) == 1
    memory.learn({"offspring of [Poseidon]": "Triton", "offspring of [Ares]": "Harmonia|Phobos"})
    memory.learn({"offspring of [Hera]": "Ares", "offspring of [Leto]": "Apollo|Artemis"})
    assert "Hecate" in memory.ask("offspring of Perses") and "Hecate" in memory.ask("offspring of Asteria")


def test_rows_with_named_fields():
    import pandas as pd

    row = {"object": "c", "subject": "a", "relation": "b"}
    for rows in ([row], pd.DataFrame([row])):
        assert list(FactMemory.from_triples(rows).triples()) == [("a", "b", "c")]
    with pytest.raises(InputError):
        FactMemory.from_triples([("a", "b", pd.NA)])


def test_any_truncation_or_alteration_is_refused(world, here):
    data, generator = world.to_bytes(), random.Random(7)
    for position in [0, 3, 8, 40, len(data) - 1, *generator.sample(range(len(data)), 200)]:
        for broken in (data[:position], data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]):
            with pytest.raises(InputError):
                FactMemory.read(here("broken.memory", broken))


def test_version_1_opens():
    memory = FactMemory.load(Path(__file__).parents[1] / "saved" / "family-1.memory")
    assert len(memory) == len(list(memory.triples())) == 38
    assert memory.ask("who is the maternal grandmother of [Hecate]").names == ["Phoebe"]


FACTS = [("Paris, Texas", "directed by", "Wim Wenders"), ('"Crocodile" Dundee', "year", "1986")]
TSV = "".join("\t".join(fact) + "\n" for fact in FACTS)


@pytest.mark.parametrize(
    "content",
    [
        TSV,
        ("subject_id\tpredicate_id\tobject_id\n" + TSV) * 2,
        "| node1 | label | node2 |\n| --- | :---: | --- |\n" + "".join(f"| {' | '.join(fact)} |\n" for fact in FACTS),
        TSV.replace("\t", "|").replace("\n", "\r\n\r\n").encode("utf-16"),
        gzip.compress(("\ufeffMy films\n\nHead\tRelation\tTail\n" + TSV).encode()),
        'Paris, Texas;directed by;Wim Wenders;\n"""Crocodile"" Dundee";year;1986;\n;;;\n',
        'source,object,predicate,subject\nx,Wim Wenders,directed by,"Paris, Texas"\n,1986,year,"""Crocodile"" Dundee"',
        '# a comment\n"Paris, Texas" | "directed by" | "Wim Wenders"\n"""Crocodile"" Dundee"|year|1986\n',
    ],
)
def test_files_as_people_save_them(here, content):
    assert list(FactMemory.read(here("facts.txt", content)).triples()) == FACTS


def test_n_triples(here):
    text = '<http://x.org/Pel\\u00E9> <http://x.org/v#knownAs> "O \\"Rei\\""@pt . # c\n_:b <http://x.org/of> <http://x.org/Pelé>.'
    memory = FactMemory.read(here("facts.nt", text))
    assert memory.ask("pelé's known as").names == ['O "Rei"']
    assert memory.ask("[_:b] / <http://x.org/of>").names == ["http://x.org/Pelé"]


@pytest.mark.parametrize(
    "content, message",
    [
        ("s,p,o\na,b,1,000", ":2:"),
        ("a in b\nc\tin\td", ":1:"),
        ("a\tb\tc\nd\te\n", ":2: .* fills 2"),
        ("a,b,c,d\n", ":1: .* header"),
        ("", "no facts"),
        ("a|b|c\nd||f", ":2:"),
    ],
)
def test_a_bad_file_names_its_line(here, content, message):
    with pytest.raises(InputError, match=message):
        FactMemory.read(here("facts.txt", content))


def test_metaqa(data):
    memory = FactMemory.read(data / "graphs" / "metaqa" / "kb.txt.gz")
    lines = gzip.decompress((data / "graphs" / "metaqa" / "kb.txt.gz").read_bytes()).decode().splitlines()
    assert sorted(memory.triples()) == sorted(tuple(line.split("|")) for line in lines)
    assert len(memory.to_bytes()) <= 128 * 133_582
