"""The one normalisation, for training and prediction alike."""

import unicodedata
from collections.abc import Callable

APOSTROPHES = "‘’‚‛ʼʻʹʽʾʿˈˊˋ`′‵ꞌ՚"


class CharacterMap(dict[int, str]):
    """A table for `str.translate` that works out each character's replacement on first sight."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code_point: int) -> str:
        self[code_point] = replacement = self._replace(chr(code_point))
        return replacement


def _plain_character(character: str) -> str:
    if character in APOSTROPHES:
        return "'"
    if character == "ς":  # lower() picks σ or ς by position
        return "σ"
    category = unicodedata.category(character)
    # Dashes, invisible format characters, controls, lone surrogates.
    return {"Pd": "-", "Cf": "", "Cc": " ", "Cs": "\ufffd"}.get(category, character)


_PLAIN = CharacterMap(_plain_character)


def normalise(text: str, lowercase: bool = True) -> str:
    """Remove differences of typing, and keep those of spelling.

    Case, Unicode form, spacing, invisible characters and the style of apostrophe or dash go.
    Accents and letters such as ß and ł stay.
    """
    # Decomposing comes first because it can uncover capitals: ℌ is H.
    text = unicodedata.normalize("NFKD", text)
    if lowercase:
        text = text.lower()
    # ´ typed as an apostrophe has decomposed into a space and an accent.
    text = text.replace(" \u0301", "'").translate(_PLAIN)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def unusable_because(normalised: str, max_length: int) -> str | None:
    """Why a text is neither trained on nor answered, if so."""
    if not normalised:
        return "empty"
    if len(normalised) > max_length:
        return f"longer than {max_length} characters"
    return None if any(map(str.isalpha, normalised)) else "no letters"
