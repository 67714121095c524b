"""`seqloom run`."""

import os
from typing import Any

import click

from seqloom.layout import packaged_conf, project_folder


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def run(arguments: tuple[str, ...]) -> None:
    """Run a pipeline, with the options of `kedro run`."""
    run_pipeline(list(arguments))


def run_pipeline(arguments: list[str], parameters: dict[str, Any] | None = None) -> None:
    """`parameters` stand for --params, which cannot carry a comma."""
    # Kedro reads this when it is first imported.
    own_logging = project_folder() / "conf" / "logging.yml"
    logging_file = own_logging if own_logging.is_file() else packaged_conf() / "logging.yml"
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(logging_file))

    from kedro.framework.project import configure_project

    from seqloom.cli import run as kedro_run

    configure_project("seqloom")
    with kedro_run.make_context("seqloom run", arguments) as context:
        context.params["params"] |= parameters or {}
        kedro_run.invoke(context)
