"""A file too large for memory: written as it is made, read in pieces, with a summary beside it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from seqloom.storage.arrays import Arrays, read_arrays, write_arrays
from seqloom.storage.atomic import replacing
from seqloom.storage.places import local_copy

Write = Callable[[bytes | memoryview], object]
Producer = Callable[[Write], Arrays]  # writes the content, and returns its summary

_BLOCK = 1 << 23


@dataclass(frozen=True)
class Spool:
    path: Path
    summary: Arrays

    def word_blocks(self) -> Iterator[bytes]:
        """The text, cut only after a space or a line."""
        with self.path.open("rb") as file:
            rest = b""
            for block in iter(partial(file.read, _BLOCK), b""):
                end = 1 + max(block.rfind(b" "), block.rfind(b"\n"))
                if end:
                    yield rest + block[:end]
                rest = block[end:] if end else rest + block
            yield rest

    def slices(self, starts: Iterable[int], length: int, kind: DTypeLike) -> Iterator[NDArray[Any]]:
        """Of an array. Read and not mapped, so that what has been used takes no memory."""
        size = np.dtype(kind).itemsize
        with self.path.open("rb") as file:
            for start in starts:
                file.seek(start * size)
                yield np.frombuffer(file.read(length * size), kind)


def summary_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}_summary.safetensors")


def write_spool(path: Path, produce: Producer) -> None:
    with replacing(path) as draft:
        with draft.open("wb") as file:
            summary = produce(file.write)
        # After a crash here there is no summary, and never one of another file.
        summary_path(path).unlink(missing_ok=True)
    write_arrays(summary_path(path), summary)


def read_spool(path: Path) -> Spool:
    return Spool(local_copy(path), read_arrays(summary_path(path)))
