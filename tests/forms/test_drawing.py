import io
import json
import math
import subprocess
import sys
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indicant import InputError, RuleSet, parse
from indicant.forms import MARK, Registry, atom, call, cross
from indicant.forms.drawing import STYLES, draw, scene, waveform
from indicant.forms.drawing.layers import lay_out
from indicant.forms.drawing.lettering import cells

EXAMPLES = Path(__file__).parents[2] / "examples"
MEMORY = RuleSet.parse("@f = ((@f a) b)", "lof")
forms = st.recursive(
    st.sampled_from([MARK, atom("a"), atom("b"), atom("WIDE_name")]),
    lambda inner: st.lists(inner, min_size=1, max_size=4).map(call).map(cross),
    max_leaves=14,
)


def shapes(picture, kind):
    return [shape for shape in picture.scene.shapes if isinstance(shape, kind)]


def overlap(a, b):
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


def read_back(crosses, labels, holds):
    """The form that a reader would see, from the geometry alone. Crosses come smallest first."""
    loose = [(label, atom(label.text)) for label in labels]
    for shape in crosses:
        content = call(form for other, form in loose if holds(shape, other))
        loose = [(other, form) for other, form in loose if not holds(shape, other)] + [(shape, cross(content))]
    return call(form for _, form in loose)


@given(forms)
def test_crosses_cover_just_their_content(form):
    def covers(shape, other):
        a, b = shape.bounds, other.bounds
        return a.left < b.left and b.right < a.right and a.top < b.top

    picture = draw(form)
    labels = shapes(picture, scene.Label)
    assert read_back(sorted(shapes(picture, scene.Path), key=lambda p: -p.bounds.top), labels, covers) is form
    assert not any(overlap(a.bounds, b.bounds) for a, b in combinations(labels, 2))


@given(forms)
def test_circles_hold_just_their_content_and_never_meet(form):
    def holds(circle, other):
        if isinstance(other, scene.Circle):
            return math.dist(circle[:2], other[:2]) + other.radius < circle.radius
        left, top, right, bottom = other.bounds
        return all(math.dist(circle[:2], (x, y)) < circle.radius for x in (left, right) for y in (top, bottom))

    picture = draw(form, "circles")
    circles, labels = sorted(shapes(picture, scene.Circle), key=lambda c: c.radius), shapes(picture, scene.Label)
    assert read_back(circles, labels, holds) is form
    assert all(holds(b, a) or math.dist(a[:2], b[:2]) > a.radius + b.radius for a, b in combinations(circles, 2))
    assert not any(overlap(a.bounds, b.bounds) for a, b in combinations(labels, 2))


def test_the_reentry_line_runs_from_the_outer_cross_to_the_place_of_the_reference():
    picture = draw(MEMORY)
    outer, inner = shapes(picture, scene.Path)
    title, *names = shapes(picture, scene.Label)
    assert (title.text, sorted(label.text for label in names)) == ("@f =", ["a", "b"])
    assert inner.bounds.left < outer.points[-1][0] < min(label.bounds.left for label in names)
    assert outer.bounds.bottom > inner.bounds.bottom
    assert picture.text().splitlines()[2:] == ["@f = ↑ a │ b │", "     └───────┘"]


def test_a_form_brings_the_entries_that_it_needs():
    registry = Registry({"f": parse("(@g a)"), "g": parse("(@f b)"), "unused": parse("c")})
    for text in "@f", "@f x":
        labels = shapes(draw(parse(text), registry=registry), scene.Label)
        assert [label.text for label in labels if label.text.endswith("=")] == ["@f =", "@g ="]


@pytest.mark.parametrize("style", ["crosses", "circles"])
def test_wide_and_combining_characters_keep_the_lines_straight(style):
    assert (cells("漢字"), cells("e\u0301")) == (4, 1)
    assert len({cells(line) for line in draw(parse("((漢字) e\u0301)"), style).text().splitlines()}) == 1


def test_a_long_row_continues_below():
    text = draw(call(cross(atom(f"name{i}")) for i in range(60))).text()
    assert max(map(len, text.splitlines())) <= 100
    assert text.count("┐") == 60


@pytest.mark.parametrize("style", STYLES)
def test_names_stay_text(style):
    picture = draw(cross(atom("</text><b>&$\\bad{$\x1b\x00\ud800\ufffe")), style)
    texts = [element.text for element in ElementTree.fromstring(picture.svg()) if element.tag.endswith("text")]
    assert any(r"</text><b>&$\bad{$\x1b\x00\ud800\ufffe" in text for text in texts)
    assert picture.text().replace("\n", "").isprintable()
    assert picture.png().startswith(b"\x89PNG")


def test_a_png_has_ink_and_a_clear_margin():
    from matplotlib.image import imread

    rules = RuleSet({"WWWWWWWWWWWW": "!WWWWWWWWWWWW | ЖЩЖЩЖЩЖЩ | mmmmmmmmmmmmmmmm"})
    pixels = imread(io.BytesIO(draw(rules).png()))[..., :3]
    assert pixels.min() < 0.2
    assert min(edge.min() for edge in (pixels[:15], pixels[-15:], pixels[:, :15], pixels[:, -15:])) == 1


