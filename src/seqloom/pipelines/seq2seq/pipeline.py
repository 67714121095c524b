"""The stages of a sequence-to-sequence task, wired. `parameters` is the name of a catalog entry."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.seq2seq import nodes


def preparing(parameters: str, first_step: str, start_model: str | None = None) -> Pipeline:
    """`start_model` is the entry for the parameter `start_from`."""
    return Pipeline(
        [
            Node(nodes.keep_pairs_as_read, ["source", parameters], "raw_rows", name=first_step),
            Node(
                nodes.normalise,
                ["raw_rows", parameters],
                ["clean_rows", "dropped_rows"],
                name="normalise",
            ),
            Node(nodes.split, ["clean_rows", parameters], "split_rows", name="split"),
            Node(
                nodes.tokenise,
                ["split_rows", "word_vectors", parameters, *filter(None, [start_model])],
                ["vocabulary", "features"],
                name="tokenise",
            ),
        ],
        tags="prepare",
    )


def training(parameters: str) -> Pipeline:
    return Pipeline(
        [
            Node(
                nodes.train_network,
                ["features", "vocabulary", "previous_checkpoint", parameters],
                "checkpoint",
                name="train",
            ),
            Node(
                nodes.package,
                ["checkpoint", "features", "vocabulary", "split_rows", parameters],
                "model",
                name="package",
            ),
        ],
        tags="train",
    )


def reporting() -> Pipeline:
    results = ["metrics", "predictions"]
    return Pipeline(
        [
            Node(nodes.evaluate, ["model", "split_rows", "dropped_rows"], results, name="evaluate"),
            Node(nodes.write_report, [*results, "dropped_rows"], "report", name="write_report"),
        ],
        tags="report",
    )


def whole_task(name: str, first_step: str, start_model: str | None = None) -> Pipeline:
    parameters = f"params:{name}"
    stages = preparing(parameters, first_step, start_model) + training(parameters) + reporting()
    return Pipeline(stages, namespace=name, parameters=parameters)
