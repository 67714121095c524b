"""What back-translation reads and keeps, and its result as another pipeline reads it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from kedro.io import DatasetError
from kedro_datasets._typing import JSONPreview

from seqloom.datasets.files import FileDataset, TableDataset
from seqloom.parameters import AugmentationParameters
from seqloom.storage.augmented import find_augmented, read_augmented
from seqloom.storage.places import stand_in
from seqloom.storage.results import results_folder, retire_results
from seqloom.storage.translation_cache import TranslationCache

if TYPE_CHECKING:
    from seqloom.augmenting.legs import Leg


class TranslatorsDataset(FileDataset[None, "dict[str, Leg]"]):
    """The translator of each leg: a model in `path`, a path, or a Hugging Face name."""

    def __init__(
        self, path: str, parameters: dict[str, Any], metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(path, metadata)
        self._parameters = AugmentationParameters(**parameters)
        named = map(self._parameters.translators.get, self._parameters.legs)
        self.reads_results_of = [Path(model).name for model in named if model]

    def load(self) -> "dict[str, Leg]":
        from seqloom.augmenting.opening import open_legs  # other pipelines need not wait for it

        return open_legs(self._parameters, self._path)

    def save(self, data: None) -> None:
        raise DatasetError("Translators are read-only.")

    def preview(self) -> JSONPreview:
        legs = self._parameters.legs
        return JSONPreview(json.dumps({leg: self._parameters.translators.get(leg) for leg in legs}))


class TranslationCacheDataset(FileDataset[None, TranslationCache]):
    def load(self) -> TranslationCache:
        return TranslationCache(stand_in(self._path))  # SQLite needs a local file

    def save(self, data: None) -> None:
        raise DatasetError("The cache is written as it is used.")

    def preview(self) -> JSONPreview:
        file = stand_in(self._path)
        return JSONPreview(json.dumps({"bytes": file.stat().st_size if file.exists() else 0}))


class AugmentedDataset(TableDataset):
    def save(self, data: pd.DataFrame) -> None:
        retire_results(results_folder(self._path.parent))  # they are of the variants before
        super().save(data)


class NamedVariantsDataset(FileDataset[None, pd.DataFrame | None]):
    """An augmented.parquet, by its run's name in `path` or by its path. None if `run` is."""

    def __init__(self, run: str | None, path: str, metadata: dict[str, Any] | None = None):
        super().__init__(path, metadata)
        self._run = run
        self.reads_results_of = [Path(run).parent.name or run] if run else []

    def load(self) -> pd.DataFrame | None:
        return read_augmented(find_augmented(self._run, self._path)) if self._run else None

    def save(self, data: None) -> None:
        raise DatasetError("Another pipeline's result is read-only.")

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps({"run": self._run}))
