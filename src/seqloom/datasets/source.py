"""Where a corpus comes from."""

import json
from abc import abstractmethod
from datetime import date
from typing import Any

import pandas as pd
from kedro.io import DatasetError
from kedro_datasets._typing import JSONPreview

from seqloom.datasets.files import FileDataset
from seqloom.storage.download import RemoteFile, fetch
from seqloom.storage.frames import as_frame
from seqloom.storage.labelled import ReadOptions, read_labelled
from seqloom.storage.pairs import PairOptions, read_pairs
from seqloom.text.dates import date_pairs


class _SourceDataset(FileDataset[None, pd.DataFrame]):
    """The rows of the user's `own` source or, without one, of `download`, kept at `filepath`."""

    def __init__(
        self,
        filepath: str,
        own: dict[str, str | None],
        download: dict[str, Any] | None = None,
        offline_advice: str = "",
        metadata: dict[str, Any] | None = None,
    ) -> None:
        options = dict(own)
        own_path = options.pop("filepath")
        super().__init__(own_path or filepath, metadata)
        self._remote = RemoteFile(**download) if download and not own_path else None
        self._options = options
        self._offline_advice = offline_advice

    def load(self) -> pd.DataFrame:
        if self._remote:
            fetch(self._remote, self._path, self._offline_advice)
        return self._read()

    @abstractmethod
    def _read(self) -> pd.DataFrame: ...

    def save(self, data: None) -> None:
        raise DatasetError("A source is read-only.")

    def preview(self) -> JSONPreview:
        """Says where the data comes from: looking at the graph must not start a download."""
        origin = vars(self._remote) if self._remote else {}
        return JSONPreview(
            json.dumps({"file": str(self._path), "present": self._exists()} | origin)
        )


class LabelledSourceDataset(_SourceDataset):
    def _read(self) -> pd.DataFrame:
        return read_labelled(self._path, ReadOptions(**self._options))


class PairsSourceDataset(_SourceDataset):
    def _read(self) -> pd.DataFrame:
        return read_pairs(self._path, PairOptions(**self._options))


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

    def _read(self) -> pd.DataFrame:
        if not self._days:
            return super()._read()
        pairs = enumerate(date_pairs(*map(date.fromisoformat, self._days)), start=1)
        return as_frame(((*pair, "generated", line) for line, pair in pairs), "target", "dates")

    def preview(self) -> JSONPreview:
        return (
            JSONPreview(json.dumps({"generated": self._days})) if self._days else super().preview()
        )
