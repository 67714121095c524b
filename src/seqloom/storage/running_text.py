"""A corpus of any size as a stream of text: a file, compressed or not, an archive or a folder."""

import io
import re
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
_NOT_TEXT = "is not plain text. Save it as text in UTF-8, or move it out of the source."
_OTHER_FORMATS = re.compile(
    r"\.(pdf|docx?|odt|rtf|xlsx?|epub|parquet|jsonl?|7z|png|jpe?g|gif)(\.(gz|bz2|xz|zst))?$", re.I
)


def read_documents(
    path: Path, encoding: str | None, max_bytes: int | None
) -> Iterator[tuple[str, Iterator[str]]]:
    """Each file's name and text, in large blocks. `max_bytes` counts after decompressing."""
    room = min(max_bytes or MAX_BYTES, MAX_BYTES)
    for name, stream in _files(path):
        if _OTHER_FORMATS.search(name):
            raise SeqloomError(f"{name} {_NOT_TEXT}")
        head = _Head(stream, room)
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
            if "\0" in piece:
                raise SeqloomError(f"{name} {_NOT_TEXT}")
            pieces.append(piece)
            length += len(piece)
            while length >= _BLOCK:
                text = "".join(pieces)
                yield text[:_BLOCK]
                pieces, length = [text[_BLOCK:]], length - _BLOCK
    yield "".join(pieces)


def _files(path: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[str, IO[bytes]]]:
    if path.is_dir():
        if (real := path.resolve()) not in above:  # a link may lead back up
            for inner in sorted(path.iterdir()):
                if not inner.name.startswith(".") and (inner.is_dir() or _is_text(inner.name)):
                    yield from _files(inner, (*above, real))
        return
    with _naming(str(path)), open_file(path) as stream:
        if path.suffix.lower() != ".zip":
            yield from _unpacked(str(path), stream)
            return
        with zipfile.ZipFile(stream) as archive:
            for name in sorted(filter(_is_text, archive.namelist())):
                with archive.open(name) as member:
                    yield from _unpacked(f"{path}: {name}", member)


def _unpacked(
    name: str, packed: IO[bytes], may_be_tar: bool = True
) -> Iterator[tuple[str, IO[bytes]]]:
    # With no name to go by, xopen looks at the content.
    with xopen(_buffered(packed), "rb", threads=0) as plain:
        stream = _buffered(plain)
        if not (may_be_tar and stream.peek()[257:263] in (b"ustar\0", b"ustar ")):
            yield name, stream
            return
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            for entry in tar:
                if entry.isfile() and _is_text(entry.name) and (inner := tar.extractfile(entry)):
                    yield from _unpacked(f"{name}: {entry.name}", inner, may_be_tar=False)


def _buffered(stream: IO[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Head(stream, MAX_BYTES))


def _is_text(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(part.startswith(".") for part in path.parts)
    return not (hidden or name.endswith("/") or is_about_data(path))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except SeqloomError:
        raise
    except zipfile.BadZipFile as error:
        raise SeqloomError(f"Cannot read {name}, which may be incomplete: {error}") from error
    except Exception as error:  # each decompressor has its own
        raise SeqloomError(f"Cannot read {name}: {error}") from error
