"""`seqloom translate`."""

from itertools import count
from typing import TYPE_CHECKING, Any

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import answering, text_blocks

if TYPE_CHECKING:
    from seqloom.inference.translator import Translated

_MIN_SLICE = 128  # lines, below which a second thread gains nothing
_POSITIVE = click.IntRange(min=1)


@click.command()
@answering("translation")
@click.option(
    "--search",
    type=click.Choice(["greedy", "beam", "exhaustive"], case_sensitive=False),
    help="[default: beam]",
)
@click.option("--beam", type=_POSITIVE, help="Hypotheses to keep.  [default: 5]")
@click.option(
    "--n-best", type=_POSITIVE, default=1, show_default=True, help="Translations to give."
)
@click.option("--length-penalty", type=float, help="0 ranks by probability, 1 by its mean a token.")
@click.option(
    "--budget", type=_POSITIVE, help="Prefixes that exhaustive search may try a sentence."
)
@click.option("--batch-size", type=_POSITIVE, help="The most sentences to search together.")
def translate(
    texts: tuple[str, ...],
    model: str,
    env: str | None,
    encoding: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Translate each TEXT, or each line of standard input. The defaults are stored in the model.

    \b
    seqloom translate "Where is the station?"
    seqloom translate --n-best 3 --json < letter.txt
    seqloom translate --model dates --search exhaustive 31-04-26
    """
    from seqloom.inference.loading import load_bundle

    with plain_errors():
        bundle = load_bundle(model, env, "translator")

        from seqloom.commands.lines import json_lines, text_line
        from seqloom.commands.streaming import print_answers
        from seqloom.inference.translator import Translator
        from seqloom.training.cores import keep_freed_memory

        keep_freed_memory()
        translator = Translator.from_bundle(bundle)
        translator.translate([], **options)  # bad options stop the command before it reads
        budget = options["budget"] or translator.defaults.budget

        def render(numbered: list[tuple[int, str]]) -> bytes:
            results = translator.translate([text for _, text in numbered], **options)
            for (number, _), result in zip(numbered, results, strict=True):
                for warning in _warnings(result, budget):
                    click.echo(f"{'Text' if texts else 'Line'} {number}: {warning}", err=True)
            if as_json:
                return json_lines(results)
            lines = [text_line([each["text"] for each in r["translations"]]) for r in results]
            return "".join(lines).encode()

        numbers = count(1)
        blocks = ([(next(numbers), t) for t in block] for block in text_blocks(texts, encoding))
        print_answers(blocks, render, _MIN_SLICE)


def _warnings(result: "Translated", budget: int) -> list[str]:
    warnings = []
    if unknown := result.get("unknown"):
        warnings.append(f"the model never saw {unknown[:20]!r}, and cannot translate that.")
    if any(each.get("truncated") for each in result["translations"]):
        warnings.append("a translation was cut at the length limit.")
    if omitted := result["translations"][0].get("omitted"):
        warnings.append(f"the translation leaves out {', '.join(map(repr, omitted[:5]))}.")
    if result.get("budget_exceeded"):
        warnings.append(
            f"exhaustive search hit its budget of {budget:,} prefixes, so this is the best found "
            "and not proved best. Raise --budget, or use --length-penalty 0."
        )
    return warnings
