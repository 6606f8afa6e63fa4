import copy
import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
import torch
import torchhd
from hypothesis import given, settings
from hypothesis import strategies as st

from indicant import InputError, parse
from indicant.forms import MARK, VOID, atom, call, cross, reentry
from indicant.hdc import FormCodec, ItemMemory, Scale, Space, factor

MODULI = [2, 4, 6, 8, 16, 18, 100, 254, 256]
NAMES = [f"n{i}" for i in range(150)]


@pytest.mark.parametrize("modulus", MODULI)
def test_the_algebra_is_modular_arithmetic(modulus):
    space = Space(100, modulus)
    a, b = space["a"], space["b"]
    x, y = a.components.astype(int), b.components.astype(int)
    assert (a * b).components.tolist() == ((x + y) % modulus).tolist()
    assert (a / b).components.tolist() == ((x - y) % modulus).tolist()
    assert (a >> 3).components.tolist() == np.roll(x, 3).tolist() and a >> 3 << 3 == a
    assert space.from_tensor(torchhd.bind(a.to_tensor(), b.to_tensor())) == a * b
    assert copy.deepcopy(a) == pickle.loads(pickle.dumps(a)) == a


@pytest.mark.parametrize("modulus", MODULI)
@pytest.mark.parametrize("dim", [1, 63, 257])
def test_packed_similarity_is_torchhds(modulus, dim):
    space = Space(dim, modulus)
    memory, queries = ItemMemory(space, NAMES[:70]), space.symbols("xyz")
    memory.add(NAMES)
    expected = queries.to_tensor().cosine_similarity(space.symbols(NAMES).to_tensor(), dtype=torch.float64).numpy()
    np.testing.assert_allclose(memory.similarities(queries), expected, atol=1e-6)
    assert memory.vectors() == space.symbols(NAMES)
    assert memory.nearest(space["x"], 1)[0].score == pytest.approx(expected[0].max(), abs=1e-6)


@pytest.mark.parametrize("modulus", [2, 4, 16, 256])
def test_bundles_are_even_handed_and_unrelated_ones_dissimilar(modulus):
    space = Space(8192, modulus)
    ten = space[NAMES[0]]
    for name in NAMES[1:10]:
        ten += name
    assert ten == space.bundle(reversed(NAMES[:10]))
    assert all(0.18 < ten.similarity(name) < 0.3 for name in NAMES[:10])
    pairs = [space.bundle(NAMES[i : i + 2]) for i in range(0, 40, 2)]
    assert abs(np.mean([a.similarity(b) for a, b in zip(pairs[:10], pairs[10:], strict=True)])) < 0.012


@pytest.mark.parametrize("modulus", MODULI)
@pytest.mark.parametrize("count", [2, 3, 6])
def test_a_bundle_is_torchhds_but_for_ties(modulus, count):
    members = Space(2000, modulus).symbols(NAMES[:count])
    sums = members.to_tensor().to_complex_unit().sum(0).numpy()
    steps = np.angle(sums) * modulus / (2 * np.pi)
    is_clear = (abs(sums) > 1e-3) & (abs(steps - steps.round()) < 0.49)
    ours, theirs = members.bundled().components, members.to_tensor().multibundle().numpy()
    assert is_clear.mean() > 0.2 and (ours == theirs)[is_clear].all()


@pytest.mark.parametrize("modulus", MODULI)
def test_rounding_errors_do_not_break_ties(modulus):
    space = Space(2000, modulus)
    sums = space["a"].phasors() + space["b"].phasors()
    errors = np.random.default_rng(0).normal(0, 1e-14, (2000, 2)) @ [1, 1j]
    assert space.from_phasors(sums + errors) == space.bundle(["a", "b"])


ROUNDED = """
import hashlib
import numpy as np
from indicant.hdc import FactMemory, ItemMemory, Space
from indicant.hdc.expansion import Expansion

for space in (Space(), Space(1024, 2), Space(1024, 6), Space(1024, 256)):
    vectors = [space.bundle("abcdef"[:count]) for count in range(2, 7)]
    vectors.append(ItemMemory(space, ["a", "b"]).complete(vectors[0], beta=0))
    rows = np.random.default_rng(0).random((500, 12))
    vectors.append(Expansion("abcdefghijkl", space).fit(rows[:20]).embed(rows, rows).composition)
    memory = FactMemory.from_triples([("a", "r", "b"), ("a", "r", "c")], space)
    for data in (*(vector.components.tobytes() for vector in vectors), memory.to_bytes()):
        print(hashlib.sha256(data).hexdigest())
"""


def test_sums_round_alike_with_and_without_vector_instructions(capsys):
    plain = {
        "ATEN_CPU_CAPABILITY": "default",
        "NPY_DISABLE_CPU_FEATURES": " ".join(np.show_config("dicts")["SIMD Extensions"].get("found", [])),
        "OPENBLAS_CORETYPE": "Nehalem",
    }
    command = [sys.executable, "-c", ROUNDED]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, env=os.environ | plain).stdout
    exec(ROUNDED, {})
    assert printed == capsys.readouterr().out


def test_a_name_has_one_vector_in_every_process():
    code = "from indicant.hdc import Space; print(Space()['apple'].components.tolist())"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(Space()["apple"].components.tolist())
    assert abs(Space(seed=1)["apple"].components - Space()["apple"].components).any()


