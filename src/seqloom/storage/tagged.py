"""Sentences with their entities, from files with a token and its tag on each line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path, PurePosixPath

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.storage.archive import is_about_data, read_members
from seqloom.storage.frames import Row, as_frame
from seqloom.storage.lines import CHINESE_ENCODINGS, open_file, read_lines

# BIO, BMES, BIOES and BILOU.
_TAG = re.compile(r"O|([BIMELSU])[-_](.+)", re.IGNORECASE)
_PART_NAMES = {"train": "train|training", "validation": "dev|val|valid|validation", "test": "test"}
_TOKEN_HEADINGS = ("token", "word", "char", "character", "text", "字", "字符", "词")
Token = tuple[str, str, str]  # its text, the tag's letter, the tag's type


def read_tagged(path: Path, encoding: str | None = None) -> pd.DataFrame:
    """A row for each sentence. `label` is JSON: a list of [start, end, type].

    `given_part` is train, validation or test where the files' names say so, and otherwise empty.
    """
    files: Iterable[tuple[PurePosixPath, io.BufferedIOBase]]
    if path.is_dir():
        names = [PurePosixPath(file.name) for file in sorted(path.iterdir()) if file.is_file()]
        files = [(name, open_file(path / name)) for name in _parts(names, path)]
    elif path.suffix.lower() == ".zip":
        files = list(read_members(path, lambda names: list(_parts(names, path))))
    else:
        files = [(PurePosixPath(path.name), open_file(path))]
    parts = {str(name): part for name, part in _parts([name for name, _ in files], path).items()}
    rows = (row for name, file in files for row in _sentences(file, str(name), encoding))
    frame = as_frame(rows, "label", path)
    return frame.assign(given_part=frame["file"].map(parts))


def _parts(names: list[PurePosixPath], source: Path) -> dict[PurePosixPath, str]:
    names = [name for name in names if not is_about_data(name)]
    if len(names) == 1:
        return {names[0]: ""}
    found = {
        part: [n for n in names if re.search(rf"(?<![a-z])({words})(?![a-z])", n.name.lower())]
        for part, words in _PART_NAMES.items()
    }
    if not found["test"]:
        found["test"], found["validation"] = found["validation"], []
    parts = {name: part for part, files in found.items() for name in files}
    if (
        len(found["train"]) != 1
        or len(found["test"]) != 1
        or len(parts) != 2 + any(found["validation"])
    ):
        raise SeqloomError(
            f"{source} must have one file, or else a train file with a dev file, a test file or "
            f"both, such as train.txt and dev.txt. It has {[str(name) for name in names[:10]]}."
        )
    return parts


def _sentences(file: io.BufferedIOBase, name: str, encoding: str | None) -> Iterator[Row]:
    tokens: list[Token] = []
    seen_any = False
    with file:
        lines = chain(read_lines(file, name, encoding, CHINESE_ENCODINGS), [""])
        for number, line in enumerate(lines, start=1):
            if token := _token(line):
                tokens.append(token)
                seen_any = True
            elif not line.strip(' \t\u3000,;"') or line.startswith("-DOCSTART-"):
                if tokens:
                    yield *_sentence(tokens), name, number - len(tokens)
                tokens = []
            elif seen_any or not line.lower().lstrip('"').startswith(_TOKEN_HEADINGS):
                raise SeqloomError(
                    f"{name}, line {number}: {line[:80]!r} is not a token and its tag, such as "
                    "`北 B-LOC` or `的 O`. A blank line ends each sentence."
                )


def _token(line: str) -> Token | None:
    """The first column and the last. With one column, the token was a space."""
    cells = line.split()
    if not cells or cells[0] == "-DOCSTART-":
        return None
    if len(cells) == 1 and line[0].isspace():
        cells = [" ", *cells]
    if len(cells) == 1 and (row := re.fullmatch(r"(.+)[,;]([^,;]+)", cells[0])):
        cells = list(row.groups())
    if len(cells) < 2 or not (tag := _TAG.fullmatch(cells[-1])):
        return None
    text = cells[0]
    if len(text) > 2 and text[0] == text[-1] == '"':  # as a spreadsheet quotes , and "
        text = text[1:-1].replace('""', '"')
    return text, (tag[1] or "O").upper(), tag[2] or ""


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
