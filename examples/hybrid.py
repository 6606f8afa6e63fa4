"""Laws give the steps that hold for any forms, and a transformer those that hold only for certain names."""

from itertools import permutations

from indicant import parse
from indicant.learners.sequence import Hybrid

pairs = []
for x, y in permutations("abcdefgh", 2):
    pairs.append((parse(f"(({x})) {y}"), parse(f"{x} {y}")))  # a law
    pairs.append((parse(f"({x} (rain snow)) {y}"), parse(f"({x} dry) {y}")))  # only a custom

hybrid = Hybrid(steps=200).fit(pairs)
print(hybrid.induction.to_text(), end="")
for text in ("((new names)) a", "a (b (c (d (rain snow))))"):
    print(text, "=>", hybrid.predict(parse(text)))
