"""What happens around every run."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from seqloom.errors import SeqloomError
from seqloom.layout import data_folder
from seqloom.storage.atomic import remove_drafts
from seqloom.storage.bundle import Bundle

logger = logging.getLogger(__name__)


class RunHooks:
    def __init__(self) -> None:
        self._locks = ExitStack()

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        if rewritten := sorted(pipeline.all_outputs() & set(run_params["load_versions"] or ())):
            raise SeqloomError(
                f"This run would make a new {rewritten[0]} and then score the old one. "
                "Use --load-versions together with --tags=report."
            )
        self._locks.close()
        folder = Path(run_params["project_path"], data_folder(run_params["env"]))
        folder.mkdir(parents=True, exist_ok=True)
        keys = set(map(_name_key, pipeline.datasets()))
        made = {catalog.load(key) for key in keys if key in catalog}
        _refuse_hidden_order(pipeline, catalog, made)
        for name in made:
            self._lock(folder, name)
            _clear_drafts(folder, name)

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        logger.info("%s", node.name)

    @hook_impl
    def before_dataset_saved(self, dataset_name: str, data: object) -> None:
        # Pipelines share their nodes, which do not know whose they are.
        if isinstance(data, Bundle):
            data.manifest["pipeline"] = dataset_name.partition(".")[0]

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._locks.close()

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._locks.close()

    def _lock(self, folder: Path, model_name: str) -> None:
        """Two runs of one model would read each other's intermediate files."""
        try:
            self._locks.enter_context(FileLock(folder / f".{model_name}.lock", timeout=0))
        except Timeout:
            raise SeqloomError(
                f"Another run is making the model {model_name!r} in {folder}. Wait for it, or "
                "give this one another name with the parameter `name`."
            ) from None


def _name_key(dataset: str) -> str:
    return f"params:{dataset.partition('.')[0]}.name"


def _refuse_hidden_order(pipeline: Pipeline, catalog: DataCatalog, made: set[str]) -> None:
    """The graph has no edge to a model that is read by name, so its reader could run first."""
    for dataset in sorted(pipeline.inputs()):
        for used in made.intersection(getattr(catalog.get(dataset), "reads_results_of", ())):
            if used != catalog.load(_name_key(dataset)):
                raise SeqloomError(
                    f"{dataset} reads {used!r}, which this run makes. Run one pipeline, and then "
                    "the other."
                )


def _clear_drafts(folder: Path, name: str) -> None:
    """In the model's folders, and those of its comparisons unless another model has their name."""
    for ending in ("", "_analysis", "_cells*", "_attention*"):
        for own in folder.glob(f"*/{name}{ending}"):
            if own.name == name or not (folder / f".{own.name}.lock").exists():
                remove_drafts(own)
