"""Arrays that follow from the installed files alone, kept in the user's cache folder."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from seqloom.errors import SeqloomError
from seqloom.storage.arrays import Arrays, NamedArrays, read_arrays, write_arrays
from seqloom.storage.checksums import file_sha256


def cached_arrays(
    name: str, sources: Iterable[Path], compute: Callable[[], NamedArrays]
) -> NamedArrays:
    """`sources` are the code and data that they come from. A read-only home keeps none."""
    path = user_cache_path("seqloom") / f"{name}.safetensors"
    recipe = "".join(map(file_sha256, sources))

    def seal(arrays: NamedArrays) -> str:
        digest = sha256(recipe.encode())
        for key in sorted(arrays):
            digest.update(arrays[key].tobytes())
        return digest.hexdigest()

    with suppress(SeqloomError, OSError):
        document, arrays = read_arrays(path)
        if document.get("seal") == seal(arrays):
            return arrays
    arrays = compute()
    with suppress(SeqloomError, OSError):
        write_arrays(path, Arrays({"seal": seal(arrays)}, arrays))
    return arrays
