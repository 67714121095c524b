"""`seqloom entities`."""

from typing import TYPE_CHECKING

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import answering, text_blocks
from seqloom.commands.starting import without_scipy_linalg

if TYPE_CHECKING:
    from seqloom.inference.tagger import Tagged


@click.command()
@answering("entities")
def entities(
    texts: tuple[str, ...], model: str, env: str | None, encoding: str | None, as_json: bool
) -> None:
    """Find the people, places and organisations in each TEXT, or each line of standard input.

    \b
    seqloom entities 鲁迅曾在北京大学任教
    seqloom entities --json < news.txt
    """
    from seqloom.inference.loading import load_bundle

    with plain_errors(), without_scipy_linalg():
        bundle = load_bundle(model, env, "tagger")

        from seqloom.commands.lines import json_lines, text_line
        from seqloom.commands.streaming import print_answers
        from seqloom.inference.tagger import MIN_SLICE, EntityTagger
        from seqloom.training.cores import keep_freed_memory

        keep_freed_memory()
        tagger = EntityTagger.from_bundle(bundle)

        def as_lines(results: "list[Tagged]") -> bytes:
            rows = [
                [r["text"], *(f"{e['text']}/{e['type']}" for e in r["entities"])] for r in results
            ]
            return "".join(map(text_line, rows)).encode()

        render = json_lines if as_json else as_lines
        blocks = text_blocks(texts, encoding, chinese=True)
        print_answers(blocks, lambda block: render(tagger.entities(block)), MIN_SLICE)
