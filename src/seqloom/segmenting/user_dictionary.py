"""A user's dictionary: on each line a word, then a frequency and a tag if it has them."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from seqloom.errors import SeqloomError
from seqloom.segmenting.tags import TAGS, Entry
from seqloom.storage.lines import CHINESE_ENCODINGS, open_file, read_lines

MAX_ENTRIES, MAX_TAGS = 5_000_000, 10_000
MAX_WORD_LENGTH, MAX_FREQUENCY = 200, 10**12
_TAG = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_NUMBER = re.compile(r"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")
_FORM = "An entry is a word, then a whole number, then a tag, such as `星河书屋 800 nz`."


def read_dictionary(path: Path, encoding: str | None = None) -> list[Entry]:
    with open_file(path) as file:
        return parse_dictionary(read_lines(file, str(path), encoding, CHINESE_ENCODINGS), str(path))


def parse_dictionary(lines: Iterable[str], name: str) -> list[Entry]:
    entries, tags = [], set()
    for number, line in enumerate(lines, start=1):
        try:
            if entry := _entry(line.replace("\ufeff", "")):  # joined files have one in the middle
                entries.append(entry)
                tags.add(entry.tag)
            if len(entries) > MAX_ENTRIES or len(tags) > MAX_TAGS:
                raise ValueError(
                    f"is past the limit of {MAX_ENTRIES:,} entries or {MAX_TAGS:,} tags"
                )
        except (ValueError, csv.Error) as problem:
            raise SeqloomError(f"{name}, line {number}: {line[:80]!r} {problem}. {_FORM}") from None
    return entries


def _entry(line: str) -> Entry | None:
    # In a table, spaces are part of the word. Chinese keyboards type a wide comma.
    separator = re.search(r"[\t,;|]|，(?=[\s\d]*(?:，|$)|[\sa-z]+$)", line.strip())
    cells = next(csv.reader([line], delimiter=separator[0])) if separator else [line]
    fields = [cell.strip() for cell in cells if cell.strip()]
    if len(fields) == 1:
        fields = _at_spaces(fields[0])
    if not fields:
        return None
    word, *rest = fields
    rest = [unicodedata.normalize("NFKC", part) for field in rest for part in field.split()]
    frequency = int(rest.pop(0)) if rest and rest[0].isdecimal() else None
    tag = rest.pop(0) if rest and _TAG.fullmatch(rest[0]) else ""
    if rest:
        swapped = tag and rest[0].isdecimal()
        raise ValueError(
            "has its tag before its frequency" if swapped else f"has {rest[0]!r} extra"
        )
    if len(word) > MAX_WORD_LENGTH or (frequency or 0) > MAX_FREQUENCY:
        raise ValueError(f"is past {MAX_WORD_LENGTH} characters or a frequency of 10¹²")
    return Entry(word, frequency, tag.lower() if tag.lower() in TAGS else tag)


def _at_spaces(line: str) -> list[str]:
    """A word can have spaces after Latin letters, as in `New York 100`, if a frequency ends it."""
    word, *rest = line.split()
    while rest and word[-1].isascii() and rest[0][0].isalpha() and rest[0] not in TAGS:
        if not any(map(_NUMBER.fullmatch, rest)):
            raise ValueError(
                "is ambiguous: a word with spaces, or a tag of your own, needs a number"
            )
        word += " " + rest.pop(0)
    return [word, *rest]
