"""Where a corpus comes from."""

import json
import logging
import shutil
from abc import abstractmethod
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.io import DatasetError
from kedro_datasets._typing import JSONPreview

from seqloom.datasets.files import FileDataset, Loaded
from seqloom.errors import SeqloomError
from seqloom.layout import is_address
from seqloom.storage.atomic import replacing
from seqloom.storage.download import Remote, RemoteFile, RemoteZip, fetch
from seqloom.storage.frames import as_frame
from seqloom.storage.labelled import ReadOptions, read_labelled, read_texts
from seqloom.storage.pairs import PairOptions, read_pairs
from seqloom.storage.places import local_copy, place, stand_in
from seqloom.storage.sources import SourceOptions
from seqloom.storage.tagged import read_tagged
from seqloom.text.dates import date_pairs
from seqloom.text.segmenting.tags import Entry
from seqloom.text.segmenting.user_dictionary import read_dictionary

logger = logging.getLogger(__name__)


class _SourceDataset(FileDataset[None, Loaded]):
    """The user's `own` source or, without one, `download`, which is kept at `filepath`."""

    def __init__(
        self,
        filepath: str,
        own: dict[str, str | None] | None = None,
        download: dict[str, Any] | None = None,
        offline_advice: str = "",
        metadata: dict[str, Any] | None = None,
    ) -> None:
        options: dict[str, Any] = dict(own or {})
        own_path = options.pop("filepath", None)
        super().__init__(own_path or filepath, metadata)
        self._remote: Remote | None = None
        if download and not own_path:
            self._remote = RemoteZip(**download) if "member" in download else RemoteFile(**download)
        self._given = options
        self._offline_advice = offline_advice

    def load(self) -> Loaded:
        return self._read(self._fetched())

    def _fetched(self) -> Path:
        is_missing = is_address(self._path) and not self._exists()  # a reader reports a local one
        if is_missing and not self._remote:
            raise SeqloomError(f"Cannot read {self._path}: No such file or directory.")
        path = stand_in(self._path) if is_missing else local_copy(self._path)
        if self._remote:
            fetch(self._remote, path, self._offline_advice)
        if is_missing:
            with replacing(self._path) as draft:
                shutil.copyfile(path, draft)
        return path

    @abstractmethod
    def _read(self, path: Path) -> Loaded:
        """From a local file or folder."""

    @property
    def _options(self) -> dict[str, Any]:
        parts = {key: file for key in ("validation", "test") if (file := self._given.get(key))}
        return self._given | {key: str(local_copy(place(file))) for key, file in parts.items()}

    def save(self, data: None) -> None:
        raise DatasetError("A source is read-only.")

    def preview(self) -> JSONPreview:
        """Says where the data comes from: looking at the graph must not start a download."""
        origin = vars(self._remote) if self._remote else {}
        return JSONPreview(
            json.dumps({"file": str(self._path), "present": self._exists()} | origin)
        )


class LabelledSourceDataset(_SourceDataset[pd.DataFrame]):
    def _read(self, path: Path) -> pd.DataFrame:
        return read_labelled(path, ReadOptions(**self._options))


class TextsSourceDataset(_SourceDataset[pd.DataFrame]):
    """Texts that may have no labels."""

    def _read(self, path: Path) -> pd.DataFrame:
        return read_texts(path, ReadOptions(**self._options))


class TaggedSourceDataset(_SourceDataset[pd.DataFrame]):
    def _read(self, path: Path) -> pd.DataFrame:
        return read_tagged(path, SourceOptions(**self._options))


class PairsSourceDataset(_SourceDataset[pd.DataFrame]):
    def _read(self, path: Path) -> pd.DataFrame:
        return read_pairs(path, PairOptions(**self._options))


class _OptionalSourceDataset(_SourceDataset[Loaded]):
    """One whose `filepath` may be None."""

    def __init__(
        self,
        filepath: str | None,
        encoding: str | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(filepath or "none", metadata=metadata)
        self._is_given, self._encoding = bool(filepath), encoding


class UserDictionaryDataset(_OptionalSourceDataset[list[Entry]]):
    def _read(self, path: Path) -> list[Entry]:
        return read_dictionary(path, self._encoding) if self._is_given else []


class OptionalPairsDataset(_OptionalSourceDataset[pd.DataFrame | None]):
    def _read(self, path: Path) -> pd.DataFrame | None:
        return read_pairs(path, PairOptions(encoding=self._encoding)) if self._is_given else None


class CorpusSourceDataset(_SourceDataset[Path]):
    """Too large to load, so it gives its path or address."""

    def _read(self, path: Path) -> Path:
        if not self._exists():
            raise SeqloomError(f"Cannot read {self._path}: No such file or directory.")
        return self._path


class ScoringSetDataset(_SourceDataset[Path | None]):
    """A public test set's path, or None: a run that cannot get it goes on without its score."""

    def load(self) -> Path | None:
        try:
            return self._read(self._fetched()) if self._remote or self._exists() else None
        except SeqloomError as error:
            logger.warning("%s\nThe report goes without that score.", error)
            return None

    def _read(self, path: Path) -> Path | None:
        return path


class DatesSourceDataset(PairsSourceDataset):
    """Without a source of the user's `own`, the days from `first` to `last`."""

    def __init__(
        self,
        first: str,
        last: str,
        own: dict[str, str | None],
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__("generated", own, metadata=metadata)
        self._days = None if own["filepath"] else (first, last)

    def _read(self, path: Path) -> pd.DataFrame:
        if not self._days:
            return super()._read(path)
        if self._given.get("validation") or self._given.get("test"):
            raise SeqloomError("With validation_source or test_source, also set dates.source.")
        pairs = enumerate(date_pairs(*map(date.fromisoformat, self._days)), start=1)
        return as_frame(((*pair, "generated", line) for line, pair in pairs), "target", "dates")

    def preview(self) -> JSONPreview:
        return (
            JSONPreview(json.dumps({"generated": self._days})) if self._days else super().preview()
        )
