"""Files that could be misread: RDF's labels and blank nodes, headers, and tables that are not facts."""

import polars as pl
import pytest

from indicant import InputError
from indicant.hdc import FactMemory
from indicant.hdc.facts.triples import parse_triples
from indicant.hdc.questions.phrasing import parse_examples
from indicant.session import Session

LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
ATLAS = f"""
<http://x.org/Peru> {LABEL} "Peru"@en .
<http://x.org/Q298> {LABEL} "Chile"@en .
<http://x.org/Lima> {LABEL} "Lima" .
<http://x.org/Q1> {LABEL} "Congo" .
<http://x.org/Q2> {LABEL} "Congo" .
<http://x.org/Peru> <http://x.org/capital> <http://x.org/Lima> .
<http://x.org/Q298> <http://x.org/capital> <http://x.org/Santiago> .
<http://x.org/Q1> <http://x.org/capital> <http://x.org/Kinshasa> .
<http://x.org/Q2> <http://x.org/capital> <http://x.org/Brazzaville> .
<http://x.org/Bolivia> <http://x.org/borders> <http://x.org/Peru> .
<http://x.org/Bolivia> <http://x.org/borders> <http://x.org/Q298> .
<http://x.org/Evo> <http://x.org/birthplace> "Bolivia" .
"""


@pytest.mark.parametrize(
    "question, answers",
    [
        ("the capital of Peru", "Lima"),
        ("chile's capital", "Santiago"),
        ("[Lima] / ^capital", "Peru"),
        ("[Bolivia] / borders", "Peru Q298"),
        ("[Bolivia] / ^birthplace", "Evo"),
        ("[Chile] / ^label", "Q298"),
        ("[Bolivia] / borders and not [Chile]", "Peru"),
        ("[Bolivia] / borders / label and not [Peru]", "Chile"),
        ("[Peru] ? [Lima]", "capital"),
        ("[Lima] / capital", ""),
    ],
)
def test_a_label_stands_for_what_bears_it(here, question, answers):
    reply = FactMemory.read(here("atlas.nt", ATLAS)).ask(question)
    assert sorted(name.removeprefix("http://x.org/") for name in reply.names) == answers.split()


def test_a_label_of_two_things_is_refused(here):
    with pytest.raises(InputError, match=r"'Congo' may be 'http://x\.org/Q1' or 'http://x\.org/Q2'"):
        FactMemory.read(here("atlas.nt", ATLAS)).ask("the capital of Congo")


def test_in_plain_facts_a_name_stands_only_for_itself():
    memory = FactMemory.from_triples([("p1", "name", "Ida"), ("p1", "age", "41"), ("Ida", "age_group", "old")])
    assert memory.ask("[Ida] / age").names == []


def test_blank_nodes_belong_to_their_file(here):
    session, ages = Session(), {"Ida": "41", "Jo": "52", "Kai": "63"}
    for name, age in ages.items():
        here(f"{name}.nt", f'_:n <http://x.org/name> "{name}" .\n_:n <http://x.org/age> "{age}" .\n')
        session.run(f":facts {name}.nt")
    assert session.run(":facts Ida.nt") == "6 facts about 9 names"
    for name, age in ages.items():
        assert session.state.facts.ask(f"[{name}] / ^name / age").names == [age]
    assert session.state.facts.ask("[_:n] / name").names == ["Ida"]


@pytest.mark.parametrize(
    "header",
    [
        "-head_type,head,relation,-tail_type,tail",
        "-subject_type,subject_name,-predicate_id,predicate,-object_type,object_name",
        "-source id,source,edge type,-target id,target",
        "-subject,subject_id,relation,object_id",
        "-head type,source,relation,-tail type,target",
        "source_type,relation,target_type",
    ],
)
def test_the_columns_that_a_header_means(header):
    """Columns marked with - are the wrong ones."""
    fact = iter("abc")
    row = ",".join("wrong" if heading[0] == "-" else next(fact) for heading in header.split(","))
    assert parse_triples(f"{header.replace('-', '')}\n{row}\n".encode(), "f.csv") == [("a", "b", "c")]


def test_types_are_not_taken_for_things_under_unknown_headings():
    with pytest.raises(InputError, match="name those three columns"):
        parse_triples(b"who,head_type,relation,whom,tail_type\nIda,person,knows,Jo,person\n", "f.csv")


@pytest.mark.parametrize(
    "table",
    [
        "name,river,country\nVienna,Danube,Austria\nParis,Seine,France",
        "ID,colour,size\nA1,red,big",
        "Planet,Star,Kind\nEarth,Sun,rocky\nMars,Sun,rocky",
        "fruit,colour,taste\nlemon,yellow,sour\nlime,green,sour",
        "Ida,41,Oslo\nJo,52,Oslo\nKai,63,Bern",
        "Dish,course,diet\n" + "".join(f"dish {i},main,vegan\n" for i in range(12)),
        "who,does,what\nIda,likes,tea\nIda,knows,Jo",
        "Ida,Jo,knows\nJo,Kai,knows\nKai,Ida,fears",
    ],
)
def test_a_table_that_may_not_be_facts_is_refused_until_an_option_settles_it(table):
    rows = [tuple(line.split(",")) for line in table.splitlines()]
    with pytest.raises(InputError, match=r"t\.csv:1: .*--header.*--no-header"):
        parse_triples(table.encode(), "t.csv")
    assert parse_triples(table.encode(), "t.csv", header=True) == rows[1:]
    assert parse_triples(table.encode(), "t.csv", header=False) == rows


