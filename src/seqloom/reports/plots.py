"""Plots, each returned as a data: address of an SVG picture."""

import base64
import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

History = Sequence[Mapping[str, float]]


def curves(histories: Mapping[str, History]) -> str:
    """One panel for each figure that training recorded, with a colour for each run."""
    points = pd.DataFrame(
        [
            (run, epoch, *name.split("_", 1), value)
            for run, history in histories.items()
            for epoch, figures in enumerate(history, start=1)
            for name, value in figures.items()
        ],
        columns=["model", "epoch", "rows", "figure", "value"],
    )
    names = sorted(points["figure"].unique(), reverse=True)

    def draw(*panels: Axes) -> None:
        for name, axes in zip(names, panels, strict=True):
            sns.lineplot(
                points[points["figure"] == name],
                x="epoch",
                y="value",
                hue="model" if len(histories) > 1 else "rows",
                style="rows",
                style_order=["validation", "train"],
                markers=True,
                estimator=None,
                legend=axes is panels[0],
                ax=axes,
            )
            axes.set(ylabel=name)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    return _picture(draw, (9, 3.6), panels=len(names))


def confusion_matrix(counts: pd.DataFrame) -> str:
    """Rows are true labels. The colour is the share of the row, and the number is the count."""
    shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0)

    def draw(axes: Axes) -> None:
        # seaborn's heatmap lays the whole figure out an extra time, to see whether labels overlap.
        axes.pcolormesh(shares.to_numpy(), cmap="Blues", vmin=0, vmax=1)
        for row, column in np.argwhere(counts.to_numpy()):
            colour = "white" if shares.to_numpy()[row, column] > 0.55 else "black"
            count = str(counts.iat[row, column])
            axes.text(column + 0.5, row + 0.5, count, ha="center", va="center", c=colour, size=8)
        axes.set_xticks(np.arange(counts.shape[1]) + 0.5, counts.columns, rotation=90)
        axes.set_yticks(np.arange(counts.shape[0]) + 0.5, counts.index)
        axes.set(xlabel="predicted", ylabel="true", ylim=(len(counts), 0))
        axes.grid(False)

    side = min(9.0, 2.5 + 0.28 * len(counts))
    return _picture(draw, (side + 0.5, side))


def reliability(bins: Sequence[Mapping[str, float]]) -> str:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
        points = pd.DataFrame(list(bins))
        sns.scatterplot(points, x="confidence", y="accuracy", size="rows", sizes=(20, 300), ax=axes)
        axes.set(xlabel="probability of the best label", ylabel="share that was right")

    return _picture(draw, (5.2, 4.2))


def _picture(draw: Callable[..., None], size: tuple[float, float], panels: int = 1) -> str:
    # Text stays text, so the browser's fonts draw any script, and "$" in a label is no formula.
    style: Any = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "seqloom"}
    content = io.BytesIO()
    with sns.axes_style("whitegrid", {"font.family": "sans-serif"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        with matplotlib.rc_context(style):
            figure = Figure(figsize=size, layout="constrained")
            draw(*figure.subplots(1, panels, squeeze=False)[0])
            figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()
