"""Answers that take exactly one line each."""

import re
from collections.abc import Iterable

import orjson

# These would break the one line of an answer, or steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


def json_lines(results: Iterable[object]) -> bytes:
    lines = b"".join([orjson.dumps(result, option=_OPTIONS) for result in results])
    # JSON allows these raw, but some readers take them for the end of a line.
    for character in "\x85\u2028\u2029":
        lines = lines.replace(character.encode(), b"\\u%04x" % ord(character))
    return lines


def text_line(cells: list[str]) -> str:
    if not "".join(cells).isprintable():
        cells = [_CONTROLS.sub(" ", cell) for cell in cells]
    return "\t".join(cells) + "\n"
