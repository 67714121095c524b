"""The `entities` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.entities import nodes
from seqloom.pipelines.fitting import reporting_stage, training_stage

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
    stages = [
        Pipeline(preparing, tags="prepare"),
        training_stage(nodes.train_network, nodes.package, PARAMETERS),
        reporting_stage(nodes.evaluate, nodes.write_report),
    ]
    return Pipeline(stages, namespace="entities", parameters=PARAMETERS)
