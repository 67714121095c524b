"""`seqloom classify`."""

import io
import re
import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

import seqloom
from seqloom.commands.errors import plain_errors
from seqloom.errors import SeqloomError

if TYPE_CHECKING:
    from seqloom.inference.classifier import Classification

_ROWS_AT_ONCE = 16_384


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
    if table and texts:
        raise click.UsageError("Give either TEXT or --csv.")
    if column and not table:
        raise click.UsageError("--column goes with --csv.")
    stdin = cast(io.BufferedIOBase, sys.stdin and sys.stdin.buffer)
    with plain_errors():
        classifier = seqloom.load(model, env)

        from seqloom.commands import answers
        from seqloom.commands.streaming import print_answers
        from seqloom.storage.lines import open_file, read_line_blocks, read_lines
        from seqloom.storage.tables import TEXT_COLUMNS, read_table

        def answer(block: list[str]) -> "list[Classification]":
            return classifier.classify(block, top, priors)

        if priors is not None:
            answer([""])  # bad priors stop the command before it prints anything
        if not table:
            blocks = (
                [_checked(texts)] if texts else read_line_blocks(stdin, "standard input", encoding)
            )
            render = answers.as_json if as_json else answers.as_lines
            print_answers(blocks, lambda block: render(answer(block)))
            return

        def render_rows(rows: list[list[str]]) -> bytes:
            results = answer([cells[read.columns[0]] for cells in rows])
            return answers.as_json(results) if as_json else answers.as_csv_rows(rows, results, top)

        top = min(top, len(classifier.labels))
        name = "standard input" if table == "-" else table
        with stdin if table == "-" else open_file(Path(table)) as file:
            wanted = [column] if column else TEXT_COLUMNS
            read = read_table(read_lines(file, name, encoding), name, {"--column": wanted})
            if not as_json:
                click.echo(answers.as_csv_header(read.header, top), nl=False)
            row_blocks = iter(lambda: [cells for _, cells in islice(read.rows, _ROWS_AT_ONCE)], [])
            print_answers(row_blocks, render_rows)


def _checked(texts: tuple[str, ...]) -> list[str]:
    for number, text in enumerate(texts, start=1):
        if re.search(r"[\ud800-\udfff]", text):
            raise SeqloomError(f"Argument {number} is not in the terminal's encoding.")
    return list(texts)
