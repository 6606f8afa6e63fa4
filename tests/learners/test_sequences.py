import runpy

import numpy as np
import pytest
from hypothesis import given

from indicant import InputError, parse
from indicant.backends import Batch, cross_entropy, loss_and_gradient, resolve
from indicant.examples import example_path
from indicant.learners.chemistry import Pair
from indicant.learners.sequence import Hybrid, SequenceModel, memory
from indicant.learners.sequence.edits import Edit
from tests.oracle import forms

TOKENS = np.random.default_rng(0).integers(1, 5, (3, 7))


def test_the_gradient_is_that_of_finite_differences():
    network, batch = SequenceModel("abcd", width=8).network, Batch(TOKENS[:, :-1], TOKENS[:, 1:].ravel())
    _, gradient = loss_and_gradient(network, cross_entropy, batch)
    start, offset = network.parameters.copy(), 0
    for layer in network.layers:
        part, direction = slice(offset, offset := offset + layer.matrix.size), np.zeros_like(start)
        direction[part] = gradient[part] / np.linalg.norm(gradient[part])
        losses = []
        for sign in (1, -1):
            network.parameters[:] = start + sign * 0.01 * direction
            losses.append(cross_entropy(network.forward(batch.inputs), batch.targets)[0])
        assert (losses[0] - losses[1]) / 0.02 == pytest.approx(gradient @ direction, rel=0.05)


def test_local_errors_move_every_block_as_backpropagation_would():
    changes = []
    for backend in ("sgd", "predictive-coding:rule=sgd,relaxation=0.003"):
        network = SequenceModel("abcd", blocks=3).network
        before = [layer.matrix.copy() for layer in network.layers]
        resolve(backend).bind(network, cross_entropy).step(Batch(TOKENS[:, :-1], TOKENS[:, 1:].ravel()))
        changes.append([layer.matrix - old for layer, old in zip(network.layers, before, strict=True)])
    for ours, theirs in zip(*changes, strict=True):
        assert ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs) > 0.9


def test_a_prediction_rests_on_earlier_tokens_alone():
    model = SequenceModel("abc")
    model.observe("abcab")
    short, long, other = model.probabilities(["ab", "abcca", "bb"])
    assert np.allclose(short, long[:3], atol=1e-3) and not np.allclose(short[2], other[2], atol=1e-3)
    assert np.allclose(long.sum(1), 1, atol=1e-4)


def test_it_learns_online_without_a_memory_and_goes_beyond_the_length_it_saw():
    model = SequenceModel("abc", memory=False)
    for _ in range(60):
        model.observe("aabcaabc")
    assert [model.predict("aabc" * 8 + start) for start in ("a", "aa", "aab")] == ["a", "b", "c"]


@pytest.mark.parametrize("has_memory", [True, False])
def test_only_the_memory_keeps_what_was_shown_once_and_the_newest_stands(has_memory):
    model = SequenceModel("abcdefxyz=", memory=has_memory)
    model.learn(["ab=x", "cd=y", "ef=x"], 80)
    for follower in "zx":
        model.observe("cf=" + follower)
        assert not has_memory or model.predict("cf=") == follower
    model.observe("eb=z")
    assert (model.predict("eb=") == "z") == has_memory
    assert [model.predict(cue) for cue in ("ab=", "cd=", "ef=")] == list("xyx")


def test_a_full_memory_forgets_the_oldest(monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", 3)
    model = SequenceModel("abcde")
    model.observe("abcde")
    assert list(model.memory.followers.values()) == [3, 4, 5]


@given(forms(), forms(), forms())
def test_an_edit_reads_back_and_leads_to_the_next_form(old, new, setting):
    edit = Edit.of(Pair(old | setting, new | setting))
    assert Edit.read(edit.tokens()) == edit
    assert Edit(old, new).applied(old | setting) is new | setting


def test_the_hybrid_takes_laws_to_new_names_and_customs_to_longer_forms(capsys):
    hybrid = runpy.run_path(str(example_path("hybrid.py")))["hybrid"]
    assert capsys.readouterr().out.endswith("=> a names new\na (b (c (d (rain snow)))) => a (b (c (d dry)))\n")
    (by_law,) = (p for p in hybrid.proposals(parse("((new)) names")) if p.form is parse("new names"))
    assert (by_law.by_model, by_law.by_laws) == (0, 1)
    assert hybrid.predict(parse("unheard")) is parse("unheard")


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: SequenceModel("ab").predict("abc"), "no token 'c'"),
        (lambda: SequenceModel("ab").learn(["a" * 2000]), "1,024 tokens"),
        (lambda: SequenceModel("ab").learn([]), "not empty"),
        (lambda: SequenceModel("ab", width=10), "multiple of 4"),
        (lambda: SequenceModel("ab", device="abacus"), "device 'abacus'"),
        (lambda: Hybrid().fit([(parse("a"), parse("b"))]), "20 pairs"),
    ],
)
def test_refusals(act, cause):
    with pytest.raises(InputError, match=cause):
        act()
