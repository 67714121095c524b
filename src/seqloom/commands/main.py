"""The entry point."""

import click

from seqloom.commands.classify import classify
from seqloom.commands.entities import entities
from seqloom.commands.evaluate import evaluate
from seqloom.commands.init import init
from seqloom.commands.models import models
from seqloom.commands.reproduce import reproduce
from seqloom.commands.run import run
from seqloom.commands.segment import segment
from seqloom.commands.serve import serve
from seqloom.commands.starting import collect_seldom
from seqloom.commands.translate import translate
from seqloom.commands.vectors import vectors


@click.group(
    commands=[
        init,
        run,
        classify,
        translate,
        vectors,
        segment,
        entities,
        models,
        evaluate,
        reproduce,
        serve,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="seqloom")
def main() -> None:
    """Train sequence models from raw text, and use them."""
    collect_seldom()
