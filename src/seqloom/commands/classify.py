"""`seqloom classify`."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

import seqloom
from seqloom.commands.errors import plain_errors
from seqloom.errors import SeqloomError

if TYPE_CHECKING:
    from seqloom.inference.classifier import Classification
    from seqloom.storage.tables import Table

    Answer = Callable[[list[str]], list[Classification]]

_ROWS_AT_ONCE = 8192
# These would break the one line of an answer, or steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@click.command()
@click.argument("texts", metavar="[TEXT]...", nargs=-1)
@click.option(
    "--model", default="names", show_default=True, help="A model's name or a bundle's path."
)
@click.option("--env", "-e", help="`sample` uses the models of sample runs.")
@click.option(
    "--top", default=3, show_default=True, type=click.IntRange(min=1), help="Labels to give."
)
@click.option(
    "--priors",
    help="How common each label is among your texts: uniform, corpus, or 'English=5,French=2,*=1'.",
)
@click.option(
    "--csv",
    "table",
    metavar="FILE",
    help="A CSV or TSV to print with answers added; - is standard input.",
)
@click.option(
    "--column", help="The table's column of texts, unless it has a usual name such as surname."
)
@click.option("--encoding", help="Of the table or of standard input. By default it is detected.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def classify(
    texts: tuple[str, ...],
    model: str,
    env: str | None,
    top: int,
    priors: str | None,
    table: str | None,
    column: str | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Give the likeliest labels of each TEXT, each line of standard input, or each row of a table.

    \b
    seqloom classify Nanami "O'Neill"
    seqloom classify --json < names.txt
    seqloom classify --csv signups.csv --column surname > labelled.csv
    """
    from seqloom.storage.lines import open_file, read_line_blocks, read_lines
    from seqloom.storage.tables import TEXT_COLUMNS, read_table

    if table and texts:
        raise click.UsageError("Give either TEXT or --csv.")
    if column and not table:
        raise click.UsageError("--column goes with --csv.")
    stdin = cast(io.BufferedIOBase, click.get_binary_stream("stdin"))
    with plain_errors():
        classifier = seqloom.load(model, env)
        answer = partial(classifier.classify, top=top, priors=priors)
        answer([""])  # so that bad priors stop the command before it prints anything
        write = _write_json if as_json else _write_lines
        if not table:
            blocks = (
                [_checked(texts)] if texts else read_line_blocks(stdin, "standard input", encoding)
            )
            for block in blocks:
                write(answer(block))
            return
        name = "standard input" if table == "-" else table
        with stdin if table == "-" else open_file(Path(table)) as file:
            lines = read_lines(file, name, encoding)
            rows = read_table(lines, name, [[column] if column else TEXT_COLUMNS])
            if as_json:
                for cells in _row_blocks(rows):
                    write(answer([row[rows.columns[0]] for row in cells]))
            else:
                _write_table(rows, answer, min(top, len(classifier.labels)))


def _checked(texts: tuple[str, ...]) -> list[str]:
    for number, text in enumerate(texts, start=1):
        if re.search(r"[\ud800-\udfff]", text):
            raise SeqloomError(f"Argument {number} is not in the terminal's encoding.")
    return list(texts)


def _row_blocks(table: Table) -> Iterable[list[list[str]]]:
    return iter(lambda: [cells for _, cells in islice(table.rows, _ROWS_AT_ONCE)], [])


def _write_json(results: list[Classification]) -> None:
    import orjson

    lines = b"".join([orjson.dumps(result) + b"\n" for result in results])
    # JSON allows these raw, but some readers take them for the end of a line.
    for character in "\x85\u2028\u2029":
        lines = lines.replace(character.encode(), b"\\u%04x" % ord(character))
    click.echo(lines, nl=False)


def _write_lines(results: list[Classification]) -> None:
    def line(result: Classification) -> str:
        cells = [f"{entry['label']} {entry['probability']:.3f}" for entry in result["labels"]]
        cells = [result["text"], *(cells or [f"no answer: {result['reason']}"])]
        if not "".join(cells).isprintable():
            cells = [_CONTROLS.sub(" ", cell) for cell in cells]
        return "\t".join(cells) + "\n"

    click.echo("".join(map(line, results)).encode(), nl=False)


def _write_table(table: Table, answer: Answer, top: int) -> None:
    from seqloom.storage.tables import as_spreadsheet_text

    def write(rows: Iterable[list[str]]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        click.echo(text.getvalue().encode(), nl=False)

    def extended(cells: list[str], result: Classification) -> list[str]:
        added = []
        for entry in result["labels"]:
            added += [safe_labels(entry["label"]), f"{entry['probability']:.6f}"]
        added += [""] * (2 * top - len(added))
        return [*map(as_spreadsheet_text, cells), *added, result.get("reason", "")]

    safe_labels = cache(as_spreadsheet_text)
    added = [f"{kind}_{place + 1}" for place in range(top) for kind in ("label", "probability")]
    added.append("reason")
    while set(added) & set(table.header):
        added = [f"seqloom_{name}" for name in added]
    write([[*map(as_spreadsheet_text, table.header), *added]])
    for rows in _row_blocks(table):
        write(map(extended, rows, answer([cells[table.columns[0]] for cells in rows])))
