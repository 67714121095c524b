"""Cutting running text into the words that get vectors, for training and queries alike."""

import string
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
import regex
from numpy.typing import NDArray

from seqloom.text.chinese import space_out
from seqloom.text.normalise import composed

MAX_WORD_LENGTH = 100

_UNSEEN, _LETTER, _SYMBOL, _JOINER, _PUNCTUATION, _SPACE, _LINE_END = range(7)
# The soft hyphen, direction marks, word joiner, byte order mark, tatweel and emoji selector.
_DROPPED = dict.fromkeys(
    "\u00ad\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2060\ufeff\u0640\ufe0f",
    "",
)
_ALIKE = {"’": "'", "‐": "-", "‑": "-"}
_ASCII = bytes(range(128))
_MAY_COMPOSE = regex.compile(r"[\P{NFC_Quick_Check=Yes}\p{M}]")
_PLAIN = (string.ascii_letters + string.digits + " \n").encode()
_DIGITS = (b"zero", b"one", b"two", b"three", b"four", b"five", b"six", b"seven", b"eight", b"nine")
_FIL9 = bytes(byte if byte in _PLAIN else ord(" ") for byte in range(256)).lower()


@dataclass(frozen=True)
class WordSplitter:
    words: Literal["unicode", "whitespace", "fil9"]
    lowercase: bool
    segmenter: Literal["jieba", "none"]

    def spelling(self, text: str) -> str:
        """Without the differences of typing that do not make another word."""
        if not text.isascii():
            text = "\n".join(
                [line if line.isascii() else self._plain(line) for line in text.split("\n")]
            )
        return text.lower() if self.lowercase else text

    def trimmed(self, word: str) -> str:
        """Without the punctuation at its ends, as the corpus would have it."""
        marks = "".join([mark for mark in set(word) if _kind(mark) in (_JOINER, _PUNCTUATION)])
        return word if self.words == "whitespace" else word.strip(marks)

    def _plain(self, line: str) -> str:
        # Most lines need nothing, which their few other characters show more quickly.
        others = line.encode("utf-8", "replace").translate(None, _ASCII).decode()
        for character, plain in (
            _DROPPED | _ALIKE if self.words == "unicode" else _DROPPED
        ).items():
            if character in others:
                line = line.replace(character, plain)
        return composed(line) if _MAY_COMPOSE.search(others) else line

    def split(self, text: str) -> bytes:
        """UTF-8 with one space between words, and the text's own lines."""
        if self.words == "fil9":
            spaced = text.encode().translate(_FIL9)
            for digit, name in enumerate(_DIGITS):
                spaced = spaced.replace(b"%d" % digit, b" %s " % name)
        else:
            text = self.spelling(text)
            if self.segmenter == "jieba" and not text.isascii():
                text = space_out(text)
            if not text.isascii() or text.encode().translate(None, _PLAIN):
                text = _separated(text, at_punctuation=self.words == "unicode")
            spaced = text.encode()
        return _squeezed(spaced)


def _squeezed(text: bytes) -> bytes:
    """With no space after a space or a line, and then none before a line."""
    codes = np.frombuffer(b"\n" + text, np.uint8)
    codes = codes[1:][(codes[1:] != ord(" ")) | (codes[:-1] > ord(" "))]
    trailing = (codes[:-1] == ord(" ")) & (codes[1:] == ord("\n"))
    return np.delete(codes, np.flatnonzero(trailing)).tobytes()


def _separated(text: str, at_punctuation: bool) -> str:
    """A regular expression would take ten times as long, and hold Python's lock."""
    codec, width = ("ascii", np.uint8) if text.isascii() else ("utf-32-le", np.uint32)
    codes: NDArray[Any] = np.frombuffer(text.encode(codec, "replace"), width)
    table = _kinds()
    kinds = table.take(codes)
    if not kinds.all():
        for code in np.unique(codes[kinds == _UNSEEN]).tolist():
            table[code] = _kind(chr(code))
        kinds = table.take(codes)
    gaps = kinds == _SPACE
    if at_punctuation:
        letters = np.pad(kinds == _LETTER, 1)
        gaps |= (kinds == _PUNCTUATION) | (kinds == _JOINER) & ~(letters[:-2] & letters[2:])
    codes = np.where(gaps, width(ord(" ")), codes)
    if at_punctuation and (symbols := kinds == _SYMBOL).any():
        codes = np.insert(codes, 1 + np.flatnonzero(np.diff(symbols)), ord(" "))
    return codes.tobytes().decode(codec)


@cache
def _kinds() -> NDArray[np.uint8]:
    """[code points], filled as they are met."""
    return np.zeros(0x110000, np.uint8)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character == "\n":
        return _LINE_END
    if category[0] == "Z" or category == "Cc" or character == "\u200b":
        return _SPACE
    if character in "'-.·&׳״\u200d":  # don't, e-mail, 3.14, col·legi, AT&T
        return _JOINER
    if character in "_#@+":  # new_york, C#, @name, C++
        return _LETTER
    if category in ("So", "Sc") or character in "🏻🏼🏽🏾🏿":
        return _SYMBOL
    return _PUNCTUATION if category[0] in "PS" else _LETTER
