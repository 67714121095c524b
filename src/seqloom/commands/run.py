"""`seqloom run`."""

import os
from pathlib import Path

import click

from seqloom.layout import find_project, packaged_conf


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a pipeline, with the options of `kedro run`."""
    # Kedro reads this when it is first imported.
    own_logging = (find_project() or Path.cwd()) / "conf" / "logging.yml"
    logging_file = own_logging if own_logging.is_file() else packaged_conf() / "logging.yml"
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(logging_file))

    from kedro.framework.project import configure_project

    from seqloom.cli import run as run_pipeline

    configure_project("seqloom")
    run_pipeline.main(list(arguments), prog_name="seqloom run")
