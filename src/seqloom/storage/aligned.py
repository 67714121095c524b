"""Sentence pairs from two files, in which each line translates the other's line of that number."""

import locale
import logging
import re
from collections.abc import Iterator

from seqloom.errors import SeqloomError
from seqloom.storage.frames import Row, bounded
from seqloom.storage.lines import read_lines
from seqloom.storage.sources import File, named_file

logger = logging.getLogger(__name__)

_SOURCES, _TARGETS = {"source", "src", "input"}, {"target", "tgt", "trg", "output"}
_LONG_CODES = {"ara", "cmn", "deu", "eng", "fra", "ita", "jpn", "kor", "por", "rus", "spa", "zho"}


def is_side(file: File) -> bool:
    """Whether its suffix names a language or a side."""
    code = re.split("[-_]", file.suffix[1:])[0]
    is_language = (len(code) == 2 and code in locale.locale_alias) or code in ("zh", *_LONG_CODES)
    return is_language or code in _SOURCES | _TARGETS


def aligned_sides(
    files: list[File], source: str | None, target: str | None
) -> tuple[File, File] | None:
    """The source's file and the target's, if the names tell. `source` and `target` are words."""
    files = [file for file in files if file.suffix == ".txt" or is_side(file)]
    if len(files) == 1 and (path := files[0].path) and is_side(files[0]) and path.is_file():
        # corpus.en has corpus.fr beside it.
        namesakes = (other for other in sorted(path.parent.iterdir()) if other.stem == path.stem)
        beside = [named_file(other) for other in namesakes if other != path]
        beside = _named(beside, {target}) if target else [*filter(is_side, beside)]
        return (files[0], beside[0]) if len(beside) == 1 else None
    sources = _named(files, {source} if source else _SOURCES)
    targets = _named(files, {target} if target else _TARGETS)
    if len(files) == 2 and (source or target):
        sources = sources or [file for file in files if targets and file not in targets]
        targets = targets or [file for file in files if sources and file not in sources]
    is_settled = len(sources) == len(targets) == 1 and sources != targets
    return (sources[0], targets[0]) if is_settled else None


def _named(files: list[File], words: set[str]) -> list[File]:
    """By the suffix if that settles it, as in news.de-en.de."""
    words = {word.lower() for word in words}
    return [file for file in files if file.suffix[1:] in words] or [
        file for file in files if words.intersection(re.split(r"[\W_]+", file.name.name.lower()))
    ]


def aligned_rows(source: File, target: File, encoding: str | None) -> Iterator[Row]:
    sides = []
    for file in (source, target):
        with file.open() as content:
            lines = bounded(read_lines(content, file.where, encoding), file.where)
        sides.append(lines)
    shorter = min(map(len, sides))
    if any(line.strip() for lines in sides for line in lines[shorter:]):
        raise SeqloomError(
            f"{source.where} has {len(sides[0]):,} lines and {target.where} has "
            f"{len(sides[1]):,}, so their lines do not match."
        )
    logger.info("  pairing the lines of %s and %s", source.name, target.name)
    name = str(source.name)
    return ((sides[0][place], sides[1][place], name, place + 1) for place in range(shorter))
