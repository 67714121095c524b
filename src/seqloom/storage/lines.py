"""From bytes to lines of text, for every reader."""

import codecs
import io
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import chardet

from seqloom.errors import SeqloomError

logger = logging.getLogger(__name__)

MAX_LINE_LENGTH = 1_000_000
_BLOCK = 1 << 18
_NAME_IT = "name its encoding (--encoding, or in a run the parameter `encoding`)"
# What editors and spreadsheets write. A longer list makes wrong guesses on short files likelier.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*_UNICODE, "cp1250", "cp1251", "cp1252", "gb18030")
PROSE_ENCODINGS = (*ENCODINGS, "big5")
CHINESE_ENCODINGS = (*_UNICODE, "gb18030", "big5")
# Lists of names are near ties, and at even odds every Spanish ñ would be read as a Polish ń.
_ODDS: dict[str | None, float] = {"Windows-1252": 1.4}


def open_file(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise SeqloomError(f"Cannot read {path}: {error.strerror}.") from error


def read_text_blocks(
    stream: io.BufferedIOBase,
    name: str,
    encoding: str | None = None,
    may_be_cut: bool = False,
    likely: Sequence[str] = ENCODINGS,
) -> Iterator[str]:
    """Yield text as soon as it arrives and in constant memory, with every line's end as "\\n".

    Unless `encoding` is given, the first block that is not plain ASCII picks one of `likely`.
    A stream that `may_be_cut` can end in the middle of a character.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = _decoder(encoding) if encoding else None
    lines_read, at_start = 0, True
    for block in chain(iter(partial(stream.read1, _BLOCK), b""), [b""]):
        if decoder is None and not (block.isascii() and b"\0" not in block):
            if not block.endswith(b"\n"):  # half a character would mislead the detector
                block += stream.readline(_BLOCK)
            encoding = _detect(block, name, likely)
            decoder = _decoder(encoding)
        try:
            final = not (block or may_be_cut)
            text = decoder.decode(block, final) if decoder else block.decode("ascii")
        except UnicodeError as error:
            line = lines_read + 1 + block.count(b"\n", 0, getattr(error, "start", 0))
            raise SeqloomError(
                f"{name}, line {line}: this is not {encoding} text. Save it as text or CSV in "
                f"UTF-8, or {_NAME_IT}."
            ) from error
        if text := newlines.decode(text, final=not block):
            yield text.removeprefix("\ufeff") if at_start else text
            lines_read, at_start = lines_read + text.count("\n"), False


def read_line_blocks(
    stream: io.BufferedIOBase,
    name: str,
    encoding: str | None = None,
    likely: Sequence[str] = ENCODINGS,
) -> Iterator[list[str]]:
    """The lines of `read_text_blocks`, without their ends."""
    lines_read, unfinished = 0, ""
    for text in read_text_blocks(stream, name, encoding, likely=likely):
        *lines, unfinished = (unfinished + text).split("\n")
        # Only the first can have grown over several blocks.
        if len(lines[0] if lines else unfinished) > MAX_LINE_LENGTH:
            raise SeqloomError(
                f"{name}, line {lines_read + 1}: longer than {MAX_LINE_LENGTH:,} characters."
            )
        lines_read += len(lines)
        if lines:
            yield lines
    if unfinished:
        yield [unfinished]


def read_lines(
    stream: io.BufferedIOBase,
    name: str,
    encoding: str | None = None,
    likely: Sequence[str] = ENCODINGS,
) -> Iterator[str]:
    return chain.from_iterable(read_line_blocks(stream, name, encoding, likely))


def _detect(block: bytes, name: str, likely: Sequence[str]) -> str:
    guesses = chardet.detect_all(
        block,
        ignore_threshold=True,
        max_bytes=len(block),
        include_encodings=likely,
        no_match_encoding="utf-8",
    )
    found = max(guesses, key=lambda g: g["confidence"] * _ODDS.get(g["encoding"], 1))["encoding"]
    encoding = found if found and found != "ascii" else "utf-8"
    if not encoding.lower().startswith("utf"):
        logger.warning("Reading %s as %s. If that is wrong, %s.", name, encoding, _NAME_IT)
    return encoding


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        b"\0\0\0\0".decode(encoding, "ignore")  # also refuses codecs that are not for text
    except LookupError as error:
        raise SeqloomError(f"{encoding!r} is not the name of an encoding.") from error
    return codecs.getincrementaldecoder(encoding)()
