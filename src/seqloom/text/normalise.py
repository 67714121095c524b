"""Normalisation, for training and prediction alike."""

import unicodedata

import regex

from seqloom.parameters import NormaliseParameters
from seqloom.text.character_map import CharacterMap
from seqloom.text.copying import PLACEHOLDERS
from seqloom.text.traditional import simplified

APOSTROPHES = "‘’‚‛ʼʻʹʽʾʿˈˊˋ`′‵ꞌ՚"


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


def normalise_as_set(text: str, settings: NormaliseParameters) -> str:
    text = normalise(text, settings.lowercase)
    return simplified(text) if settings.simplify else text


def normalise_or_refuse(text: str, settings: NormaliseParameters) -> tuple[str, str]:
    """The normalised text and "", or "" and why the text is neither trained on nor answered."""
    # Unicode's ordering of accents takes quadratic time, so a huge text is not even normalised.
    if len(text.strip()) <= 20 * settings.max_length:
        normalised = normalise_as_set(text, settings)
        if not any(map(str.isalpha, normalised)):
            return "", "no letters" if normalised else "empty"
        if len(normalised) <= settings.max_length:
            return normalised, ""
    return "", f"longer than {settings.max_length} characters"


def _visible_character(character: str) -> str:
    if character in "\u200c\u200d":  # joiners are part of Persian words and of emoji
        return character
    if character in "\u2581" + PLACEHOLDERS:  # the first is SentencePiece's space
        return " "
    return {"Cf": "", "Cc": " ", "Cs": "\ufffd"}.get(unicodedata.category(character), character)


_VISIBLE = CharacterMap(_visible_character)


def _plain_form(character: str) -> str:
    # Unlike NFKC, this leaves what would change its meaning: 1½ is not 11/2, nor 10² 102.
    if unicodedata.decomposition(character).startswith(("<fraction>", "<super>")):
        return character
    plain = unicodedata.normalize("NFKC", character.replace("´", "'"))
    return plain.translate(_STRAIGHT)


_STRAIGHT = str.maketrans("‘’‚‛ʼ“”„‟‐‑", "'''''\"\"\"\"--")
_PLAIN_FORMS = CharacterMap(_plain_form)
_STACKED_ACCENTS = regex.compile(r"(\p{M}{30})\p{M}+")


def composed(text: str) -> str:
    """NFC, in linear time."""
    # Unicode's ordering of accents takes quadratic time, and no script stacks so many.
    return unicodedata.normalize("NFC", _STACKED_ACCENTS.sub(r"\1", text))


def tidy(text: str) -> str:
    """Text to be written out: only its spacing, invisible characters and Unicode form change."""
    if not (text.isascii() and text.isprintable()):
        text = composed(text.translate(_VISIBLE))
    return " ".join(text.split())


def plain_source(text: str) -> str:
    """Text to be translated: also curly quotes, ligatures and wide forms become plain ones."""
    text = tidy(text)
    return text if text.isascii() else tidy(text.translate(_PLAIN_FORMS))


def _usual_character(character: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if character.isspace() or character in "\x00\u200b\ufeff":
        return "\n" if len(f"a{character}a".splitlines()) > 1 else " "
    if character in "•‧・∙":  # between the parts of a foreign name
        return "·"
    return simplified(plain if len(plain) == 1 else character)


_USUAL = CharacterMap(_usual_character)


def plain_characters(text: str) -> str:
    """Wide and traditional forms become the usual ones, one for one, so that offsets hold."""
    return text.translate(_USUAL)
