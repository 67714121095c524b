"""The `reviews` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.analysis.pipeline import PARAMETERS, analysing
from seqloom.pipelines.classification.pipeline import fitting, reporting
from seqloom.pipelines.reviews import nodes


def create_pipeline() -> Pipeline:
    own = [
        Node(
            nodes.add_variants,
            ["segmented_rows", "augmented", PARAMETERS],
            "training_rows",
            name="add_variants",
            tags="prepare",
        ),
        Node(
            nodes.build_vocabulary,
            ["training_rows", "analysis", PARAMETERS, "start_model"],
            "vocabulary",
            name="build_vocabulary",
            tags="prepare",
        ),
        Node(
            nodes.evaluate,
            ["model", "split_rows", "dropped_rows", "analysis"],
            ["metrics", "predictions"],
            name="evaluate",
            tags="report",
        ),
    ]
    stages = [analysing(), Pipeline(own), fitting(PARAMETERS, "training_rows"), reporting()]
    return Pipeline(stages, namespace="reviews", parameters=PARAMETERS)