def test_signs_follow_the_crosses_and_the_comparisons():
    rules = RuleSet({"r": "a & !b & (c xor r) & age < 18 & !(pay <= 5) & tier == 'x'", "k": "true"})
    assert draw(rules, "graph").text().splitlines()[:2] == ["r ← +a, -age, -b, ±c, +pay, ±r, ±tier", "k ← (constant)"]


@pytest.mark.parametrize(
    "rules", [RuleSet.read(EXAMPLES / "lending.rules"), RuleSet({"a": "!c & a", "b": "a | !b", "c": "b xor a"})]
)
def test_no_edge_or_node_of_a_graph_meets_another_node(rules):
    picture = draw(rules, "graph")
    boxes = [box.bounds for box in shapes(picture, scene.Box)]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    for box, label in zip(boxes, shapes(picture, scene.Label), strict=True):
        assert box.left < label.bounds.left < label.bounds.right < box.right
    for edge in shapes(picture, scene.Path):
        for start in range(0, len(edge.points) - 1, 3) if edge.curved else ():
            hull = scene.Bounds.around(edge.points[start : start + 4])
            assert not any(overlap(hull, box) for box in boxes)


@settings(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=30, unique=True), st.booleans())
def test_layers_keep_nodes_apart_and_edges_whole(edges, acyclic):
    edges = [(a, b) for a, b in edges if a < b or not acyclic]
    breadths = [10 + 3 * node for node in range(12)]
    layers, positions, routes = lay_out(breadths, edges, gap=8)
    for a, b in combinations(range(12), 2):
        assert layers[a] != layers[b] or abs(positions[a] - positions[b]) > (breadths[a] + breadths[b]) / 2 + 7.9
    for (a, b), route in zip(edges, routes, strict=True):
        assert (route[0], route[-1]) == ((layers[a], positions[a]), (layers[b], positions[b]))
        assert {q - p for (p, _), (q, _) in pairwise(route)} in ([{1}] if acyclic else [{1}, {-1}, set()])
        for layer, position in route[1:-1]:
            assert all(abs(position - positions[n]) > breadths[n] / 2 for n in range(12) if layers[n] == layer)


def test_layers_are_untangled():
    edges = [(0, 5), (1, 4), (2, 3)]
    positions = lay_out([10] * 6, edges, gap=5, layers=[0, 0, 0, 1, 1, 1]).positions
    assert all(positions[a] == positions[b] for a, b in edges)


def test_a_waveform_has_three_levels():
    picture = waveform({"f": [0.5, 1, 0]})
    assert picture.text().splitlines() == ["     ┌──┐", "  ───┘  │", "f ······└───", "  0  1  2"]
    half, high, low = (y for _, y in shapes(picture, scene.Path)[-1].points[::2])
    assert high < half == (high + low) / 2


@pytest.mark.parametrize("signals", [{}, {"a": []}, {"a": [0], "b": [0, 1]}, {"a": [math.nan]}, {"a": [0] * 10_001}])
def test_bad_signals_are_refused(signals):
    with pytest.raises(InputError):
        waveform(signals)


def test_limits():
    deep = vast = atom("a")
    for _ in range(5000):
        deep = cross(deep)
    for i in range(40):
        vast ^= atom(f"x{i}")
    wide = call(atom(f"x{i}") for i in range(1001))
    for subject, style, message in [
        (deep, "crosses", "too deep"),
        (vast, "circles", "too large"),
        (call([MARK] * 5001), "crosses", "too large"),
        (wide, "graph", "too large"),
        (atom("x" * 301), "crosses", "too long"),
        (wide, "cubes", "unknown style"),
        (RuleSet(), "graph", "no rules"),
    ]:
        with pytest.raises(InputError, match=message):
            draw(subject, style)
    assert draw(deep, "graph").text().startswith("form ← +a")
    with pytest.raises(InputError, match=r"save it as \.svg"):
        draw(cross(wide)).png()


def test_the_command(cli, here):
    file = here("a.lof", "@f = ((@f a) b)\nout = (@f)\nother = c\n")
    assert "other" not in (shown := cli("draw", file, "--rule", "out").out) and "@f = ↑" in shown
    assert json.loads(cli("draw", file, "--rule", "out", "--json").out)["text"] + "\n" == shown
    for name, start in ("p.svg", b"<svg"), ("p.PNG", b"\x89PNG"), ("p.txt", b" "):
        assert cli("draw", file, "-o", name).status == 0
        assert Path(name).read_bytes().startswith(start)
    assert cli("draw", file, "-o", "p.gif").status == 2 and not Path("p.gif").exists()
    assert "did you mean @f?" in cli("draw", file, "--rule", "f").err


def test_another_process_draws_the_same_and_loads_no_heavy_library():
    path = EXAMPLES / "lending.rules"
    program = f"""
import sys
from indicant import RuleSet
from indicant.forms.drawing import STYLES, draw
pictures = []
for style in STYLES:  # the graph comes last, and its layout takes scipy
    assert not {{"matplotlib", "numpy", "networkx"}} & set(sys.modules)
    pictures.append(draw(RuleSet.read({str(path)!r}), style).svg())
assert not {{"matplotlib", "networkx"}} & set(sys.modules)
print(ascii(pictures))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == ascii([draw(RuleSet.read(path), style).svg() for style in STYLES])
