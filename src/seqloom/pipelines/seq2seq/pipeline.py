"""The stages of a sequence-to-sequence task, wired. `parameters` is the name of a catalog entry."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.fitting import reporting_stage, training_stage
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
    return training_stage(nodes.train_network, nodes.package, parameters)


def whole_task(name: str, first_step: str, start_model: str | None = None) -> Pipeline:
    parameters = f"params:{name}"
    stages = preparing(parameters, first_step, start_model) + training(parameters)
    stages += reporting_stage(nodes.evaluate, nodes.write_report)
    return Pipeline(stages, namespace=name, parameters=parameters)
