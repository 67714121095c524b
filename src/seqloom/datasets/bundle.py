"""Model bundles."""

import json
import logging
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractDataset, AbstractVersionedDataset, DatasetError, Version
from kedro.io.core import VersionNotFoundError
from kedro_datasets._typing import JSONPreview

from seqloom.inference.loading import bundle_in
from seqloom.storage.atomic import remove_drafts
from seqloom.storage.bundle import Bundle, read_bundle, read_manifest, versions, write_bundle
from seqloom.storage.places import place
from seqloom.storage.results import results_folder, retire_results

logger = logging.getLogger(__name__)

_VERSIONS = "????-??-??T*"


class BundleDataset(AbstractVersionedDataset[Bundle, Bundle]):
    """Each version is a folder in `filepath`."""

    versioned = True

    def __init__(self, filepath: str, version: Version, metadata: dict[str, Any] | None = None):
        super().__init__(PurePosixPath(filepath), version)
        self._folder, self.metadata = place(filepath), metadata

    def load(self) -> Bundle:
        return read_bundle(self._folder / self._get_load_path().name)

    def save(self, data: Bundle) -> None:
        folder = self._folder / self._get_save_path().name
        write_bundle(folder, data, lambda: retire_results(results_folder(folder.parent)))
        logger.info("Model: %s", folder)

    def claim(self) -> Path:
        return self._folder

    def remove_drafts(self) -> None:
        remove_drafts(self._folder / "any", _VERSIONS)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(read_manifest(self._folder / self._get_load_path().name)))

    def resolve_load_version(self) -> str | None:
        """The version asked for, else the one that this run saved, else the latest."""
        if self._version and self._version.load:
            return str(self._version.load)
        stored = [folder.name for folder in versions(self._folder)]
        if not stored:
            raise VersionNotFoundError(f"There is no model in {self._folder} yet.")
        own = self.resolve_save_version()
        return own if own in stored else stored[-1]

    def _get_versioned_path(self, version: str) -> PurePosixPath:
        return super()._get_versioned_path(version).parent

    def _exists(self) -> bool:
        return (self._folder / self._get_load_path().name).exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self._folder), "version": self._version}


class NamedModelDataset(AbstractDataset[None, Bundle | None]):
    """Another pipeline's model, by its name in `path` or by its path. None if `model` is."""

    def __init__(
        self, model: str | None, kind: str, path: str, metadata: dict[str, Any] | None = None
    ) -> None:
        self._model, self._kind, self._folder, self.metadata = model, kind, path, metadata
        self.reads_results_of = [Path(model or "").name]

    def load(self) -> Bundle | None:
        return bundle_in(place(self._folder), self._model, self._kind) if self._model else None

    def save(self, data: None) -> None:
        raise DatasetError("Another pipeline's model is read-only.")

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self._describe()))

    def _describe(self) -> dict[str, Any]:
        return {"model": self._model}
