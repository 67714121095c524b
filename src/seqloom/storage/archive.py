"""Zip archives, read in place. Nothing is extracted, so no member can land outside a folder."""

import io
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO

from seqloom.errors import SeqloomError

MAX_MEMBERS = 10_000
MAX_EXPANDED_BYTES = 1 << 30
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


class Archive:
    def __init__(self, file: IO[bytes] | io.BufferedIOBase, where: str) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except ZIP_ERRORS as error:
            raise SeqloomError(f"Cannot read the archive {where}: {error}") from error
        self.members = {
            PurePosixPath(i.filename): i for i in self._zip.infolist() if not i.is_dir()
        }
        if len(self.members) > MAX_MEMBERS:
            raise SeqloomError(f"{where} has more than {MAX_MEMBERS:,} files.")
        self._where = where
        self._sizes: dict[PurePosixPath, int] = {}

    def allow(self, name: PurePosixPath) -> None:
        """Count a member against the limit, before it is read."""
        self._sizes[name] = self.members[name].file_size
        if sum(self._sizes.values()) > MAX_EXPANDED_BYTES:
            raise SeqloomError(f"{self._where} expands to more than {MAX_EXPANDED_BYTES:,} bytes.")
        # zipfile bounds only these methods' output, and only in a read of a given size.
        if self.members[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SeqloomError(f"{self._where}: {name} needs a method other than deflate.")

    def read(self, name: PurePosixPath) -> io.BytesIO:
        self.allow(name)
        try:
            with self._zip.open(self.members[name]) as member:
                return io.BytesIO(member.read(self._sizes[name] + 1))
        except ZIP_ERRORS as error:
            raise SeqloomError(f"Cannot read the archive {self._where}: {error}") from error


def is_about_data(name: PurePosixPath) -> bool:
    """Also the files that Excel and macOS leave."""
    is_hidden = name.name.startswith((".", "~$"))
    return is_hidden or name.stem.lower() in ("readme", "license", "licence")
