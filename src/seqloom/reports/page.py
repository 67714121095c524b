"""A self-contained HTML page of tables and pictures. All text in it is escaped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader

Table = Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Section:
    title: str
    note: str
    tables: Sequence[Table] = ()
    picture: str = ""  # a data: address


def render_page(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    environment = Environment(loader=PackageLoader("seqloom.reports", ""), autoescape=True)
    environment.filters["cell"] = _cell
    template = environment.get_template("page.html")
    return template.render(title=title, subtitle=subtitle, sections=sections)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else str(value)
