"""The stages of a text classifier, wired. `parameters` is the name of a catalog entry."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.classification import nodes


def modelling(parameters: str, start_model: str | None = None) -> Pipeline:
    """From split rows to metrics. `start_model` is the entry for the parameter `start_from`."""
    return fitting(parameters) + Pipeline(
        [
            Node(
                nodes.build_vocabulary,
                ["split_rows", parameters, *filter(None, [start_model])],
                "vocabulary",
                name="build_vocabulary",
                tags="prepare",
            ),
            Node(
                nodes.evaluate,
                ["model", "split_rows", "dropped_rows"],
                ["metrics", "predictions"],
                name="evaluate",
                tags="report",
            ),
        ]
    )


def fitting(parameters: str, rows: str = "split_rows") -> Pipeline:
    """From the vocabulary to the model."""
    return Pipeline(
        [
            Node(
                nodes.encode_features,
                [rows, "vocabulary"],
                "features",
                name="encode_features",
                tags="prepare",
            ),
            Node(
                nodes.count_ngrams,
                ["features", "vocabulary"],
                "language_models",
                name="count_ngrams",
                tags="train",
            ),
            Node(
                nodes.train_network,
                ["features", "vocabulary", "previous_checkpoint", parameters],
                "checkpoint",
                name="train",
                tags="train",
            ),
            Node(
                nodes.calibrate,
                [
                    "checkpoint",
                    "language_models",
                    "features",
                    "vocabulary",
                    rows,
                    parameters,
                ],
                "model",
                name="calibrate",
                tags="train",
            ),
        ]
    )


def reporting() -> Pipeline:
    inputs = ["metrics", "predictions", "dropped_rows"]
    return Pipeline(
        [Node(nodes.write_report, inputs, "report", name="write_report")], tags="report"
    )