@pytest.mark.parametrize("arguments", [(0,), (10**6,), (64, 3), (64, 258), (64, 0), (64.5,), (64, 4, "x")])
def test_a_bad_space_is_refused(arguments):
    with pytest.raises(InputError):
        Space(*arguments)


def test_vectors_of_other_spaces_and_tensors_out_of_range_are_refused():
    space = Space()
    for attempt in (
        lambda: space["a"] * Space(seed=1)["a"],
        lambda: space.from_tensor(space["a"].to_tensor() + space["b"].to_tensor()),
        lambda: space.from_tensor(Space(modulus=2)["a"].to_tensor()),
    ):
        with pytest.raises(InputError):
            attempt()


@pytest.mark.parametrize("modulus", [2, 4, 64])
def test_noise_matches_at_about_the_stated_rate(modulus):
    space = Space(256, modulus)
    noise = space.symbols(f"noise {i}" for i in range(5000))
    matched = sum(match is not None for match in ItemMemory(space, NAMES, 0.05).clean_up_all(noise))
    assert 75 < matched < 290  # 250 at the full rate
    assert not any(ItemMemory(space, NAMES).clean_up_all(noise))


def test_clean_up_picks_the_nearest_of_several_matches():
    space = Space()
    items = {f"copy {i}": space["a"].corrupted(abs(i - 70) / 100, i) for i in range(140)}
    assert ItemMemory(space, items).clean_up(space["a"]) == ("copy 70", 1.0)
    assert ItemMemory(space).clean_up(space["a"]) is None


def test_the_grocery_list():
    space = Space()
    apple, banana = space.record({"color": "red", "shape": "round"}), space.record({"color": "yellow", "shape": "long"})
    groceries, memory = space.sequence([apple, banana]), ItemMemory(space, ["red", "yellow", "round", "long"])
    assert [memory.matches((groceries << place) / "color")[0].name for place in (1, 2)] == ["red", "yellow"]
    assert memory.clean_up((groceries << 3) / "color") is None


def test_graded_values():
    space = Space()
    weight = Scale(space, "weight", 50, 250)
    assert [weight.encode(50).similarity(weight.encode(v)) for v in (100, 150, 250)] == pytest.approx(
        [0.75, 0.5, 0], abs=0.07
    )
    for value in (50, 123, 250):
        record = space.record({"weight": weight.encode(value), "color": "red", "shape": "round"})
        assert weight.decode(record / "weight") == pytest.approx(value, abs=4)
    assert weight.decode(space["noise"]) is None


LEAVES = [*map(atom, ["a", "b", "c", "@1", "two words"]), reentry(1)]
forms = st.recursive(
    st.sampled_from([*LEAVES, MARK, VOID]),
    lambda inner: st.one_of(inner.map(cross), st.lists(inner, max_size=6).map(call)),
    max_leaves=14,
).filter(lambda form: str(form).count("(") + form.literals <= 20)


@settings(max_examples=60)
@given(forms)
def test_forms_come_back(form):
    assert FormCodec(Space(), LEAVES).decode(FormCodec(Space()).encode(form)) is form


def test_forms_at_the_limit():
    codec = FormCodec(Space())
    for text in ("(" * 19 + "a" + ")" * 19, "a " * 20, " ".join(NAMES[:20]), "()" * 20):
        assert codec.decode(codec.encode(parse(text))) is parse(text)
    assert codec.decode(Space()["noise"]) is None
    with pytest.raises(InputError, match="more dimensions"):
        codec.encode(parse("a " * 40))


def test_hopfield_completes_a_pattern_from_a_third_of_it():
    space = Space()
    memory, known = ItemMemory(space, NAMES), np.arange(1024) < 340
    cue = space.from_tensor(space["n7"].to_tensor() * torch.from_numpy(known))
    assert memory.complete(cue, known) == space["n7"] == memory.complete(space["n7"].corrupted(0.7))
    assert memory.complete(space["noise"]) is None


@pytest.mark.parametrize("modulus", [2, 4, 16])
def test_the_resonator_factors(modulus):
    space, generator = Space(1024, modulus), random.Random(0)
    memories = [ItemMemory(space, NAMES[i : i + 25]) for i in (0, 25, 50)]
    for _ in range(5):
        names = tuple(generator.choice(memory.names) for memory in memories)
        assert factor(space.bind(names).corrupted(0.1), memories).names == names
    assert factor(space["noise"], memories, 200) is None


@pytest.mark.parametrize("modulus", [2, 4, 6, 16, 256])
def test_clean_up_on_a_torch_device_gives_what_the_kernels_do(modulus, monkeypatch):
    monkeypatch.setattr("indicant.hdc.products._ROWS_AT_ONCE", 16)
    space = Space(300, modulus)
    memory = ItemMemory(space)
    assert memory.clean_up_all([space["x"]], device="cpu") == [None]
    memory.add(map(str, range(40)))
    memory.add({"twin": space["3"]})
    queries = [space[str(n)].corrupted(n / 50) for n in range(50)]
    found = memory.clean_up_all(queries, device="cpu")
    assert found == memory.clean_up_all(queries) and found[3].name == "3" and found[-1] is None
    with pytest.raises(InputError, match="device 'cuda:99' cannot be used"):
        memory.clean_up_all(queries, device="cuda:99")
