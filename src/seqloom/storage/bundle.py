"""The model bundle: one folder that holds all of a trained model."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from seqloom.errors import SeqloomError
from seqloom.storage.arrays import NamedArrays, map_safetensors, write_safetensors
from seqloom.storage.atomic import replacing
from seqloom.storage.checksums import file_sha256

FORMAT_VERSION = 1
MANIFEST, MODEL, WEIGHTS = "manifest.json", "model.json", "weights.safetensors"


class NoSuchModelError(SeqloomError):
    pass


@dataclass(frozen=True)
class Bundle:
    manifest: dict[str, Any]  # how the model was made
    model: dict[str, Any]  # all that prediction needs besides arrays
    weights: NamedArrays


def write_bundle(folder: Path, bundle: Bundle) -> None:
    with replacing(folder) as draft:
        draft.mkdir()
        model = json.dumps(bundle.model, ensure_ascii=False, sort_keys=True)
        (draft / MODEL).write_bytes(model.encode())
        write_safetensors(draft / WEIGHTS, bundle.weights)
        manifest = bundle.manifest | {
            "format_version": FORMAT_VERSION,
            "version": folder.name,
            "sha256": {name: file_sha256(draft / name) for name in (MODEL, WEIGHTS)},
        }
        (draft / MANIFEST).write_bytes(json.dumps(manifest, ensure_ascii=False, indent=2).encode())


def read_bundle(folder: Path) -> Bundle:
    """The weights are memory-mapped."""

    def checked(name: str) -> Path:
        if file_sha256(folder / name) != manifest["sha256"][name]:
            raise ValueError(f"{name} does not match its checksum in {MANIFEST}")
        return folder / name

    if not folder.is_dir():
        raise SeqloomError(f"There is no bundle {folder}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise SeqloomError(
                f"The bundle {folder} has format {manifest['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade seqloom."
            )
        model = json.loads(checked(MODEL).read_bytes())
        return Bundle(manifest, model, map_safetensors(checked(WEIGHTS)))
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise SeqloomError(f"The bundle {folder} is damaged: {error}") from error


def versions(model_folder: Path) -> list[Path]:
    """A model's finished bundles, oldest first."""
    found = (manifest.parent for manifest in model_folder.glob(f"*/{MANIFEST}"))
    return sorted(folder for folder in found if not folder.name.startswith("."))


def find_bundle(model: str | os.PathLike[str], models_folder: Path, pipeline: str) -> Path:
    """The bundle meant by a model's name, a bundle's path, or the path of a folder of versions.

    `pipeline` is the one to suggest when there is none.
    """
    path = Path(model).expanduser()
    is_name = isinstance(model, str) and path.name == model
    for folder in [models_folder / model, path] if is_name else [path]:
        if (folder / MANIFEST).is_file():
            return folder
        if stored := versions(folder):
            return stored[-1]
    if not is_name:
        raise SeqloomError(f"{path} is not a model bundle: it has no {MANIFEST}.")
    naming = "" if model == pipeline else f" --params {pipeline}.name={model}"
    trained = [folder.name for folder in sorted(models_folder.glob("*")) if versions(folder)]
    raise NoSuchModelError(
        f"There is no model named {model!r} in {models_folder}"
        + (f", which has: {', '.join(trained)}.\n" if trained else ".\n")
        + f"Train it with `seqloom run --pipeline={pipeline}{naming}`. "
        "For the sample, add --env=sample both there and here."
    )
