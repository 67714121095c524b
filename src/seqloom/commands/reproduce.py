"""`seqloom reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import choosing_env, printing_json
from seqloom.commands.run import run_pipeline
from seqloom.layout import REPRODUCING, SAMPLE_ENV, is_address
from seqloom.storage.atomic import remove
from seqloom.storage.places import data_folder, models_folder, stand_in

if TYPE_CHECKING:
    from seqloom.storage.bundle import Bundle

_MEANINGS = {
    "data.sha256": "input: the rows or text of the source, or their split",
    "data.augmented.sha256": "input: the augmented variants",
    "userdict": "input: the user dictionary",
}


def _moved(path: str) -> str:
    local = click.Path(exists=True, resolve_path=True)
    return path if is_address(path) else str(local.convert(path, None, None))


@click.command()
@click.argument("model")
@choosing_env
@click.option(
    "--source",
    type=_moved,
    metavar="PATH",
    help="Where the model's source lies now, if it has moved.",
)
@click.option(
    "--validation-source", type=_moved, metavar="PATH", help="The same for its own validation rows."
)
@click.option("--test-source", type=_moved, metavar="PATH", help="The same for its own test rows.")
@click.option("--userdict", type=_moved, metavar="PATH", help="The same for its user dictionary.")
@click.option(
    "--augmented", type=_moved, metavar="PATH", help="The same for its augmented.parquet."
)
@printing_json
def reproduce(model: str, env: str | None, as_json: bool, **moved: str | None) -> None:
    """Train MODEL again from its manifest, and say whether the weights are the same.

    If they are not, it says what differs and ends with status 1. The new model is not kept.
    """
    from seqloom.commands.lines import json_lines
    from seqloom.inference.reproduction import recipe
    from seqloom.storage.bundle import find_bundle, read_bundle

    with plain_errors():
        folder = find_bundle(model, models_folder(env), "PIPELINE").resolve()
        if env is None and folder.parent.parent == models_folder(SAMPLE_ENV).resolve():
            env = SAMPLE_ENV
        stored = read_bundle(folder, may_be_edited=True)
        pipeline, parameters = recipe(stored, {key: path for key, path in moved.items() if path})
        found = _retrain(stored, pipeline, parameters, env)
    click.echo(json_lines([found]) if as_json else _as_text(found, stored), nl=False)
    if not found["reproduced"]:
        raise SystemExit(1)


def _retrain(
    stored: "Bundle", pipeline: str, parameters: dict[str, Any], env: str | None
) -> dict[str, Any]:
    from filelock import FileLock

    from seqloom.inference.reproduction import compare
    from seqloom.storage.bundle import read_bundle, versions

    data = data_folder(env)
    arguments = [f"--pipeline={pipeline}", "--tags=prepare,train", *[f"--env={env}"] * bool(env)]
    with FileLock(stand_in(data / ".reproduce.lock")):  # one at a time
        _forget(data)
        try:
            run_pipeline(arguments, {pipeline: parameters | {"name": REPRODUCING}})
            return compare(stored, read_bundle(versions(data / "06_models" / REPRODUCING)[-1]))
        finally:
            _forget(data)


def _forget(data: Path) -> None:
    for folder in [*data.glob(f"*/{REPRODUCING}")]:
        remove(folder)


def _as_text(found: dict[str, Any], stored: "Bundle") -> str:
    if found["identical"]:
        lines = ["Reproduced: the weights are identical."]
    elif "agreement" in found:
        lines = [
            f"{'Reproduced' if found['reproduced'] else 'Not reproduced'}: several threads trained "
            "these vectors, so their scores must agree and not their bits.",
            f"  the cosines of the commonest words correlate at {found['agreement']:.3f}",
            *(
                f"  {name}: {old:.3f}, now {new:.3f}"
                for name, (old, new) in found["scores"].items()
            ),
        ]
    else:
        lines = ["Not reproduced: the weights differ."]
        if not found["differences"]:
            was_resumed = stored.manifest["training"]["resumed_from_step"]
            lines.append(
                "Nothing that the manifest records differs. That leaves seqloom's own code, or the "
                f"hardware{', or the threads before the run was resumed' * bool(was_resumed)}."
            )
    for each in found["differences"]:
        what = _MEANINGS.get(each["what"], each["what"])
        before, now = (
            str(each[key])[: 12 if len(str(each[key])) == 64 else 80] for key in ("stored", "now")
        )
        lines.append(f"  differs: {what}: {before}, now {now}")
    return "\n".join(lines) + "\n"
