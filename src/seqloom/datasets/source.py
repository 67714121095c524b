"""Where a corpus comes from."""

import json
from typing import Any

import pandas as pd
from kedro.io import DatasetError
from kedro_datasets._typing import JSONPreview

from seqloom.datasets.files import FileDataset
from seqloom.storage.download import RemoteFile, fetch
from seqloom.storage.labelled import ReadOptions, read_labelled


class LabelledSourceDataset(FileDataset[None, pd.DataFrame]):
    """The rows of the user's `own` source or, without one, of `download`, kept at `filepath`."""

    def __init__(
        self,
        filepath: str,
        download: dict[str, Any],
        own: dict[str, str | None],
        offline_advice: str = "",
        metadata: dict[str, Any] | None = None,
    ) -> None:
        options = dict(own)
        own_path = options.pop("filepath")
        super().__init__(own_path or filepath, metadata)
        self._remote = None if own_path else RemoteFile(**download)
        self._options = ReadOptions(**options)
        self._offline_advice = offline_advice

    def load(self) -> pd.DataFrame:
        if self._remote:
            fetch(self._remote, self._path, self._offline_advice)
        return read_labelled(self._path, self._options)

    def save(self, data: None) -> None:
        raise DatasetError("A source is read-only.")

    def preview(self) -> JSONPreview:
        """Says where the data comes from: looking at the graph must not start a download."""
        origin = vars(self._remote) if self._remote else {}
        return JSONPreview(
            json.dumps({"file": str(self._path), "present": self._exists()} | origin)
        )
