"""The pipelines that Kedro can run."""

from kedro.pipeline import Pipeline

from seqloom.pipelines.dates import pipeline as dates
from seqloom.pipelines.names import pipeline as names
from seqloom.pipelines.translation import pipeline as translation


def register_pipelines() -> dict[str, Pipeline]:
    return {
        "__default__": names.create_pipeline(),
        "names": names.create_pipeline(),
        "names_cells": names.create_cells_pipeline(),
        "translation": translation.create_pipeline(),
        "dates": dates.create_pipeline(),
        "dates_attention": dates.create_attention_pipeline(),
    }
