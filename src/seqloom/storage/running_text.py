"""A corpus of any size as a stream of text: a file, compressed or not, an archive or a folder."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from seqloom.errors import SeqloomError
from seqloom.storage.archive import is_about_data
from seqloom.storage.lines import open_file, read_text_blocks

MAX_BYTES = 1 << 38
_BLOCK = 1 << 20  # characters
_TARS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".xls", ".xlsx", ".epub", ".parquet", ".7z")


def read_documents(
    path: Path, encoding: str | None, max_bytes: int | None
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each file's name and text, in large blocks. `max_bytes` counts after decompressing."""
    room = min(max_bytes or MAX_BYTES, MAX_BYTES)
    with _naming(str(path)):
        for name, packed in _files(path):
            if name.lower().endswith(_DOCUMENTS):
                raise SeqloomError(f"{name} is not plain text. Save it as text, in UTF-8.")
            # With no name to go by, xopen looks at the content.
            with xopen(io.BufferedReader(_Head(packed, MAX_BYTES)), "rb", threads=0) as unpacked:
                head = _Head(unpacked, room)
                yield name, _blocks(head, name, encoding)
            if not (room := head.room):
                if max_bytes and max_bytes <= MAX_BYTES:
                    return
                raise SeqloomError(f"{path} has over {MAX_BYTES:,} bytes of text. Set max_bytes.")


class _Head(io.RawIOBase):
    """The first bytes of a stream."""

    def __init__(self, stream: IO[bytes], room: int) -> None:
        self._stream, self.room = stream, room

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(min(len(buffer), self.room))
        buffer[: len(content)] = content
        self.room -= len(content)
        return len(content)


def _blocks(head: _Head, name: str, encoding: str | None) -> Iterator[str]:
    """Of one length whatever the encoding and compression, so those cannot change the result."""
    pieces, length = [], 0
    with _naming(name):
        for piece in read_text_blocks(io.BufferedReader(head), name, encoding, may_be_cut=True):
            pieces.append(piece)
            length += len(piece)
            if length >= _BLOCK:
                text = "".join(pieces)
                yield text[:_BLOCK]
                pieces, length = [text[_BLOCK:]], length - _BLOCK
    yield "".join(pieces)


def _files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    name = path.name.lower()
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file() and _is_text(file.relative_to(path).as_posix()):
                yield from _files(file)
    elif name.endswith(".zip"):
        with open_file(path) as stream, zipfile.ZipFile(stream) as archive:
            members = [i for i in archive.infolist() if not i.is_dir() and _is_text(i.filename)]
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as content:
                    yield f"{path}: {member.filename}", content
    elif name.endswith(_TARS):
        with open_file(path) as stream, tarfile.open(fileobj=stream) as tar:
            for entry in tar:
                if entry.isfile() and _is_text(entry.name) and (inner := tar.extractfile(entry)):
                    yield f"{path}: {entry.name}", inner
    else:
        with open_file(path) as stream:
            yield str(path), stream


def _is_text(name: str) -> bool:
    path = PurePosixPath(name)
    return not any(part.startswith(".") for part in path.parts) and not is_about_data(path)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SeqloomError:
        raise
    except Exception as error:  # each decompressor has its own
        raise SeqloomError(f"Cannot read {name}: {error}") from error
