"""What the engine did, as data and as matplotlib figures (section 6 of the teleodynamic learning paper)."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from indicant.errors import InputError
from indicant.learners.distinction.engine import Engine
from indicant.learners.features import as_table
from indicant.learners.rules import RuleList

PHASES = {"under-structuring": "#c2410c", "growth": "#1f5fa8", "over-structuring": "#9333ea", "equilibrium": "#15803d"}
_GRID = 300


def _axes(title: str, x: str, y: str, axes: Any) -> Any:
    axes = axes or Figure(figsize=(6.4, 4), layout="constrained").subplots()
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plain(text: object) -> str:
    """Text that matplotlib does not take for mathematics."""
    return str(text).replace("$", r"\$")


class Diagnostics:
    """Each plot draws on the `axes` given, or on new ones, and returns their figure."""

    def __init__(self, engine: Engine, rules: RuleList) -> None:
        self._engine, self._rules = engine, rules
        self._span = 50 if rules.soft_atoms else 5  # a step is a sample in one preset, and a search in the other

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row for each step. The phases part where the loss has made half of the fall that it makes by the last
        move, where it has made 95% of its whole fall, and at the last move."""
        steps = pd.DataFrame(self._engine.observations).rename_axis("step")
        steps["objective"] = steps.loss_term + steps.complexity_term + steps.energy_term
        moved = steps.action != "noop"
        steps["transition_rate"] = moved.rolling(self._span, min_periods=1).mean()
        loss = steps.mean_loss.rolling(self._span if self._rules.soft_atoms else 1, min_periods=1).mean()
        highest = loss[::-1].cummax()[::-1]  # a level counts as passed once the loss never returns to it
        start = max(loss.iloc[0], self._engine.first_loss)
        fallen = (start - highest) / max(start - highest.iloc[-1], 1e-12)
        is_done = ~moved[::-1].cummax()[::-1]
        steps["phase"] = np.select(
            [is_done, fallen.shift(fill_value=0) < 0.5 * fallen[~is_done].max(), fallen.shift(fill_value=0) < 0.95],
            ["equilibrium", "under-structuring", "growth"],
            "over-structuring",
        )
        return steps

    @property
    def survival(self) -> pd.DataFrame:
        """For each hypothesis there has been, the step of its birth and, if it is gone, that of its death."""
        lives = pd.DataFrame(list(self._engine.lives.values()), columns=["born", "died"], dtype="Int64")
        return lives.sort_values("born", ignore_index=True).rename_axis("hypothesis")

    def plot_phases(self, axes: Any = None) -> Figure:
        axes, steps = _axes("Phase diagram", "complexity", "energy", axes), self.history
        points = np.vstack([[0, self._engine.endowment], steps[["complexity", "energy"]]])
        for phase, colour in PHASES.items():
            if len(at := np.flatnonzero(steps.phase == phase)):
                line = points[at[0] : at[-1] + 2].T
                axes.plot(
                    *line, color=colour, label=phase, marker="o", markersize=4, markevery=[-1] if len(at) > 300 else 1
                )
        if points[:, 1].max() > 3 * self._engine.endowment:
            axes.set_yscale("log")
        axes.legend(frameon=False)
        return axes.figure  # type: ignore[no-any-return]

    @property
    def _eventful(self) -> pd.DataFrame:
        """The steps up to a while after the last move."""
        return self.history.iloc[: int(2 * (self.history.phase != "equilibrium").sum()) + self._span]

    def plot_objective(self, axes: Any = None) -> Figure:
        axes, steps = _axes("The parts of J for the chosen move", "step", "nats", axes), self._eventful
        span = self._span if self._rules.soft_atoms else 1
        for name in ("loss_term", "complexity_term", "energy_term"):
            axes.plot(steps[name].rolling(span, min_periods=1).mean(), label=name.removesuffix("_term"))
        axes.plot(steps.objective.rolling(span, min_periods=1).mean(), "k--", label="J", linewidth=1)
        axes.set_yscale("symlog", linthresh=1e-4 if self._rules.soft_atoms else 1)
        axes.legend(frameon=False)
        return axes.figure  # type: ignore[no-any-return]

    def plot_transitions(self, axes: Any = None) -> Figure:
        axes, steps = _axes("Transition rate", "step", f"moves a step, over {self._span} steps", axes), self._eventful
        axes.plot(steps.transition_rate, color="black", linewidth=1)
        for row, (action, moves) in enumerate(steps[steps.action != "noop"].groupby("action")):
            axes.plot(moves.index, [-0.05 * (row + 1)] * len(moves), "|", label=action, markersize=7)
        axes.legend(frameon=False)
        return axes.figure  # type: ignore[no-any-return]

    def plot_survival(self, axes: Any = None) -> Figure:
        axes, lives = _axes("Survival of hypotheses", "step", "hypothesis", axes), self.survival
        for label, colour, part in (
            ("kept", PHASES["growth"], lives.died.isna()),
            ("gone", "#999999", lives.died.notna()),
        ):
            if part.any():
                ends = lives.died[part].fillna(len(self._eventful)).astype(float)
                axes.hlines(lives.index[part], lives.born[part].astype(float), ends, colour, label=label, linewidth=2)
        axes.yaxis.get_major_locator().set_params(integer=True)
        axes.legend(frameon=False, loc="upper left")
        return axes.figure  # type: ignore[no-any-return]

    def regions(self, X: Any, features: Sequence[str] = ()) -> tuple[Any, Any, Any, list[int]]:
        """A grid over two numeric features and each point's class number, the others held at their usual values.

        By default, the two that weigh most in the rules.
        """
        rules, names = self._rules, self._rules.features.names
        values = rules.features.values(as_table(X, names))
        usual = [
            np.nan
            if np.isnan(c).all()
            else np.nanquantile(c, 0.5, method="nearest")
            if f.kind != "category"
            else pd.Series(c).mode()[0]
            for c, f in zip(values.T, rules.features.features, strict=True)
        ]
        numeric = [i for i, f in enumerate(rules.features.features) if f.kind == "number" and usual[i] == usual[i]]
        sample = values[:: len(values) // 500 + 1]
        scores = rules.scores(sample)
        sway = (
            {i: abs(rules.scores(np.where(np.arange(len(names)) == i, usual, sample)) - scores).sum() for i in numeric}
            if not features
            else {}
        )
        chosen = [names.index(name) if name in names else -1 for name in features] or sorted(
            numeric, key=lambda i: -sway[i]
        )[:2]
        if len(chosen) != 2 or not set(chosen) <= set(numeric):
            raise InputError(
                f"decision regions need two numeric features, of: {', '.join(names[i] for i in numeric) or 'none'}"
            )
        spans = ((np.nanmin(values[:, i]), np.nanmax(values[:, i])) for i in chosen)
        xs, ys = np.meshgrid(*(np.linspace(a - 0.05 * (b - a or 1), b + 0.05 * (b - a or 1), _GRID) for a, b in spans))
        grid = np.tile(usual, (xs.size, 1))
        grid[:, chosen] = np.column_stack([xs.ravel(), ys.ravel()])
        return xs, ys, rules.scores(grid).argmax(1).reshape(xs.shape), chosen

    def plot_regions(self, X: Any, y: Any, features: Sequence[str] = (), axes: Any = None) -> Figure:
        from matplotlib import colormaps

        rules = self._rules
        xs, ys, classes, chosen = self.regions(X, features)
        title = "Decision regions, other features as usual" if len(rules.features) > 2 else "Decision regions"
        axes = _axes(title, plain(rules.features[chosen[0]].name), plain(rules.features[chosen[1]].name), axes)
        colours = colormaps["tab10"](np.arange(len(rules.classes)) % 10)
        axes.imshow(
            colours[classes], extent=(xs.min(), xs.max(), ys.min(), ys.max()), origin="lower", aspect="auto", alpha=0.22
        )
        step = len(y) // 2000 + 1
        points, labels = (
            rules.features.values(as_table(X, rules.features.names), chosen)[::step, chosen],
            np.asarray(y)[::step],
        )
        dots = [
            axes.scatter(*points[labels == label].T, 12, color=c, linewidths=0)
            for label, c in zip(rules.classes, colours, strict=True)
        ]
        axes.legend(dots[:10], list(map(plain, rules.classes[:10])), fontsize="small")
        return axes.figure  # type: ignore[no-any-return]

    def plot(self, X: Any = None, y: Any = None) -> Figure:
        """All the plots on one page; the regions, if rows are given and two features are numbers."""
        has_regions = X is not None and sum(f.kind == "number" for f in self._rules.features.features) > 1
        figure = Figure(figsize=(16.5 if has_regions else 11, 7.5), layout="constrained")
        panels = figure.subplot_mosaic("abe;cde" if has_regions else "ab;cd")
        for key, plot in zip(
            "abcd", (self.plot_phases, self.plot_objective, self.plot_transitions, self.plot_survival), strict=True
        ):
            plot(panels[key])
        if has_regions:
            self.plot_regions(X, y, axes=panels["e"])
        return figure
