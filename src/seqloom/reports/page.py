"""A self-contained HTML page of tables and pictures. All text in it is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader

from seqloom.reports.fonts import font_rule

Table = Sequence[Mapping[str, object]]
Passage = Sequence[tuple[str, str]]  # pieces of a text, each with its mark or ""


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    tables: Sequence[Table] = ()
    picture: str = ""  # a data: address
    passages: Sequence[Passage] = ()


def render_page(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    environment = Environment(loader=PackageLoader("seqloom.reports", ""), autoescape=True)
    environment.filters["cell"] = _cell
    template = environment.get_template("page.html")
    marks = sorted({mark for each in sections for text in each.passages for _, mark in text})
    hues = {mark: 137 * index % 360 for index, mark in enumerate(marks)}
    page = template.render(title=title, subtitle=subtitle, sections=sections, hues=hues)
    return page.replace("</style>", f"{font_rule(page)}</style>", 1)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)
