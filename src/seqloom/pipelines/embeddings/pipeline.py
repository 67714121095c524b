"""The `embeddings` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.embeddings import nodes

PARAMETERS = "params:embeddings"


def create_pipeline() -> Pipeline:
    prepared, results = ["word_ids", "vocabulary"], ["metrics", "neighbours"]
    stages = {
        "prepare": [
            Node(nodes.note_source, ["source", PARAMETERS], "raw_corpus", name="download"),
            Node(nodes.clean, ["raw_corpus", PARAMETERS], "corpus", name="clean"),
            Node(nodes.number_words, ["corpus", PARAMETERS], "word_ids", name="count_words"),
            Node(
                nodes.choose_words,
                ["word_ids", PARAMETERS, "start_model"],
                "vocabulary",
                name="choose_words",
            ),
        ],
        "train": [
            Node(
                nodes.train_vectors,
                [*prepared, "previous_checkpoint", PARAMETERS],
                "checkpoint",
                name="train",
            ),
            Node(nodes.package, ["checkpoint", "vocabulary", PARAMETERS], "model", name="package"),
        ],
        "report": [
            Node(nodes.evaluate, ["model", "rare_words"], results, name="evaluate"),
            Node(nodes.write_report, results, "report", name="write_report"),
        ],
    }
    tagged = [Pipeline(stage, tags=tag) for tag, stage in stages.items()]
    return Pipeline(tagged, namespace="embeddings", parameters=PARAMETERS)
