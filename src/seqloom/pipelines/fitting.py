"""What every torch task does from its features to its scores, and the wiring of that."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd
from kedro.pipeline import Node, Pipeline

from seqloom.inference.loading import as_model
from seqloom.models.weights import count_weights, set_weights
from seqloom.parameters import LoopParameters, ModelParameters
from seqloom.pipelines.checks import require_finished, scoring_device, to_score
from seqloom.pipelines.continuing import first_weights
from seqloom.storage.arrays import Arrays
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.training import loop, provenance
from seqloom.training.cores import keep_freed_memory
from seqloom.training.run import fingerprint
from seqloom.training.task import Task

logger = logging.getLogger(__name__)

OwnTask = TypeVar("OwnTask", bound=Task)
Scored = tuple[dict[str, Any], pd.DataFrame]  # metrics and predictions
Function = Callable[..., Any]


@dataclass(frozen=True)
class Fitting(Generic[OwnTask]):
    """`parameters` are settled: nothing in them is left to the corpus's size."""

    build_task: Callable[[], OwnTask]
    parameters: ModelParameters
    settings: LoopParameters
    vocabulary: Arrays

    def checkpoints(self, previous: Checkpoint | None) -> Iterator[Checkpoint]:
        """Kedro saves each as a node yields it."""
        keep_freed_memory()
        start = first_weights(self.vocabulary)
        return loop.train(self.build_task, self.settings, self.parameters.seed, previous, start)

    def finished(
        self, checkpoint: Checkpoint, rows: pd.DataFrame, libraries: Sequence[str]
    ) -> tuple[OwnTask, dict[str, Any]]:
        """The task with its best weights, and the manifest."""
        task, start = self.build_task(), first_weights(self.vocabulary)
        require_finished(checkpoint, fingerprint(task, self.settings, self.parameters.seed, start))
        set_weights(task.model, checkpoint.best_weights)
        digest, weights = provenance.digest_rows(rows), count_weights(task.model)
        return task, provenance.manifest(self.parameters, digest, checkpoint, weights, libraries)


def scored(
    evaluate: Callable[[Any, pd.DataFrame], Scored],
    headline: str,
    bundle: Bundle,
    rows: pd.DataFrame,
    dropped: pd.DataFrame,
) -> Scored:
    """`headline` is a format for the test scores, in the log."""
    summary, rows = to_score(bundle, rows, dropped)
    scores, predictions = evaluate(as_model(bundle, scoring_device(bundle)), rows)
    logger.info("  test %s", headline.format_map(scores["test"]))
    return summary | scores, predictions


def training_stage(train: Function, package: Function, parameters: str) -> Pipeline:
    encoded = ["features", "vocabulary"]
    return Pipeline(
        [
            Node(train, [*encoded, "previous_checkpoint", parameters], "checkpoint", name="train"),
            Node(
                package, ["checkpoint", *encoded, "split_rows", parameters], "model", name="package"
            ),
        ],
        tags="train",
    )


def reporting_stage(evaluate: Function, write_report: Function) -> Pipeline:
    results = ["metrics", "predictions"]
    return Pipeline(
        [
            Node(evaluate, ["model", "split_rows", "dropped_rows"], results, name="evaluate"),
            Node(write_report, [*results, "dropped_rows"], "report", name="write_report"),
        ],
        tags="report",
    )
