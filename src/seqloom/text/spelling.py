"""The views of a normalised text that models read."""

import re
import unicodedata

from seqloom.text.character_map import CharacterMap

_OVERLAY = "\u0335"
_VOWELS = "aeiouy"


def _letter_and_marks(character: str) -> str:
    # Unicode gives ł, đ and ø no decomposition, but their names say which letter they alter.
    altered = re.match(r"(LATIN \w+ LETTER) (?:DOTLESS (\w)$|(\w) WITH )", _name(character))
    decomposed = unicodedata.normalize("NFD", character)
    if altered and decomposed == character:
        letter = altered[2] or altered[3]
        return (letter if "CAPITAL" in altered[1] else letter.lower()) + _OVERLAY
    return decomposed


def _name(character: str) -> str:
    return unicodedata.name(character, "")


def _vowel_or_consonant(character: str) -> str:
    base = _letter_and_marks(character)[0].lower()
    return "b" if _name(base).startswith("LATIN") and base not in _VOWELS else base


# "letters" sets accents apart, so that an unseen ř still counts as an r: dvořák is d v o r ˇ a ´ k.
# "shape" keeps only vowels, whose rhythm a few dozen names already show: dvořák is bbobab.
VIEWS = {"letters": CharacterMap(_letter_and_marks), "shape": CharacterMap(_vowel_or_consonant)}


def without_accents(text: str) -> str:
    """As people type it into a form. The split's key is the same, so no row changes sides."""
    return unicodedata.normalize(
        "NFC", re.sub("[\u0300-\u0344]", "", unicodedata.normalize("NFD", text))
    )
