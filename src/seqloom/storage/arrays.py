"""Named arrays with a JSON document, in one safetensors file: no pickle."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from seqloom.errors import SeqloomError
from seqloom.storage.atomic import write_atomically

NamedArrays = dict[str, NDArray[Any]]


class Arrays(NamedTuple):
    document: dict[str, Any]
    arrays: NamedArrays

    def to_bytes(self) -> bytes:
        return to_safetensors(self.arrays, {"document": json.dumps(self.document, sort_keys=True)})

    def digest(self) -> str:
        return sha256(self.to_bytes()).hexdigest()


def to_safetensors(arrays: NamedArrays, metadata: dict[str, str] | None = None) -> bytes:
    # safetensors writes an array's memory as it lies, whatever its strides.
    return save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)


def write_arrays(path: Path, stored: Arrays) -> None:
    write_atomically(path, stored.to_bytes())


def read_arrays(path: Path) -> Arrays:
    try:
        with safe_open(path, framework="numpy") as file:
            arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
            return Arrays(json.loads(file.metadata()["document"]), arrays)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise SeqloomError(f"{path} is damaged: {error}") from error


def under(prefix: str, arrays: NamedArrays) -> NamedArrays:
    """The arrays whose names start with `prefix`, without it."""
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
