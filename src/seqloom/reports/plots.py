"""Plots, each returned as a data: address of an SVG picture."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.optimize import linear_sum_assignment

from seqloom.reports.canvas import picture

_MAX_TOKENS = 24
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
    names = sorted(points["figure"].unique(), key=lambda name: name != "loss")

    def draw(*panels: Axes) -> None:
        for name, axes in zip(names, panels, strict=True):
            sns.lineplot(
                points[points["figure"] == name],
                x="epoch",
                y="value",
                hue="model" if len(histories) > 1 else "rows",
                hue_order=None if len(histories) > 1 else ["train", "validation"],
                style="rows",
                style_order=["validation", "train"],
                markers=True,
                estimator=None,
                legend=axes is panels[0],
                ax=axes,
            )
            axes.set(ylabel=name)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))

    return picture(draw, (9, 3.6), panels=len(names))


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
    return picture(draw, (side + 0.5, side))


def reliability(bins: Sequence[Mapping[str, float]]) -> str:
    def draw(axes: Axes) -> None:
        axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=1)
        points = pd.DataFrame(list(bins))
        sns.scatterplot(points, x="confidence", y="accuracy", size="rows", sizes=(20, 300), ax=axes)
        axes.set(xlabel="probability of the best label", ylabel="share that was right")

    return picture(draw, (5.2, 4.2))


def attention_maps(alignments: Mapping[str, Mapping[str, Any]]) -> str:
    """A heat map for each alignment, with the source along the top. Long ones show their start."""
    columns = min(3, len(alignments))
    rows = -(-len(alignments) // columns)

    def draw(*panels: Axes) -> None:
        for axes, (title, found) in zip(panels, alignments.items(), strict=False):
            source, target = found["source"][:_MAX_TOKENS], found["target"][:_MAX_TOKENS]
            weights = np.array(found["weights"])[:_MAX_TOKENS, :_MAX_TOKENS]
            axes.pcolormesh(weights, cmap="Blues", vmin=0, vmax=1)
            axes.set_xticks(np.arange(len(source)) + 0.5, source, size=8)
            axes.set_yticks(np.arange(len(target)) + 0.5, target, size=8)
            turned = 90 * (max(map(len, source[:-1]), default=0) > 1)
            axes.tick_params("x", labeltop=True, labelbottom=False, rotation=turned)
            axes.set(xlabel=title.replace("_", " "), ylim=(len(target), 0))
            axes.grid(False)
        for axes in panels[len(alignments) :]:
            axes.set_axis_off()

    tallest = min(_MAX_TOKENS, max(len(found["target"]) for found in alignments.values()))
    return picture(draw, (3.2 * columns, rows * (1.2 + 0.15 * tallest)), columns, rows)


def gains(sizes: Sequence[int], figures: Sequence[Mapping[str, Any]], score: str) -> str:
    """The score with and without variants at each training size, and the difference."""

    def draw(scores: Axes, differences: Axes) -> None:
        lines = [(scores, "without", -0.06, "C0"), (scores, "with", 0.06, "C1")]
        for axes, name, shift, colour in [*lines, (differences, "gain", 0, "C2")]:
            means = np.array([each[name]["mean"] for each in figures])
            errors = abs(np.array([each[name]["interval"] for each in figures]).T - means)
            places = np.arange(len(sizes)) + shift
            axes.errorbar(places, means, errors, fmt="o-", c=colour, capsize=3, label=name)
            axes.set_xticks(np.arange(len(sizes)), [f"{size:,}" for size in sizes])
            axes.set(xlabel="training rows", xlim=(-0.5, len(sizes) - 0.5))
        scores.set(ylabel=f"test {score}")
        scores.legend(title="variants", loc="lower right")
        differences.axhline(0, color="grey", linestyle="--", linewidth=1)
        differences.set(ylabel=f"gain in test {score}")

    return picture(draw, (9, 3.6), panels=2)


def word_map(points: pd.DataFrame) -> str:
    """Each `neighbour` at its x and y, in the colour of its `word`."""
    points = points.drop_duplicates("neighbour")
    places = points[["x", "y"]].to_numpy(np.float64)
    places = (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9)
    # Every label takes a cell of its own in a grid, as near its point as can be.
    across, down = np.meshgrid(np.linspace(0, 1, 9), np.linspace(0, 1, 34))
    cells = np.column_stack([across.ravel(), down.ravel()])
    labels = cells[linear_sum_assignment(((places[:, None] - cells) ** 2).sum(axis=2))[1]]
    colours = np.array(sns.color_palette("dark"))[points["word"].factorize()[0] % 10]

    def draw(axes: Axes) -> None:
        axes.scatter(places[:, 0], places[:, 1], s=10, c=colours, alpha=0.5, linewidths=0)
        rows = zip(points["word"], points["neighbour"], places, labels, colours, strict=True)
        for word, neighbour, place, label, colour in rows:
            axes.plot(*zip(place, label, strict=True), color=colour, alpha=0.2, linewidth=0.6)
            weight = "bold" if word == neighbour else "normal"
            axes.text(
                label[0],
                label[1],
                neighbour[:16],
                c=colour,
                size=9,
                weight=weight,
                ha="center",
                va="center",
            )
        axes.set(xticks=[], yticks=[], xlim=(-0.08, 1.08))

    return picture(draw, (9, 6.5))
