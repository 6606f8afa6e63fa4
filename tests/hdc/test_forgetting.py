from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indicant import InputError
from indicant.hdc import FactMemory, NotUnderstood, Space
from indicant.session import Session
from indicant.storage import archive

SAVED = Path(__file__).parents[1] / "saved"
SECRET = ("Mirela", "owes", "Quintus")
FACTS = [("Bob", "likes", "tea"), ("Cy", "likes", "jam"), ("Cy", "knows", "Bob"), ("tea", "grows_in", "India")]


def listed_with_relations(data):
    """The pairs of a step and a name that a saved file lists beside its vectors."""
    with archive.opened(data, "", "fact memory", 2) as saved:
        steps = [backwards + name for name in saved.content["relations"] for backwards in ("", "^")]
        names = [saved.content["entities"][number] for number in saved.arrays["fillers"]]
        return sorted(zip(np.repeat(steps, saved.arrays["filler_counts"]).tolist(), names, strict=True))


def needed_by(facts):
    return sorted({(r, o) for _, r, o in facts} | {("^" + r, s) for s, r, _ in facts})


def test_forgotten_names_leave_files_suggestions_and_completion(here):
    session = Session()
    for line in (":fact Mirela owes Quintus", ":fact Bob likes tea", ":forget Mirela owes Quintus"):
        session.run(line)
    session.run(":save m.memory")
    session.run(":save s.lof")
    assert not any(name.encode() in Path("m.memory").read_bytes() for name in SECRET)
    (restored := Session()).run(":load s.lof")
    for each in (session, restored):
        assert each.names("") == ["Bob", "likes", "tea"]
        assert each.run(":ask [Bob] / likes").startswith("tea")
        for question, hint in (("[Mirel] / likes", "there are Bob, tea"), ("[Bob] / owe", "there is likes")):
            with pytest.raises(InputError) as raised:
                each.run(f":ask {question}")
            assert raised.value.cause.endswith(hint)
    session.run(":undo")
    assert session.run(":ask [Mirela] / owes").startswith("Quintus")


@settings(max_examples=25)
@given(st.lists(st.tuples(*map(st.sampled_from, ("abc", "pqr", "abcdef"))), max_size=50))
def test_a_memory_lists_just_what_its_facts_need(toggles):
    memory, facts = FactMemory(Space(512)), set()
    for fact in toggles:
        assert (memory.remove if fact in facts else memory.add)(*fact)
        facts ^= {fact}
    assert set(memory.entities) == {name for s, _, o in facts for name in (s, o)}
    assert set(memory.relations) == {r for _, r, _ in facts}
    assert listed_with_relations(memory.to_bytes()) == needed_by(facts)
    assert set(FactMemory.from_bytes(memory.to_bytes()).triples()) == facts


def test_facts_outlive_an_earlier_relation_in_a_file_without_traces(monkeypatch):
    monkeypatch.setattr("indicant.hdc.saving._SAVED_TRACE_BYTES", 0)
    memory = FactMemory.from_triples([SECRET, *FACTS])
    memory.remove(*SECRET)
    memory.add("Bob", "age", "30")
    assert set(FactMemory.from_bytes(memory.to_bytes()).triples()) == {*FACTS, ("Bob", "age", "30")}


def test_a_name_with_many_bundles_keeps_its_rare_relation():
    crowd = [(f"fan {i}", "follows", "star") for i in range(300)]
    memory = FactMemory.from_triples([*crowd, ("star", "plays", "oboe"), ("star", "plays", "harp")])
    memory.remove("star", "plays", "oboe")
    memory.remove(*crowd[70])
    assert memory.ask("[star] / plays").names == ["harp"]
    assert len(memory.ask("[star] / ^follows")) == 299


def test_wordings_go_if_they_need_or_mention_what_is_forgotten():
    memory = FactMemory.from_triples([SECRET, ("A", "knows", "Cy"), *FACTS])
    memory.name_step("creditor", "owes")
    memory.name_step("origin", "grows_in")
    examples = {"who lent to [Mirela]": "Quintus", "what would Quintus buy [Bob]": "tea", "a treat for [Bob]": "tea"}
    assert memory.learn(examples).wordings == 3
    memory.remove(*SECRET)
    memory.remove("A", "knows", "Cy")
    assert not any(word in memory.to_bytes().lower() for word in (b"quintus", b"lent to", b"creditor"))
    assert (memory.ask("a treat for [Cy]").names, memory.ask("the origin of tea").names) == (["jam"], ["India"])
    with pytest.raises(NotUnderstood):
        memory.ask("who lent to [Bob]")


def test_a_forgotten_name_is_like_no_other():
    memory = FactMemory.from_triples([SECRET, *FACTS])
    memory.relate_by_likeness("similar", ["Mirela", "Bob", "Di"], np.eye(3))
    memory.remove(*SECRET)
    assert memory.ask("[Bob] / similar").names == ["Di"]
    with pytest.raises(InputError, match="holds no facts"):
        memory.remove("Bob", "similar", "Di")


def test_version_1_loses_the_names_of_its_removed_facts_and_no_answer():
    """Mirela owes Quintus, Bob envies Cy and tea likes India were removed before it was saved."""
    facts = {*FACTS, ("Bob", "likes", "jam")}
    old = FactMemory.load(SAVED / "forgotten-1.memory")
    assert (sorted(old.entities), "owes" in old.relations) == (["Bob", "Cy", "India", "jam", "tea"], False)
    assert set(old.merged([]).relations) == {"likes", "knows", "grows_in"}
    new = FactMemory.from_bytes(data := old.to_bytes())
    assert listed_with_relations(data) == needed_by(facts) and b"begrudge" not in data
    for memory in (FactMemory.load(SAVED / "forgotten-1.memory"), new):
        assert set(memory.triples()) == facts
        answers = [(answer.name, answer.score) for answer in memory.ask("what does [Bob] enjoy")]
        assert answers == [("tea", 535 / 1024), ("jam", 507 / 1024)]


def test_version_2_opens():
    """Its first relation was forgotten, and it holds no traces, so the others are found only by their saved offsets."""
    memory = FactMemory.load(SAVED / "forgotten-2.memory")
    assert set(memory.triples()) == set(FACTS)
    assert memory.ask("a treat for [Cy]").names == ["jam"]
