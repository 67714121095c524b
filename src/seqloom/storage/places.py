"""Folders and files, here or at an fsspec address. A remote one has `Path`'s methods too."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from seqloom.errors import SeqloomError
from seqloom.layout import SAMPLE_ENV, data_address, is_address, project_folder

_OWN_ENVS = (SAMPLE_ENV, "gpu", "base", "local")


class UnreachableError(SeqloomError):
    """It says nothing of what is stored there, so it is no reason to replace or drop anything."""


def place(address: str | os.PathLike[str]) -> Path:
    if not is_address(address):
        return Path(address).expanduser()
    from upath import UPath

    with reaching(address):
        # Other machines write there too, so a listing is soon out of date.
        path = UPath(str(address), use_listings_cache=False)
        if path.protocol in ("file", "local"):
            return Path(path.path)
        _require_root(path.with_segments(path.anchor))
    return cast(Path, path)


@cache
def _require_root(root: Any) -> None:
    """fsspec takes an error for a missing file, and would create a mistyped bucket."""
    if root.drive:
        root.fs.info(root.path)


def data_folder(env: str | None, project: Path | None = None) -> Path:
    folder = place(data_address(env))
    return folder if is_address(folder) else (project or project_folder()) / folder


def models_folder(env: str | None) -> Path:
    conf = project_folder() / "conf"
    if env and env not in _OWN_ENVS and not (conf / env).is_dir():
        raise SeqloomError(f"There is no environment {env!r} in {conf}.")
    return data_folder(env) / "06_models"


@contextmanager
def reaching(address: object) -> Iterator[None]:
    """Each of fsspec's backends has errors of its own, and none is a fault of ours."""
    try:
        yield
    except ImportError as error:
        extra = " Install seqloom[s3]." * str(address).startswith("s3")
        raise UnreachableError(f"Cannot reach {address}: {error}.{extra}") from None
    except Exception as error:
        cause = "No such bucket, folder or file" if isinstance(error, FileNotFoundError) else error
        raise UnreachableError(f"Cannot reach {address}: {cause}") from None


def is_there(path: Path) -> bool:
    """Unlike a remote path's `exists`, which takes any error for a no."""
    if not is_address(path):
        return path.exists()
    remote: Any = path
    with reaching(path), suppress(FileNotFoundError):
        return bool(remote.fs.info(remote.path))
    return False


def stand_in(path: Path) -> Path:
    """Where this machine keeps its copy of a remote file, or its lock. A local one is itself."""
    if not is_address(path):
        return path
    folder = sha256(str(path.parent).encode()).hexdigest()[:16]
    return project_folder() / "data" / ".copies" / folder / path.name


def local_copy(path: Path) -> Path:
    """A file, or a folder's files, on this machine. Only what has changed is fetched again."""
    if not is_address(path):
        return path
    remote: Any = path
    copy = stand_in(path)
    with reaching(path):
        is_folder = remote.is_dir()
        found = remote.fs.find(remote.path) if is_folder else [remote.path]
        wanted = {copy / name.removeprefix(remote.path).strip("/"): name for name in found}
        wanted = {file: name for file, name in wanted.items() if not name.endswith("/")}
        for file, name in wanted.items():
            if not file.resolve().is_relative_to(copy.resolve()):
                raise ValueError(f"{name} leads out of the folder")
            _refresh(file, remote.fs, name)
    for file in [*copy.rglob("*")] if is_folder else []:
        if file.is_file() and file not in wanted:
            file.unlink(missing_ok=True)
    return copy


def _refresh(file: Path, filesystem: Any, name: str) -> None:
    notes = project_folder() / "data" / ".copies" / "versions"
    note = notes / sha256(str(file).encode()).hexdigest()[:32]
    version = str(filesystem.ukey(name))
    if file.is_file() and note.is_file() and note.read_text() == version:
        return
    for folder in (notes, file.parent):
        folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=notes) as scratch:
        filesystem.get_file(name, f"{scratch}/draft")
        note.unlink(missing_ok=True)
        Path(scratch, "draft").replace(file)
    note.write_text(version)
