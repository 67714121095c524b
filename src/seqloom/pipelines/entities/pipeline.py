"""The `entities` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.entities import nodes

PARAMETERS = "params:entities"


def create_pipeline() -> Pipeline:
    preparing = [
        Node(nodes.keep_sentences_as_read, ["source", PARAMETERS], "raw_rows", name="download"),
        Node(nodes.normalise, "raw_rows", ["clean_rows", "dropped_rows"], name="normalise"),
        Node(nodes.split, ["clean_rows", PARAMETERS], "split_rows", name="split"),
        Node(
            nodes.build_vocabulary,
            ["split_rows", "userdict", PARAMETERS, "start_model"],
            "vocabulary",
            name="build_vocabulary",
        ),
        Node(
            nodes.encode_features, ["split_rows", "vocabulary"], "features", name="encode_features"
        ),
    ]
    training = [
        Node(
            nodes.train_network,
            ["features", "vocabulary", "previous_checkpoint", PARAMETERS],
            "checkpoint",
            name="train",
        ),
        Node(
            nodes.package,
            ["checkpoint", "features", "vocabulary", "split_rows", PARAMETERS],
            "model",
            name="package",
        ),
    ]
    reporting = [
        Node(
            nodes.evaluate,
            ["model", "split_rows", "dropped_rows"],
            ["metrics", "predictions"],
            name="evaluate",
        ),
        Node(
            nodes.write_report,
            ["metrics", "predictions", "dropped_rows"],
            "report",
            name="write_report",
        ),
    ]
    stages = {"prepare": preparing, "train": training, "report": reporting}
    tagged = [Pipeline(stage, tags=tag) for tag, stage in stages.items()]
    return Pipeline(tagged, namespace="entities", parameters=PARAMETERS)
