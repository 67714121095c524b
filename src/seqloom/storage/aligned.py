"""Sentence pairs from two files, in which each line translates the other's line of that number."""

import logging
import re
from collections.abc import Iterator

from seqloom.errors import SeqloomError
from seqloom.storage.frames import Row, bounded
from seqloom.storage.lines import read_lines
from seqloom.storage.sources import File, named_file

logger = logging.getLogger(__name__)

_LANGUAGE = re.compile(r"\.(?!txt|[ct]sv|tab|dat|zip|pq|gz|xz|xls|md|bak)[a-z]{2,3}([-_]\w{2,4})?")
_SOURCES, _TARGETS = {"source", "src", "input"}, {"target", "tgt", "trg", "output"}


def aligned_sides(
    files: list[File], source: str | None, target: str | None
) -> tuple[File, File] | None:
    """The source's file and the target's, if the names tell. `source` and `target` are words."""
    if len(files) == 1 and (path := files[0].path) and _LANGUAGE.fullmatch(files[0].suffix):
        # corpus.en has corpus.fr beside it.
        beside = [
            named_file(other)
            for other in sorted(path.parent.iterdir() if path.is_file() else [])
            if other.stem == path.stem
            and other != path
            and _LANGUAGE.fullmatch(other.suffix.lower())
        ]
        beside = _named(beside, {target}) if target else beside
        return (files[0], beside[0]) if len(beside) == 1 else None
    sources = _named(files, {source} if source else _SOURCES)
    targets = _named(files, {target} if target else _TARGETS)
    if len(files) == 2:
        sources = sources or [file for file in files if targets and file not in targets]
        targets = targets or [file for file in files if sources and file not in sources]
    return (
        (sources[0], targets[0])
        if len(sources) == len(targets) == 1 and sources != targets
        else None
    )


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
