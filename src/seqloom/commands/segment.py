"""`seqloom segment`."""

from typing import get_args

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import reading_texts, text_blocks
from seqloom.commands.starting import without_scipy_linalg
from seqloom.text.segmenting.tags import Mode


@click.command()
@reading_texts()
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode), case_sensitive=False),
    default="precise",
    show_default=True,
    help="full gives every listed word; search adds the parts of long words.",
)
@click.option("--pos", is_flag=True, help="Add part-of-speech tags.")
@click.option("--userdict", metavar="FILE", help="Your own words: `word [frequency] [tag]` a line.")
@click.option("--userdict-encoding", help="By default it is detected.")
@click.option("--traditional", is_flag=True, help="Cut traditional characters as simplified ones.")
def segment(
    texts: tuple[str, ...],
    encoding: str | None,
    as_json: bool,
    mode: Mode,
    pos: bool,
    userdict: str | None,
    userdict_encoding: str | None,
    traditional: bool,
) -> None:
    """Cut each Chinese TEXT, or each line of standard input, into jieba's words.

    \b
    seqloom segment 房间很干净，服务也不错
    seqloom segment --pos --userdict words.txt --json < reviews.txt
    """
    with plain_errors(), without_scipy_linalg():
        from seqloom.commands.lines import json_lines, text_line
        from seqloom.inference.segmentation import Segmenter

        segmenter = Segmenter(userdict, traditional, userdict_encoding)
        for block in text_blocks(texts, encoding, chinese=True):
            if as_json:
                click.echo(json_lines(segmenter.segment(block, mode, pos)), nl=False)
            else:
                lines = [text_line([line]) for line in segmenter.spaced(block, mode, pos)]
                click.echo("".join(lines).encode(), nl=False)
