"""A user's dictionary: on each line a word, then a frequency and a tag if it has them."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from seqloom.errors import SeqloomError
from seqloom.storage.lines import CHINESE_ENCODINGS, open_file, read_lines
from seqloom.text.segmenting.tags import TAGS, Entry

MAX_ENTRIES, MAX_TAGS = 5_000_000, 10_000
MAX_WORD_LENGTH, MAX_FREQUENCY = 200, 10**12
_LONGEST_LINE = 1000
_TAG = re.compile(r"[a-z][a-z0-9_-]*|[A-Z][A-Z_-]*|[A-Z][a-z]?g")  # and not Pro or Mate60
_WHOLE = re.compile(r"[0-9]+(?:\.0+)?")
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")  # from joined files and from web pages
_NUMBER = re.compile(r"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")
_MIXED_SEPARATORS = re.compile(r"[^\x00-\x7f].*\s(\d+|[a-zA-Z]{1,2}|nrt|nrfg|eng)$")
_FORM = (
    "An entry is a word, then a whole number, then a tag in Latin letters of one case, such as "
    "`星河书屋 800 nz`. Put a tab after a word that has spaces. There is no header."
)


def read_dictionary(path: Path, encoding: str | None = None) -> list[Entry]:
    with open_file(path) as file:
        return parse_dictionary(read_lines(file, str(path), encoding, CHINESE_ENCODINGS), str(path))


def parse_dictionary(lines: Iterable[str], name: str) -> list[Entry]:
    entries, tags = [], set()
    for number, line in enumerate(lines, start=1):
        try:
            if entry := _entry(_INVISIBLE.sub("", line)):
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
    if len(line := line.strip()) > _LONGEST_LINE:  # the patterns below take quadratic time
        raise ValueError(f"is longer than {_LONGEST_LINE:,} characters")
    # Chinese keyboards type a wide comma, which is also inside some idioms.
    separator = re.search(r"[\t,;|]|，(?=[\s\da-zA-Z，]*$)", line)
    cells = next(csv.reader([line], delimiter=separator[0])) if separator else [line]
    fields = [cell.strip() for cell in cells if cell.strip()]
    if len(fields) == 1:
        fields = _at_spaces(fields[0])
    elif fields and _MIXED_SEPARATORS.search(fields[0]):
        raise ValueError("has both spaces and another separator between its parts")
    if not fields:
        return None
    word, *rest = fields
    rest = [unicodedata.normalize("NFKC", part) for field in rest for part in field.split()]
    if not rest and word.rpartition("/")[2] in TAGS and not word.isascii():  # as --pos prints it
        word, *rest = word.rsplit("/", 1)
    frequency = int(rest.pop(0).partition(".")[0]) if rest and _WHOLE.fullmatch(rest[0]) else None
    tag = rest.pop(0) if rest and _TAG.fullmatch(rest[0]) else ""
    if rest:
        swapped = tag and rest[0].isdecimal()
        raise ValueError(
            "has its tag before its frequency" if swapped else f"cannot have {rest[0]!r} there"
        )
    if len(word) > MAX_WORD_LENGTH or (frequency or 0) > MAX_FREQUENCY:
        raise ValueError(f"is past {MAX_WORD_LENGTH} characters or a frequency of 10¹²")
    return Entry(word, frequency, tag.lower() if tag.lower() in TAGS else tag)


def _at_spaces(line: str) -> list[str]:
    """A word can have spaces after Latin letters, as in `New York 100`, if a frequency ends it."""
    word, *rest = line.split()
    while rest and word[-1].isascii() and rest[0][0].isalpha() and rest[0].lower() not in TAGS:
        if not any(map(_NUMBER.fullmatch, rest)):
            raise ValueError(
                "is ambiguous: a word with spaces, or a tag of your own, needs a number"
            )
        word += " " + rest.pop(0)
    return [word, *rest]
