"""The `augmentation` pipeline."""

from kedro.pipeline import Node, Pipeline

from seqloom.pipelines.augmentation import nodes, trial
from seqloom.pipelines.labelled.pipeline import reading

PARAMETERS, REVIEWS, TRANSLATION = "params:augmentation", "params:reviews", "params:translation"


def create_pipeline() -> Pipeline:
    own = [
        Node(
            nodes.choose_classifier,
            [PARAMETERS, REVIEWS],
            "settings",
            name="choose_classifier",
            tags="prepare",
        ),
        Node(
            nodes.train_translators,
            ["pairs", PARAMETERS, TRANSLATION],
            "trained_translators",
            name="train_translators",
            tags="prepare",
        ),
        Node(
            nodes.augment,
            ["split_rows", "translators", "trained_translators", "cache", "settings", PARAMETERS],
            ["augmented", "variants"],
            name="augment",
            tags="prepare",
        ),
        Node(
            trial.try_classifiers,
            ["variants", "split_rows", "userdict", "settings", PARAMETERS],
            "trial",
            name="try_classifiers",
            tags="train",
        ),
        Node(
            nodes.evaluate,
            ["trial", "variants", "split_rows", "dropped_rows", PARAMETERS],
            "metrics",
            name="evaluate",
            tags="report",
        ),
        Node(
            nodes.write_report,
            ["metrics", "variants", "dropped_rows"],
            "report",
            name="write_report",
            tags="report",
        ),
    ]
    return Pipeline(
        [reading("settings"), *own],
        namespace="augmentation",
        parameters={PARAMETERS, REVIEWS, TRANSLATION},
    )
