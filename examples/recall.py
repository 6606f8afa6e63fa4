"""Plots how many of a bundle's members are recalled, against its size. Writes recall.png."""

import numpy as np
from matplotlib.figure import Figure

from indicant.hdc import ItemMemory, Space

NAMES = [f"item {i}" for i in range(1000)]
SIZES = [1, 3, 5, 9, 15, 21, 31, 45, 65, 99, 151]
TRIALS = 10

generator = np.random.default_rng(0)
figure = Figure(figsize=(7, 4), layout="constrained")
axes = figure.subplots()
for space, noise in [(Space(1024, 2), 0), (Space(1024, 4), 0), (Space(1024, 4), 0.3), (Space(2048, 4), 0)]:
    memory, recall = ItemMemory(space, NAMES), []
    for size in SIZES:
        found = 0
        for _ in range(TRIALS):
            members = set(generator.choice(NAMES, size, replace=False))
            found += sum(match.name in members for match in memory.matches(space.bundle(members).corrupted(noise)))
        recall.append(100 * found / (size * TRIALS))
    label = f"{space.dim:,} dimensions, modulus {space.modulus}" + (f", {noise:.0%} corrupted" if noise else "")
    axes.plot(SIZES, recall, "o--" if noise else "o-", markersize=3, label=label)
axes.set(xscale="log", xlabel="members in the bundle", ylabel="recalled, %", title="Recall among 1,000 items")
axes.set_xticks(SIZES, map(str, SIZES))
axes.minorticks_off()
axes.legend(frameon=False)
figure.savefig("recall.png", dpi=120)
print("wrote recall.png")
