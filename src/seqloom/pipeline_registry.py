"""The pipelines that Kedro can run."""

from kedro.pipeline import Pipeline

from seqloom.pipelines.names import pipeline as names


def register_pipelines() -> dict[str, Pipeline]:
    return {
        "__default__": names.create_pipeline(),
        "names": names.create_pipeline(),
        "names_cells": names.create_cells_pipeline(),
    }
