"""What happens around every run."""

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from filelock import FileLock, Timeout
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline

from seqloom.errors import SeqloomError
from seqloom.storage.bundle import Bundle
from seqloom.storage.places import data_folder, stand_in

logger = logging.getLogger(__name__)


@runtime_checkable
class _Claimed(Protocol):
    """seqloom's own datasets."""

    def claim(self) -> Path: ...
    def remove_drafts(self) -> None: ...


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
        keys = set(map(_name_key, pipeline.datasets()))
        _refuse_hidden_order(pipeline, catalog, {catalog.load(k) for k in keys if k in catalog})
        saved: list[object] = [
            catalog.get(name) for name in sorted(pipeline.all_outputs()) if name in catalog
        ]
        own = [each for each in saved if isinstance(each, _Claimed)]
        data = data_folder(run_params["env"], Path(run_params["project_path"]))
        # By file and not by model, so that Airflow can run a pipeline's branches side by side.
        for path in sorted({each.claim() for each in own}, key=str):
            self._lock(path, data)
        for dataset in own:
            dataset.remove_drafts()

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

    def _lock(self, path: Path, data: Path) -> None:
        """Two runs of one model would read each other's intermediate files."""
        lock = stand_in(data / ".locks") / "-".join(path.parts[-3:])
        try:
            self._locks.enter_context(FileLock(lock, timeout=0))
        except Timeout:
            raise SeqloomError(
                f"Another run is making {path}. Wait for it, or give this run's model another "
                "name with the parameter `name`."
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
