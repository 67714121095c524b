"""The `reviews_analysis` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.analysis import nodes
from seqloom.pipelines.labelled.pipeline import reading

PARAMETERS = "params:reviews"


def analysing() -> Pipeline:
    return reading(PARAMETERS) + Pipeline(
        [
            Node(
                nodes.segment,
                ["split_rows", "userdict", PARAMETERS],
                "segmented_rows",
                name="segment",
            ),
            Node(
                nodes.analyse,
                ["segmented_rows", "dropped_rows", PARAMETERS],
                "analysis",
                name="analyse",
            ),
        ],
        tags="prepare",
    )


def create_pipeline() -> Pipeline:
    reporting = Pipeline(
        [
            Node(nodes.summarise, ["analysis", PARAMETERS], "analysis_metrics", name="summarise"),
            Node(nodes.write_report, "analysis_metrics", "analysis_report", name="write_analysis"),
        ],
        tags="report",
    )
    return Pipeline(analysing() + reporting, namespace="reviews", parameters=PARAMETERS)
