"""Zip archives, read in place. Nothing is extracted, so no member can land outside a folder."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from seqloom.errors import SeqloomError

MAX_MEMBERS = 10_000
MAX_EXPANDED_BYTES = 1 << 30
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


def read_members(
    path: Path, choose: Callable[[list[PurePosixPath]], list[PurePosixPath]]
) -> Iterator[tuple[PurePosixPath, io.BytesIO]]:
    """Yield the members that `choose` picks from the list of all files."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = {PurePosixPath(i.filename): i for i in archive.infolist() if not i.is_dir()}
            if len(files) > MAX_MEMBERS:
                raise SeqloomError(f"{path} has more than {MAX_MEMBERS:,} files.")
            chosen = choose(sorted(files))
            if sum(files[name].file_size for name in chosen) > MAX_EXPANDED_BYTES:
                raise SeqloomError(f"{path} expands to more than {MAX_EXPANDED_BYTES:,} bytes.")
            for name in chosen:
                # zipfile bounds only these methods' output, and only in a read of a given size.
                if files[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise SeqloomError(f"{path}: {name} needs a method other than deflate.")
                with archive.open(files[name]) as member:
                    yield name, io.BytesIO(member.read(files[name].file_size + 1))
    except ZIP_ERRORS as error:
        raise SeqloomError(f"Cannot read the archive {path}: {error}") from error


def is_about_data(name: PurePosixPath) -> bool:
    return name.name.startswith(".") or name.stem.lower() in ("readme", "license", "licence")
