"""Datasets that are one file. Unlike Kedro's own, a save that fails leaves the old file whole."""

import json
import logging
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import HTMLPreview, JSONPreview, TablePreview

from seqloom.errors import SeqloomError
from seqloom.parameters import ProjectParameters
from seqloom.storage.arrays import Arrays, read_arrays, write_arrays
from seqloom.storage.atomic import remove_drafts, write_atomically
from seqloom.storage.bundle import read_manifest, versions
from seqloom.storage.checkpoint import Checkpoint
from seqloom.storage.places import UnreachableError, is_there, local_copy, place
from seqloom.storage.results import retire_results
from seqloom.storage.spool import Producer, Spool, read_spool, summary_path, write_spool
from seqloom.validation import Section

logger = logging.getLogger(__name__)

Saved = TypeVar("Saved")
Loaded = TypeVar("Loaded")


class FileDataset(AbstractDataset[Saved, Loaded], Generic[Saved, Loaded]):
    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self._path = place(filepath)
        self.metadata = metadata

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self._path)}

    def claim(self) -> Path:
        """What a run that saves this must have to itself."""
        return self._path

    def remove_drafts(self) -> None:
        remove_drafts(self._path)

    def _exists(self) -> bool:
        return is_there(self._path)

    def _written(self) -> Path:
        if not self._exists():
            raise SeqloomError(f"{self._path} is not there yet. Run the whole pipeline first.")
        return self._path


class TableDataset(FileDataset[pd.DataFrame, pd.DataFrame]):
    """Parquet, which keeps the surnames NA and Null."""

    def load(self) -> pd.DataFrame:
        return pd.read_parquet(local_copy(self._written()))

    def save(self, data: pd.DataFrame) -> None:
        write_atomically(self._path, data.to_parquet(index=False))

    def preview(self, nrows: int = 20) -> TablePreview:
        table = self.load()
        spread = table.iloc[:: max(1, len(table) // nrows)].head(nrows)
        return TablePreview(json.loads(spread.to_json(orient="split", double_precision=3)))


class JSONDataset(FileDataset[dict[str, Any], dict[str, Any]]):
    def load(self) -> dict[str, Any]:
        return dict(json.loads(self._written().read_bytes()))

    def save(self, data: dict[str, Any]) -> None:
        text = json.dumps(data, ensure_ascii=False, indent=2, allow_nan=False)
        write_atomically(self._path, text.encode())

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load()))


class MetricsDataset(JSONDataset):
    def save(self, data: dict[str, Any]) -> None:
        retire_results(self._path.parent)
        super().save(data)


class ParametersDataset(FileDataset[Section, Section]):
    """A variant of the parameters of `task`."""

    def __init__(self, filepath: str, task: str = "names", metadata: dict[str, Any] | None = None):
        super().__init__(filepath, metadata)
        self._section = cast(type[Section], ProjectParameters.model_fields[task].annotation)

    def load(self) -> Section:
        return self._section.model_validate_json(self._written().read_bytes())

    def save(self, data: Section) -> None:
        write_atomically(self._path, data.model_dump_json(indent=2).encode())

    def preview(self) -> JSONPreview:
        return JSONPreview(self.load().model_dump_json())


class ReportDataset(FileDataset[str, str]):
    def load(self) -> str:
        return self._written().read_text(encoding="utf-8")

    def save(self, data: str) -> None:
        write_atomically(self._path, data.encode())
        logger.info("Report: %s", self._path)

    def preview(self) -> HTMLPreview:
        return HTMLPreview(self.load())


class ArraysDataset(FileDataset[Arrays, Arrays]):
    def load(self) -> Arrays:
        return read_arrays(self._written())

    def save(self, data: Arrays) -> None:
        write_arrays(self._path, data)

    def preview(self) -> JSONPreview:
        return _preview_arrays(self.load())


class SpoolDataset(FileDataset[Producer, Spool]):
    def load(self) -> Spool:
        return read_spool(self._written())

    def save(self, data: Producer) -> None:
        write_spool(self._path, data)

    def preview(self) -> JSONPreview:
        return _preview_arrays(self.load().summary)

    def remove_drafts(self) -> None:
        for path in (self._path, summary_path(self._path)):
            remove_drafts(path)

    def _exists(self) -> bool:
        return super()._exists() and summary_path(self._path).exists()


class CheckpointDataset(FileDataset[Checkpoint, Checkpoint | None]):
    """With `optional`, one that is missing, unreadable or already made a model loads as None."""

    def __init__(
        self, filepath: str, optional: bool = False, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(filepath, metadata)
        self._optional = optional

    def load(self) -> Checkpoint | None:
        try:
            checkpoint = Checkpoint.from_stored(read_arrays(self._written()))
            return None if self._optional and self._is_spent(checkpoint) else checkpoint
        except SeqloomError as error:
            if not self._optional or isinstance(error, UnreachableError):
                raise
            if self._exists():
                logger.warning("Training from scratch. %s", error)
            return None

    def _is_spent(self, checkpoint: Checkpoint) -> bool:
        """A run that stopped between its last step and its bundle is still to be resumed."""
        stored = versions(self._path.parent)[-1:] if checkpoint.finished else []
        own = checkpoint.identity
        return any(read_manifest(folder).get("checkpoint", own) == own for folder in stored)

    def save(self, data: Checkpoint) -> None:
        write_arrays(self._path, data.to_stored())

    def preview(self) -> JSONPreview:
        return _preview_arrays(read_arrays(self._written()))


def _preview_arrays(stored: Arrays) -> JSONPreview:
    arrays = {
        name: f"{array.dtype}{list(array.shape)}: {array.ravel()[:8]}"
        for name, array in sorted(stored.arrays.items())
    }
    return JSONPreview(json.dumps(stored.document | {"arrays": arrays}))
