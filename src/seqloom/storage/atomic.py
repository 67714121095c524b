"""Writes that happen whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling of `path` to fill, as a file or a folder, then move it into place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex[:8]}.tmp.{path.name}")
    try:
        yield draft
        # Otherwise a power cut can leave the new name on an empty file.
        for written in draft.iterdir() if draft.is_dir() else [draft]:
            with written.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
