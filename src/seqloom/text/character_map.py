"""Working on all characters of a text at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character's replacement on first sight."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code_point: int) -> str:
        self[code_point] = replacement = self._replace(chr(code_point))
        return replacement


def code_points(text: str) -> NDArray[np.int32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
