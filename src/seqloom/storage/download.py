"""Checked, resumable, cached downloads."""

import hashlib
import io
import logging
import os
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast
from urllib.parse import quote, urlsplit

import requests
from filelock import FileLock
from tqdm import tqdm

from seqloom.errors import SeqloomError
from seqloom.storage.archive import ZIP_ERRORS
from seqloom.storage.checksums import file_sha256

logger = logging.getLogger(__name__)

MIRROR_VARIABLE = "SEQLOOM_MIRROR"
RETRY_DELAYS = (0.2, 0.4, 0.8)  # seconds; a try that gets further than any before starts them anew
TIMEOUTS = (3.0, 10.0)  # seconds to connect, and to wait for the next bytes
_CHUNK = 1 << 16


@dataclass(frozen=True)
class RemoteFile:
    url: str
    sha256: str
    size: int

    @property
    def most_bytes(self) -> int:
        return self.size

    @property
    def checksum(self) -> str:
        return self.sha256

    def is_at(self, path: Path) -> bool:
        return _size(path) == self.size and file_sha256(path) == self.sha256


@dataclass(frozen=True)
class RemoteZip:
    """A zip that is known by one of its members, however that was packed."""

    url: str
    size: int  # as last seen
    member: str
    member_size: int
    sha1: str

    @property
    def most_bytes(self) -> int:
        return self.member_size + _CHUNK

    @property
    def checksum(self) -> str:
        return f"{self.sha1}, for {self.member} in it"

    def is_at(self, path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive, archive.open(self.member) as member:
                if [info.file_size for info in archive.infolist()] != [self.member_size]:
                    return False
                digest = hashlib.file_digest(cast(io.BufferedReader, member), "sha1")
                return digest.hexdigest() == self.sha1
        except (*ZIP_ERRORS, KeyError):
            return False


Remote = RemoteFile | RemoteZip


class _UnavailableError(Exception):
    """This place does not give the file, and asking again would not help."""


def fetch(remote: Remote, path: Path, alternative: str = "") -> Path:
    """Make `path` hold the file: from the cache, the mirror or the origin, in that order.

    `alternative` ends the message when none of them has it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if remote.is_at(path):
            return path
        problems = [f"{path}: not the expected file (wrong checksum)"] if path.exists() else []
        part = path.with_name(f"{path.name}.part")
        for place in _places(remote, path.name):
            try:
                _fetch_from(place, remote, part)
            except _UnavailableError as problem:
                problems.append(f"{_without_password(place)}: {problem}")
            else:
                logger.info("Fetched %s", _without_password(place))
                return part.replace(path)
    message = [
        f"Could not get {path.name}.",
        *(f"  {problem}" for problem in problems),
        f"Download {remote.url} yourself and save it as {path},",
        f"or set {MIRROR_VARIABLE} to a folder or base URL that has {path.name}.",
        alternative,
    ]
    raise SeqloomError("\n".join(message).strip())


def _places(remote: Remote, name: str) -> list[str | Path]:
    mirror = os.environ.get(MIRROR_VARIABLE, "")
    if not mirror:
        return [remote.url]
    if mirror.lower().startswith(("http://", "https://")):
        return [f"{mirror.rstrip('/')}/{quote(name)}", remote.url]
    return [Path(mirror.removeprefix("file://")).expanduser() / name, remote.url]


def _fetch_from(place: str | Path, remote: Remote, part: Path) -> None:
    # Bytes left by an earlier run may be the wrong ones, so they get a second, clean try.
    for _ in range(2 if _size(part) else 1):
        _transfer_with_retries(place, remote, part)
        if remote.is_at(part):
            return
        part.unlink(missing_ok=True)
    raise _UnavailableError(f"not the expected file (its checksum is not {remote.checksum})")


def _transfer_with_retries(place: str | Path, remote: Remote, part: Path) -> None:
    failures, furthest = 0, _size(part)
    while _size(part) < remote.size:
        try:
            return _transfer(place, remote, part)
        except requests.RequestException as error:
            advanced = _size(part) > furthest
            failures, furthest = (0, _size(part)) if advanced else (failures, furthest)
            # A time-out has already made the user wait.
            if failures == len(RETRY_DELAYS) or isinstance(error, requests.Timeout):
                raise _UnavailableError(_describe(error)) from error
            time.sleep(RETRY_DELAYS[failures])
            failures += 1
    return None


def _transfer(place: str | Path, remote: Remote, part: Path) -> None:
    if isinstance(place, Path):
        if not place.is_file():
            raise _UnavailableError("no such file")
        with place.open("rb") as file:
            return _store(iter(partial(file.read, _CHUNK), b""), remote, part, offset=0)
    offset = _size(part)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with closing(requests.get(place, headers=headers, stream=True, timeout=TIMEOUTS)) as response:
        if 400 <= response.status_code < 500 and response.status_code not in (408, 429):
            raise _UnavailableError(f"HTTP {response.status_code}")
        response.raise_for_status()
        resumed = response.status_code == 206
        return _store(response.iter_content(_CHUNK), remote, part, offset if resumed else 0)


def _store(chunks: Iterator[bytes], remote: Remote, part: Path, offset: int) -> None:
    bar = tqdm(
        desc=part.stem, total=remote.size, initial=offset, unit="B", unit_scale=True, disable=None
    )
    with bar, part.open("ab" if offset else "wb") as file:
        for chunk in chunks:
            bar.update(file.write(chunk))
            if file.tell() > remote.most_bytes:
                break  # the checksum will refuse it


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _describe(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"HTTP {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed"
    return "timed out" if isinstance(error, requests.Timeout) else "no connection"


def _without_password(place: str | Path) -> str:
    if isinstance(place, Path):
        return str(place)
    url = urlsplit(place)
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
