"""Traditional Chinese characters as simplified ones, one for one, so that offsets hold."""

from functools import cache
from typing import Any

from seqloom.text.character_map import CharacterMap


def _simplified_character(character: str) -> str:
    # Simplified text has these two as well, in the names 乾隆 and 哪吒.
    if not character.isalpha() or character < "\u3400" or character in "乾吒":
        return character
    converted = str(_converter().convert(character))
    # Some rare simplified forms are outside the range in which jieba looks for words.
    return converted if len(converted) == 1 and "\u4e00" <= converted <= "\u9fd5" else character


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


_SIMPLIFIED = CharacterMap(_simplified_character)


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_SIMPLIFIED)
