"""Sentences with their entities, from files with a token and its tag on each line."""

import io
import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage.delimited import split_cells
from seqloom.storage.frames import Row
from seqloom.storage.lines import CHINESE_ENCODINGS, read_lines
from seqloom.storage.sources import File, SourceOptions, listed, read_source

# BIO, BMES, BIOES and BILOU.
_TAG = re.compile(r"O|([BIMELSU])[-_](.+)", re.IGNORECASE)
_TAG_HEADINGS = ("tag", "tags", "label", "labels", "ner", "标签", "标注")
_SAMPLED_LINES = 5000
Token = tuple[str, str, str]  # its text, the tag's letter, the tag's type


def read_tagged(path: Path, options: SourceOptions | None = None) -> pd.DataFrame:
    """A row for each sentence. `label` is JSON: a list of [start, end, type]."""
    options = options or SourceOptions()

    def rows(files: list[File], source: Path) -> Iterator[Row]:
        if len(files) != 1:
            raise SeqloomError(
                f"{source} must have one file, or else a train file with a dev file, a test file "
                f"or both, such as train.txt and dev.txt. It has: {listed(files)}."
            )
        return _sentences(files[0].open(), str(files[0].name), options.encoding)

    return read_source(path, rows, "label", options)


def _sentences(file: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[Row]:
    tokens: list[Token] = []
    with file:
        lines = map(_cells, read_lines(file, name, encoding, CHINESE_ENCODINGS))
        head = list(islice(lines, _SAMPLED_LINES))
        column, has_places = _layout([cells for cells in head if _is_tagged(cells)])
        # With no blank lines, the text's own full stops end the sentences.
        stops = () if [] in head[:-1] else ("。", "！", "？")
        for number, cells in enumerate(chain(head, lines, [[]]), start=1):
            if _is_tagged(cells):
                text = cells[min(column, len(cells) - 2)]
                letter, kind = cells[-1][0].upper(), cells[-1][2:]
                tokens.append((text[0] if has_places else text, letter, kind))
                if not kind and tokens[-1][0] in stops:
                    yield *_sentence(tokens), name, number + 1 - len(tokens)
                    tokens = []
            elif not cells:
                if tokens:
                    yield *_sentence(tokens), name, number - len(tokens)
                tokens = []
            elif number > 1 or not any(cell.lower() in _TAG_HEADINGS for cell in cells):
                raise SeqloomError(
                    f"{name}, line {number}: {' '.join(cells)[:80]!r} is not one token and its "
                    "tag, such as `北 B-LOC` or `的 O`. A blank line ends each sentence."
                )


def _cells(line: str) -> list[str]:
    """Empty for a line between sentences."""
    cells = line.split()
    if len(cells) == 1:
        if line[0].isspace():  # the token was a space
            return [" ", *cells]
        separator = ";" if line.rfind(";") > line.rfind(",") else ","
        return [cell for cell in split_cells(cells[0], {"delimiter": separator}) if cell]
    return [] if cells[:1] == ["-DOCSTART-"] else cells


def _is_tagged(cells: list[str]) -> bool:
    """A whole sentence with its tags after it is not. CoNLL's four columns end in two tags."""
    if len(cells) < 2 or not _TAG.fullmatch(cells[-1]):
        return False
    return len(cells) < 6 or not all(map(_TAG.fullmatch, cells[len(cells) // 2 :]))


def _layout(rows: list[list[str]]) -> tuple[int, bool]:
    """The tokens' column, after any of numbers, and whether each has its place in a word: 鲁0."""
    column = 0
    while rows and all(len(cells) > column + 2 and cells[column].isdecimal() for cells in rows):
        column += 1
    return column, all(cells[column][1:].isdecimal() for cells in rows)


def _sentence(tokens: list[Token]) -> tuple[str, str]:
    """As in the CoNLL scorer, an inside tag that continues nothing begins an entity."""
    has_words = any(len(text) > 1 for text, _, _ in tokens)
    pieces: list[str] = []
    spans: list[list[int | str]] = []
    end, open_type = 0, ""
    for text, letter, kind in tokens:
        if has_words and pieces and _is_spaced(pieces[-1][-1]) and _is_spaced(text[0]):
            pieces.append(" ")
            end += 1
        pieces.append(text)
        end += len(text)
        if kind and kind == open_type and letter in "IMEL":
            spans[-1][1] = end
        elif kind:
            spans.append([end - len(text), end, kind])
        open_type = kind if letter in "BIM" else ""
    return "".join(pieces), json.dumps(spans, ensure_ascii=False)


def _is_spaced(character: str) -> bool:
    return character.isalnum() and character < "\u2e80"  # where the CJK scripts begin
