"""A source's files, and which of them are for training, validation and test."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pandas as pd

from seqloom.storage.archive import Archive, is_about_data
from seqloom.storage.frames import Row, as_frame
from seqloom.storage.lines import open_file

logger = logging.getLogger(__name__)

_PART_WORDS = {"train": "train|training", "validation": "dev|val|valid|validation", "test": "test"}
_ANY_PART = rf"(?<![a-z])({'|'.join(_PART_WORDS.values())})(?![a-z])"


class File(NamedTuple):
    name: PurePosixPath  # within the source
    where: str  # for messages
    open: Callable[[], io.BufferedIOBase]
    path: Path | None = None  # of a file that the user named, and not its folder

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()


@dataclass(frozen=True)
class SourceOptions:
    encoding: str | None = None
    validation: str | None = None  # the paths of the user's own
    test: str | None = None


Reader = Callable[[list[File], Path], Iterator[Row]]


def read_source(path: Path, read: Reader, answer: str, options: SourceOptions) -> pd.DataFrame:
    """Every row as it is written, empty ones too, with the file and line that it came from.

    If the user brings a split, by the files' names or by `options`, rows have a `given_part`.
    """
    own = {"validation": options.validation, "test": options.test}
    given = {part: Path(other) for part, other in own.items() if other}
    with files_of(path) as files:
        groups = _by_part(files) or {"train": files}
        if set(groups) == {"train", "validation"} and not given:
            groups["test"] = groups.pop("validation")  # a lone dev file is what others report on
        for part in given.keys() & groups.keys():
            logger.warning("%s_source takes the place of %s.", part, listed(groups[part]))
        frames = {
            part: as_frame(
                read(group, path), answer, path if len(group) > 1 else _name(group, path)
            )
            for part, group in groups.items()
            if part not in given
        }
    for part, other in given.items():
        with files_of(other) as files:
            frames[part] = as_frame(read(files, other), answer, other)
    if len(frames) == 1:
        return frames["train"]
    for part, frame in frames.items():
        logger.info("  %s rows from %s", part, ", ".join(frame["file"].unique()[:3]))
    rows = pd.concat([f.assign(given_part=part) for part, f in frames.items()], ignore_index=True)
    rows.attrs["given_parts"] = list(frames)  # cleaning may leave one of them no rows
    return rows


@contextmanager
def files_of(path: Path) -> Iterator[list[File]]:
    """The file itself, or those of a zip, or of a folder and its train, dev and test folders."""
    if path.is_dir():
        inner = {f: part for f in path.iterdir() if f.is_dir() and (part := part_named(f.name))}
        folders = [path, *(inner if "train" in inner.values() else ())]
        paths = sorted(each for folder in folders for each in folder.iterdir() if each.is_file())
        names = [PurePosixPath(each.relative_to(path).as_posix()) for each in paths]
        files = [File(n, str(path / n), partial(open_file, path / n)) for n in names]
        yield [file for file in files if not is_about_data(file.name)]
    elif path.suffix.lower() == ".zip":
        with open_file(path) as content:
            archive = Archive(content, str(path))
            names = sorted(name for name in archive.members if not is_about_data(name))
            yield [File(name, f"{path}: {name}", partial(archive.read, name)) for name in names]
    else:
        yield [named_file(path)]


def named_file(path: Path) -> File:
    return File(PurePosixPath(path.name), str(path), partial(open_file, path), path)


def listed(files: list[File]) -> str:
    names = ", ".join(str(file.name) for file in files[:10]) + ", ..." * (len(files) > 10)
    return names or "no file (only subfolders named train, dev and test are read)"


def _name(files: list[File], source: Path) -> str:
    return files[0].where if files else str(source)


def _by_part(files: list[File]) -> dict[str, list[File]] | None:
    """If the names, or those of their folders, say that some are for training and some not."""
    for by_folder in (True, False):  # in train/test.txt, test is a label
        groups: dict[str, list[File]] = {}
        for file in files:
            name = file.name.parent.name if by_folder else file.name.name
            groups.setdefault(part_named(name), []).append(file)
        others = groups.pop("", [])
        # Among other lists, book_train.txt and covid_test.txt are labels too.
        stems = {re.sub(_ANY_PART, "", f.name.stem.lower()) for own in groups.values() for f in own}
        are_labels = not by_folder and len(stems) > 1 and any(f.suffix == ".txt" for f in others)
        if "train" in groups and len(groups) > 1 and not are_labels:
            if others:
                logger.info("  not named train, dev or test, and left alone: %s", listed(others))
            return {part: groups[part] for part in _PART_WORDS if part in groups}
    return None


def part_named(name: str) -> str:
    words = re.findall("[a-z]+", name.lower())
    found = [part for part, own in _PART_WORDS.items() if set(own.split("|")).intersection(words)]
    return found[0] if len(found) == 1 else ""
