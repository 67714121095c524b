"""Replacing characters one by one, at the speed of `str.translate`."""

from collections.abc import Callable


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character's replacement on first sight."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code_point: int) -> str:
        self[code_point] = replacement = self._replace(chr(code_point))
        return replacement
