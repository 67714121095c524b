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
        keys = {f"params:{name.partition('.')[0]}.name" for name in pipeline.datasets()}
        made = {catalog.load(key) for key in keys if key in catalog}
        for name in sorted(pipeline.inputs()):
            # The graph has no edge for these, so the reader could run first and get an old one.
            for used in made.intersection(getattr(catalog.get(name), "reads_results_of", ())):
                if used != catalog.load(f"params:{name.partition('.')[0]}.name"):
                    raise SeqloomError(
                        f"{name} reads {used!r}, which this run makes. Run one pipeline, and then "
                        "the other."
                    )
        for name in made:
            self._lock(folder, name)
            for ending in ("", "_analysis", "_cells*", "_attention*"):
                for own in folder.glob(f"*/{name}{ending}"):
                    if not (folder / f".{own.name}.lock").exists() or own.name == name:
                        remove_drafts(own)

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        logger.info("%s", node.name)

    @hook_impl
    def before_dataset_saved(self, dataset_name: str, data: object) -> None:
        if isinstance(
            data, Bundle
        ):  # pipelines share their nodes, which do not know whose they are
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
