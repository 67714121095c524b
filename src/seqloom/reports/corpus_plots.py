"""Pictures of what is in a corpus."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, ScalarFormatter
from PIL import Image, ImageDraw, ImageFont
from wordcloud import WordCloud

from seqloom.reports.canvas import data_address, picture
from seqloom.reports.fonts import font_for
from seqloom.reports.sections import shortened

_CLOUD, _SCALE, _TITLE = (360, 220), 2, 56  # words are placed on the small grid, and drawn larger
_MOST_CURVES = 8


def bars(panels: Mapping[str, Mapping[str, float]], unit: str) -> str:
    """A panel of lying bars under each title."""
    columns = min(4, len(panels))
    rows = -(-len(panels) // columns)

    def draw(*grid: Axes) -> None:
        for axes, (title, values), colour in zip(
            grid, panels.items(), sns.color_palette(n_colors=len(panels)), strict=False
        ):
            places = np.arange(len(values))
            sns.barplot(
                x=list(values.values()), y=places, orient="h", color=colour, errorbar=None, ax=axes
            )
            axes.set_yticks(places, [shortened(name) for name in values])
            axes.set(title=shortened(title), xlabel=unit)
        for axes in grid[len(panels) :]:
            axes.set_axis_off()

    height = 1.0 + 0.22 * max(map(len, panels.values()))
    return picture(draw, (min(9, 3 + 3 * columns), rows * height), columns, rows)


def lengths(length: Mapping[str, Any]) -> str:
    edges = np.array(length["edges"])
    points = pd.DataFrame(
        [
            (shortened(label), middle, count)
            for label, row in list(length["labels"].items())[:_MOST_CURVES]
            for middle, count in zip(np.sqrt(edges[:-1] * edges[1:]), row["histogram"], strict=True)
        ],
        columns=["label", "characters", "texts"],
    )

    def draw(axes: Axes) -> None:
        sns.histplot(
            points,
            x="characters",
            weights="texts",
            hue="label",
            bins=np.log10(edges).tolist(),
            log_scale=True,
            element="step",
            stat="percent",
            common_norm=False,
            ax=axes,
        )
        axes.axvline(length["characters"], color="black", linestyle="--", linewidth=1)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5, 7)))
        axes.xaxis.set_major_formatter(ScalarFormatter())
        axes.xaxis.set_minor_formatter("")
        axes.set(ylabel="per cent of the label's texts")

    return picture(draw, (9, 3.6))


def clouds(counts: Sequence[tuple[str, Mapping[str, int]]]) -> str:
    """A cloud under each title, two in a row. A character's area goes with its word's count."""
    width, height = (_SCALE * side for side in _CLOUD)
    page = Image.new("RGB", (2 * width + _TITLE, -(-len(counts) // 2) * (height + _TITLE)), "white")
    pen = ImageDraw.Draw(page)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        font = Path(folder, "font.otf")
        font.write_bytes(font_for("".join(["…", *(t + "".join(words) for t, words in counts)])))
        for place, (title, words) in enumerate(counts):
            left, top = place % 2 * (width + _TITLE), place // 2 * (height + _TITLE)
            pen.text(
                (left, top + _TITLE // 4), title, "black", ImageFont.truetype(font, _TITLE // 2)
            )
            if words:
                page.paste(_cloud(words, font), (left, top + _TITLE))
    content = io.BytesIO()
    page.save(content, "webp", quality=85, method=2)
    return data_address(content, "webp")


def _cloud(words: Mapping[str, int], font: Path) -> Any:
    cloud = WordCloud(
        str(font),
        *_CLOUD,
        scale=_SCALE,
        background_color="white",
        colormap="Dark2",
        max_font_size=56,
        relative_scaling=1,
        prefer_horizontal=1,
        random_state=0,
    )
    heights = {shortened(word): count**0.5 for word, count in words.items()}
    return cloud.generate_from_frequencies(heights).to_image()