@pytest.mark.parametrize(
    "facts",
    [
        "Ida,likes,tea\nJo,lives_in,Oslo\nKai,age,63",
        "cat,eats,fish\ndog,chases,cat\ncow,gives,milk",
        "Ida,Likes,Tea\nJo,Likes,Jam\nKai,Likes,Figs",
        "Q1,P2,Q3\nQ4,P5,Q6\nQ7,P2,Q8",
        "e1,r1,e2\ne3,r2,e4\ne5,r2,e6",
        "tea,grows_in,india\njam,has_taste,sweet\nfig,has_taste,sweet",
        "0,0,1\n1,0,2\n2,1,0\n0,2,2",
        "Ida,KNOWS,Jo\nKai,FEARS,Lu\nMo,OWES,Ned",
    ],
)
def test_a_few_facts_need_no_option(facts):
    assert parse_triples(facts.encode(), "f.csv") == [tuple(line.split(",")) for line in facts.splitlines()]


def test_the_prompt_takes_the_header_options(here):
    here("my cats.csv", "cat,does,what\nTom,eats,fish\nTom,fears,Rex\n")
    with pytest.raises(InputError, match="--header"):
        Session().run(":facts my cats.csv")
    assert Session().run(":facts my cats.csv --header") == "2 facts about 3 names"
    assert Session().run(":facts --no-header my cats.csv") == "3 facts about 5 names"


def test_reading_nothing_is_an_error(cli, here):
    here("f.tsv", "a\tr\tb\n")
    here("none.txt", "# nothing yet\n")
    FactMemory().save("empty.memory")
    for arguments, cause in (
        (["ask", "f.tsv", "--batch", "none.txt"], "no questions"),
        (["store", "f.tsv", "--examples", "none.txt", "-o", "m"], "no examples"),
        (["store", "empty.memory", "-o", "m"], "no facts"),
        (["store", here("header.csv", "subject,relation,object\n"), "-o", "m"], "no facts"),
    ):
        result = cli(*arguments)
        assert result.status == 2 and cause in result.err
    with pytest.raises(InputError, match="no examples"):
        FactMemory.read("f.tsv").learn([])


def test_two_compositions_of_a_name_are_one_entity(here):
    composed, decomposed = "Z\u00fcrich", "Zu\u0308rich"
    memory = FactMemory.read(here("f.tsv", f"Ada\tlives_in\t{composed}\nBen\tlives_in\t{decomposed}\n"))
    for city in (composed, decomposed):
        assert sorted(memory.ask(f"[{city}] / ^lives_in").names) == ["Ada", "Ben"]
    assert not memory.add("Ada", "lives_in", decomposed) and memory.remove("Ben", "lives_in", decomposed)


@pytest.mark.parametrize("name", ["f.parquet", "f.jsonl"])
def test_facts_in_typed_files(name, here):
    def read(columns):
        frame = pl.DataFrame(columns)
        (frame.write_parquet if name.endswith("parquet") else frame.write_ndjson)(name)
        return list(FactMemory.read(name).triples())

    columns = {"object": [1815], "note": [None], "predicate": ["born"], "subject": ["Ada"]}
    assert read(columns) == list(FactMemory.from_triples(pl.DataFrame(columns)).triples()) == [("Ada", "born", "1815")]
    assert read({"who": ["Ada"], "how": ["knows"], "whom": ["Ben"]}) == [("Ada", "knows", "Ben")]
    with pytest.raises(InputError, match=r"column 'o', row 2: .* empty"):
        read({"s": ["a", "b"], "p": ["r", "r"], "o": ["c", None]})
    with pytest.raises(InputError, match="but there are a, b"):
        read({"a": ["x"], "b": ["y"]})


def test_a_fact_in_a_headers_words_does_not_make_a_title_of_those_above():
    assert len(parse_triples(b"arm,part_of,body\nhead,type,entity\nhead,type,value\n", "f.csv")) == 3


def test_a_title_of_three_cells_above_a_wider_header():
    assert parse_triples(b"Export,2024,Ada\nid,subject,relation,object\n1,a,b,c\n", "f.csv") == [("a", "b", "c")]


def test_a_lone_quote_does_not_hide_the_delimiter():
    assert parse_triples(b'"Tis|is_a|book\nEmma|is_a|book\n', "f.txt")[0] == ('"Tis', "is_a", "book")


def test_the_encoding_of_facts(cli, here):
    here("my facts.tsv", "Dvořák\tborn_in\tČechy\n".encode("cp1250"))
    here("q.txt", '"[Dvořák] / born_in"\n'.encode("cp1250"))
    assert "Čechy" in cli("ask", "my facts.tsv", "--batch", "q.txt", "--encoding", "cp1250").out
    (session := Session()).run(":facts my facts.tsv --no-header --encoding cp1250")
    assert session.run(":ask [Dvořák] / born_in").startswith("Čechy")


@pytest.mark.parametrize(
    "name, text",
    [
        ("e.csv", 'question,answers\n"so, where is [Ada]",Bath|Ely\n'),
        ("e.csv", "question;answers\nso, where is [Ada];Bath|Ely\n"),
        ("e.txt", "```\nso, where is [Ada]\tBath|Ely\n```\n"),
    ],
)
def test_examples_as_people_save_them(name, text):
    assert [example[:2] for example in parse_examples(text, name)] == [("so, where is [Ada]", ["Bath", "Ely"])]
