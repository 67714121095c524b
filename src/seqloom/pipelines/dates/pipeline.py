"""The `dates` pipeline, and `dates_attention`, which compares attention kinds and searches."""

from functools import partial, update_wrapper

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.dates import nodes
from seqloom.pipelines.seq2seq.pipeline import preparing, training, whole_task

PARAMETERS = "params:dates"
_SHARED = ("features", "vocabulary", "split_rows", "dropped_rows")


def create_pipeline() -> Pipeline:
    return whole_task("dates", first_step="generate", start_model="start_model")


def create_attention_pipeline() -> Pipeline:
    prepared = Pipeline(preparing(PARAMETERS, "generate"), namespace="dates", parameters=PARAMETERS)
    runs = {variant: variant for variant in nodes.VARIANTS}
    comparison = Pipeline(
        [
            Node(nodes.collect_runs, runs, "metrics", name="collect"),
            Node(nodes.write_comparison, "metrics", "report", name="write_report"),
        ],
        namespace="dates.attention",
        inputs={variant: f"dates.{variant}.metrics" for variant in runs},
        tags="report",
    )
    return Pipeline([prepared, *map(_one_variant, runs), comparison])


def _one_variant(variant: str) -> Pipeline:
    choose = update_wrapper(partial(nodes.only_variant, variant=variant), nodes.only_variant)
    searched = ["model", "split_rows", "dropped_rows"]
    return Pipeline(
        [
            Node(choose, PARAMETERS, "settings", name="choose_variant", tags="train"),
            training("settings"),
            Node(nodes.compare_searches, searched, "metrics", name="search", tags="report"),
        ],
        namespace=f"dates.{variant}",
        inputs={name: f"dates.{name}" for name in _SHARED},
        parameters=PARAMETERS,
    )
