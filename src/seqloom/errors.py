"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class SeqloomError(Exception):
    """A problem that the user can fix. Commands print its message without a traceback."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known word, or lists them if none is close."""
    words = list(known)
    if close := get_close_matches(typed, words, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(words[:30])}{', ...' if len(words) > 30 else ''}."
