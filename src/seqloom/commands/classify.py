"""`seqloom classify`."""

from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import answering, standard_input, text_blocks
from seqloom.commands.starting import without_scipy_linalg

if TYPE_CHECKING:
    from seqloom.inference.classifier import Classification

_ROWS_AT_ONCE = 16_384


@click.command()
@answering("names")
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
    from seqloom.inference.loading import load_bundle

    with plain_errors(), without_scipy_linalg():
        bundle = load_bundle(model, env, "classifier")

        from seqloom.commands import answers
        from seqloom.commands.lines import json_lines
        from seqloom.commands.streaming import print_answers
        from seqloom.inference.classifier import TextClassifier
        from seqloom.storage.lines import CHINESE_ENCODINGS, ENCODINGS, open_file, read_lines
        from seqloom.storage.tables import NAME_COLUMNS, PROSE_COLUMNS, read_table

        classifier = TextClassifier.from_bundle(bundle)
        is_chinese = classifier.reads_chinese

        def answer(block: list[str]) -> "list[Classification]":
            return classifier.classify(block, top, priors)

        if priors is not None:
            answer([""])  # bad priors stop the command before it prints anything
        if not table:
            render = json_lines if as_json else answers.as_lines
            print_answers(
                text_blocks(texts, encoding, is_chinese), lambda block: render(answer(block))
            )
            return

        def render_rows(rows: list[list[str]]) -> bytes:
            results = answer([cells[read.columns[0]] for cells in rows])
            return json_lines(results) if as_json else answers.as_csv_rows(rows, results, top)

        top = min(top, len(classifier.labels))
        name = "standard input" if table == "-" else table
        with standard_input() if table == "-" else open_file(Path(table)) as file:
            usual = PROSE_COLUMNS if classifier.reads_prose else NAME_COLUMNS
            wanted = [column] if column else usual
            read = read_table(
                read_lines(file, name, encoding, CHINESE_ENCODINGS if is_chinese else ENCODINGS),
                name,
                {"--column": wanted},
            )
            if not as_json:
                click.echo(answers.as_csv_header(read.header, top), nl=False)
            row_blocks = iter(lambda: [cells for _, cells in islice(read.rows, _ROWS_AT_ONCE)], [])
            print_answers(row_blocks, render_rows)
