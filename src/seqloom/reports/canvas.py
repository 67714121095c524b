"""From a drawing to the data: address of its picture."""

import base64
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from seqloom.reports.fonts import CJK, font_for

# Text stays text, so the browser's fonts draw any script, and "$" in a label is no formula.
_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "seqloom"}


def picture(
    draw: Callable[..., None], size: tuple[float, float], panels: int = 1, rows: int = 1
) -> str:
    """An SVG. `draw` gets each panel's axes."""
    content = io.BytesIO()
    with sns.axes_style("whitegrid", {"font.family": "sans-serif"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        with (
            matplotlib.rc_context(_STYLE),
            TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ):
            figure = Figure(figsize=size, layout="constrained")
            draw(*figure.subplots(rows, panels, squeeze=False).flat)
            _outline_chinese(figure, Path(folder))
            figure.savefig(content, format="svg", metadata={"Date": None})
    return data_address(content, "svg+xml")


def data_address(content: io.BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"


def _outline_chinese(figure: Figure, folder: Path) -> None:
    """As outlines it shows in any program, with or without a font."""
    texts = [text for text in figure.findobj(Text) if CJK.search(text.get_text())]
    if texts:
        font = folder / "font.otf"
        font.write_bytes(font_for("".join(text.get_text() for text in texts)))
        matplotlib.rcParams["svg.fonttype"] = "path"
        for text in texts:
            text.set_fontproperties(FontProperties(fname=font, size=text.get_fontsize()))
