"""Splitting by content, so that no text, however it is typed, is on both sides."""

import unicodedata
from hashlib import sha256

from seqloom.parameters import SplitParameters

TRAIN, VALIDATION, TEST = PARTS = ("train", "validation", "test")


def content_key(text: str) -> str:
    """The letters and digits of a text, without case or accents."""
    folded = unicodedata.normalize("NFKD", text).casefold()
    return folded if folded.isalnum() else "".join(filter(str.isalnum, folded))


def bucket(text: str) -> int:
    digest = sha256((content_key(text) or text).encode()).digest()
    return int.from_bytes(digest[:8], "big") % 100


def part_of(text: str, shares: SplitParameters) -> str:
    place = bucket(text)
    if place < shares.test:
        return TEST
    return VALIDATION if place < shares.test + shares.validation else TRAIN
