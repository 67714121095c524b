"""From the source to split rows. `parameters` is the name of a catalog entry."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.labelled import nodes


def reading(parameters: str) -> Pipeline:
    return Pipeline(
        [
            Node(nodes.keep_rows_as_read, ["source", parameters], "raw_rows", name="download"),
            Node(
                nodes.normalise,
                ["raw_rows", parameters],
                ["clean_rows", "dropped_rows"],
                name="normalise",
            ),
            Node(nodes.split, ["clean_rows", parameters], "split_rows", name="split"),
        ],
        tags="prepare",
    )
