"""`seqloom models`."""

from typing import Any

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import choosing_env, printing_json
from seqloom.errors import SeqloomError, did_you_mean
from seqloom.layout import REPRODUCING
from seqloom.storage.places import models_folder


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@choosing_env
@printing_json
def models(names: tuple[str, ...], env: str | None, as_json: bool) -> None:
    """List the stored versions, with their scores and the parameters in which they differ.

    Any command takes one as NAME@NUMBER or NAME@VERSION.
    """
    from seqloom.commands.lines import json_lines, text_line
    from seqloom.inference.history import stored_versions

    with plain_errors():
        root = models_folder(env)
        folders = [each for each in sorted(root.glob("*")) if each.name != REPRODUCING]
        stored = {folder.name: found for folder in folders if (found := [*stored_versions(folder)])}
        if not stored:
            click.echo(f"There are no models in {root}. Sample runs need --env=sample.", err=True)
        for name in names or stored:
            if name not in stored:
                raise SeqloomError(f"There is no model {name!r}. {did_you_mean(name, stored)}")
            if as_json:
                click.echo(json_lines(stored[name]), nl=False)
            else:
                click.echo("".join(text_line(_cells(each)) for each in stored[name]), nl=False)


def _cells(version: dict[str, Any]) -> list[str]:
    cells = [f"{version['name']}@{version['number']}", version["version"]]
    if "problem" in version:
        return [*cells, version["problem"]]
    scores = [
        f"{part} " + " ".join(f"{name}={value:.3f}" for name, value in found.items())
        for part, found in version["scores"].items()
        if found
    ]
    differs = " ".join(f"{k}={'null' if v is None else v}" for k, v in version["differs"].items())
    return [*cells, *(scores or ["no scores"]), *filter(None, [differs])]
