"""Kedro takes a project's own commands from this module: here, its `run`."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import click
from kedro.framework.cli.project import run as kedro_run
from kedro.framework.project import pipelines as registered

from seqloom.commands.errors import plain_errors
from seqloom.commands.starting import collect_seldom
from seqloom.errors import SeqloomError, did_you_mean
from seqloom.threads import passing_on_ctrl_c


@click.group()
def cli() -> None:
    """seqloom's commands for Kedro."""


@cli.command(params=kedro_run.params, context_settings={"help_option_names": ["-h", "--help"]})
@click.pass_context
def run(
    context: click.Context, /, pipeline: str | None, pipelines: list[str], **options: Any
) -> None:
    """Run a pipeline: names (the default), translation, dates, embeddings, reviews, entities or
    augmentation.

    names_cells and dates_attention compare models, and reviews_analysis only describes a corpus.
    """
    collect_seldom()
    if options["is_async"] or options["runner_params"].get("is_async"):
        raise click.UsageError("Kedro cannot save training's checkpoints with --async.")
    if options["only_missing_outputs"]:
        raise click.UsageError(
            "--only-missing-outputs would reuse files that were made from other data or "
            "parameters. Run the whole pipeline: a stopped training resumes by itself."
        )
    if str(options["runner"]).endswith("ThreadRunner"):
        # Nodes would share torch's random numbers, and train to other weights on every run.
        options["runner_params"] |= {"max_workers": 1}
    # Passing --pipeline on as --pipelines spares users Kedro's deprecation warning.
    names = [*pipelines, *([pipeline] if pipeline else [])]
    with plain_errors(), _leading(options["runner"]) as is_first:
        if is_first:
            with passing_on_ctrl_c(), _plain_selection_errors(names):
                context.invoke(kedro_run, pipeline=None, pipelines=names, **options)


def _leading(runner: str | None) -> AbstractContextManager[bool]:
    """Of torchrun's processes, only the first runs the pipeline."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        return nullcontext(True)
    if str(runner).endswith("ParallelRunner"):
        raise click.UsageError("Under torchrun, nodes cannot run in processes of their own.")
    from seqloom.training.group import under_torchrun

    return under_torchrun()


@contextmanager
def _plain_selection_errors(names: list[str]) -> Iterator[None]:
    """Kedro raises a bare ValueError for a mistyped pipeline, node, tag or dataset."""
    try:
        yield
    except ValueError as error:
        if not str(error).startswith(("Failed to find the pipeline", "Pipeline ")):
            raise
        for name in set(names) - set(registered):
            known = [other for other in registered if other != "__default__"]
            raise SeqloomError(
                f"There is no pipeline {name!r}. {did_you_mean(name, known)}"
            ) from error
        raise SeqloomError(str(error)) from error
