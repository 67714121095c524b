"""The model bundle: one folder that holds all of a trained model."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from seqloom.errors import SeqloomError
from seqloom.storage.arrays import NamedArrays, map_safetensors, write_safetensors
from seqloom.storage.atomic import replacing
from seqloom.storage.checksums import file_sha256
from seqloom.storage.places import local_copy, place

FORMAT_VERSION = 1
MANIFEST, MODEL, WEIGHTS = "manifest.json", "model.json", "weights.safetensors"
_OWN_HASH = "manifest_sha256"
_FAULTS = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
    SafetensorError,
)


class NoSuchModelError(SeqloomError):
    pass


@dataclass(frozen=True)
class Bundle:
    manifest: dict[str, Any]  # how the model was made
    model: dict[str, Any]  # all that prediction needs besides arrays
    weights: NamedArrays
    folder: Path | None = field(default=None, compare=False)  # that it was read from


def write_bundle(
    folder: Path, bundle: Bundle, when_whole: Callable[[], None] | None = None
) -> None:
    """`when_whole` is called just before the folder appears."""
    with replacing(folder, last=MANIFEST) as draft:
        draft.mkdir()
        model = json.dumps(bundle.model, ensure_ascii=False, sort_keys=True)
        (draft / MODEL).write_bytes(model.encode())
        write_safetensors(draft / WEIGHTS, bundle.weights)
        manifest = bundle.manifest | {
            "format_version": FORMAT_VERSION,
            "version": folder.name,
            "sha256": {name: file_sha256(draft / name) for name in (MODEL, WEIGHTS)},
        }
        manifest[_OWN_HASH] = _hash_of(json.loads(json.dumps(manifest)))
        (draft / MANIFEST).write_bytes(json.dumps(manifest, ensure_ascii=False, indent=2).encode())
        if when_whole:
            when_whole()


def _hash_of(manifest: dict[str, Any]) -> str:
    others = {key: value for key, value in manifest.items() if key != _OWN_HASH}
    return sha256(json.dumps(others, sort_keys=True).encode()).hexdigest()


def is_edited(manifest: dict[str, Any]) -> bool:
    return bool(manifest.get(_OWN_HASH, _hash_of(manifest)) != _hash_of(manifest))


@contextmanager
def refusing_damage(where: object) -> Iterator[None]:
    """Checksums do not vouch for a stranger's bundle, whose files may hold anything."""
    try:
        yield
    except _FAULTS as error:
        cause = " ".join(str(error).split())[:300]
        raise SeqloomError(f"The bundle {where} is damaged: {cause}") from error


def read_manifest(folder: Path) -> dict[str, Any]:
    with refusing_damage(folder):
        manifest = dict(json.loads(local_copy(folder / MANIFEST).read_bytes()))
        if manifest["format_version"] > FORMAT_VERSION:
            raise SeqloomError(
                f"The bundle {folder} has format {manifest['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade seqloom."
            )
    return manifest


def read_bundle(folder: Path, may_be_edited: bool = False) -> Bundle:
    """The weights are memory-mapped. `may_be_edited` lets a change to the manifest pass."""

    def checked(name: str) -> Path:
        if file_sha256(file := local_copy(folder / name)) != manifest["sha256"][name]:
            raise ValueError(f"{name} does not match its checksum in {MANIFEST}")
        return file

    if not folder.is_dir():
        raise SeqloomError(f"There is no bundle {folder}.")
    manifest = read_manifest(folder)
    with refusing_damage(folder):
        if is_edited(manifest) and not may_be_edited:
            raise ValueError(f"{MANIFEST} does not match its own checksum")
        model = json.loads(checked(MODEL).read_bytes())
        return Bundle(manifest, model, map_safetensors(checked(WEIGHTS)), folder)


def versions(model_folder: Path) -> list[Path]:
    """A model's finished bundles, oldest first."""
    found = (manifest.parent for manifest in model_folder.glob(f"*/{MANIFEST}"))
    return sorted(folder for folder in found if not folder.name.startswith("."))


def find_bundle(model: str | os.PathLike[str], models_folder: Path, pipeline: str) -> Path:
    """The bundle meant by a model's name, NAME@VERSION, or the path of a bundle or of versions.

    `pipeline` is the one to suggest when there is none.
    """
    path = place(model)
    is_name = isinstance(model, str) and path.name == model
    name, _, version = str(model).partition("@")
    if is_name and version and (stored := versions(models_folder / name)):
        return _the_version(stored, version)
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


def _the_version(stored: list[Path], version: str) -> Path:
    """By its number, from 1 for the oldest, or by the start of its name."""
    numbered = {str(number): [folder] for number, folder in enumerate(stored, start=1)}
    found = numbered.get(version) or [each for each in stored if each.name.startswith(version)]
    if len(found) != 1:
        name = stored[0].parent.name
        raise SeqloomError(
            f"{name}@{version} fits {len(found)} of the {len(stored)} versions of {name}. "
            f"`seqloom models {name}` lists them."
        )
    return found[0]
