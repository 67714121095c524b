"""Writes that happen whole or not at all."""

import errno
import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from seqloom.errors import SeqloomError
from seqloom.layout import is_address
from seqloom.storage.places import reaching, stand_in


@contextmanager
def replacing(path: Path, last: str = "") -> Iterator[Path]:
    """Yield a local path to fill, as a file or a folder, then put it in place.

    No remote store moves a folder at once. There, the file named `last` marks it as whole.
    """
    # A folder of its own also holds the temporary files of whatever library fills it.
    scratch = _draft_of(stand_in(path))
    try:
        scratch.mkdir(parents=True)
        yield (draft := scratch / path.name)
        files = sorted(draft.iterdir(), key=lambda f: f.name == last) if draft.is_dir() else [draft]
        if is_address(path):
            for file in files:
                _upload(file, path if file == draft else path / file.name)
            return
        for file in files:  # otherwise a power cut can leave the new name on an empty file
            with file.open("r+b") as opened:
                os.fsync(opened.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise SeqloomError(f"Cannot write {path}: {os.strerror(error.errno)}.") from error
        raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex[:8]}.tmp.{path.name}")


def _upload(file: Path, remote: Any) -> None:
    """By way of a draft, since not every store hides a file until it is complete."""
    draft: Any = _draft_of(remote)
    with reaching(remote):
        remote.fs.makedirs(remote.parent.path, exist_ok=True)
        remote.fs.put_file(str(file), draft.path)
        move(draft, remote)


def move(path: Any, target: Any) -> None:
    if is_address(path):
        path.fs.mv(path.path, target.path)
    else:
        path.replace(target)


def remove(path: Any) -> None:
    """A file or a folder, if it is there."""
    if is_address(path) and path.exists():
        path.fs.rm(path.path, recursive=True)
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_drafts(path: Path, pattern: str = "") -> None:
    """Those of `path`, or of its siblings that fit `pattern`, which a killed run left."""
    for folder in {path.parent, stand_in(path).parent}:
        for draft in [*folder.glob(f".????????.tmp.{pattern or glob.escape(path.name)}")]:
            remove(draft)


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
