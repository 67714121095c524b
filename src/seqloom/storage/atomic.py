"""Writes that happen whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from seqloom.errors import SeqloomError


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
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise SeqloomError(f"Cannot write {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        _remove(draft)


def remove_drafts(folder: Path) -> None:
    """Those that a killed run left, ours and safetensors'. Nothing may be writing there."""
    for draft in [*folder.glob(".????????.tmp.*"), *folder.glob(".tmp??????")]:
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
