"""Named arrays with a JSON document, in one safetensors file: no pickle."""

import json
import math
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save, save_file

from seqloom.errors import SeqloomError
from seqloom.storage.atomic import replacing
from seqloom.storage.places import local_copy

NamedArrays = dict[str, NDArray[Any]]
_KINDS = {"BOOL": "?"} | {
    f"{letter.upper()}{8 * size}": f"<{letter}{size}" for letter in "fiu" for size in (1, 2, 4, 8)
}


class Arrays(NamedTuple):
    document: dict[str, Any]
    arrays: NamedArrays

    @property
    def metadata(self) -> dict[str, str]:
        return {"document": json.dumps(self.document, sort_keys=True)}

    def digest(self) -> str:
        return sha256(to_safetensors(self.arrays, self.metadata)).hexdigest()


def to_safetensors(arrays: NamedArrays, metadata: dict[str, str] | None = None) -> bytes:
    return save(_contiguous(arrays), metadata)


def write_safetensors(
    path: Path, arrays: NamedArrays, metadata: dict[str, str] | None = None
) -> None:
    """With no copy in memory."""
    path.touch()
    mode = path.stat().st_mode
    try:
        save_file(_contiguous(arrays), path, metadata)
    except SafetensorError as error:
        raise SeqloomError(f"Cannot write in {path.parent}: {error}") from error
    path.chmod(mode)  # safetensors would let only the owner read it


def write_arrays(path: Path, stored: Arrays) -> None:
    with replacing(path) as draft:
        write_safetensors(draft, stored.arrays, stored.metadata)


def read_arrays(path: Path) -> Arrays:
    try:
        with safe_open(local_copy(path), framework="numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            return Arrays(json.loads(file.metadata()["document"]), arrays)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise SeqloomError(f"{path} is damaged: {error}") from error


def map_safetensors(path: Path) -> NamedArrays:
    """Arrays that are read from the disk as they are used. A change to one stays in memory."""
    content = np.asarray(np.memmap(path, np.uint8, mode="c"))
    arrays: NamedArrays = {}
    # safetensors itself only copies. It checks that the arrays follow each other to the file's end.
    with safe_open(path, framework="numpy") as file:
        for name in reversed(file.offset_keys()):
            piece = file.get_slice(name)
            kind, shape = np.dtype(_KINDS[piece.get_dtype()]), piece.get_shape()
            content, tail = np.split(content, [len(content) - kind.itemsize * math.prod(shape)])
            arrays[name] = tail.view(kind).reshape(shape)
    return arrays


def _contiguous(arrays: NamedArrays) -> NamedArrays:
    # safetensors writes an array's memory as it lies, whatever its strides.
    return {name: np.asarray(array, order="C") for name, array in arrays.items()}


def under(prefix: str, arrays: NamedArrays) -> NamedArrays:
    """The arrays whose names start with `prefix`, without it."""
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
