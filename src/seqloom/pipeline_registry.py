"""The pipelines that Kedro can run."""

from importlib import import_module

from kedro.framework import project
from kedro.pipeline import Pipeline

# Each one's folder in pipelines/, and the function in its pipeline.py.
_PIPELINES = {
    "__default__": ("names", "create_pipeline"),
    "names": ("names", "create_pipeline"),
    "names_cells": ("names", "create_cells_pipeline"),
    "translation": ("translation", "create_pipeline"),
    "dates": ("dates", "create_pipeline"),
    "dates_attention": ("dates", "create_attention_pipeline"),
    "embeddings": ("embeddings", "create_pipeline"),
    "reviews": ("reviews", "create_pipeline"),
    "reviews_analysis": ("analysis", "create_pipeline"),
    "entities": ("entities", "create_pipeline"),
    "augmentation": ("augmentation", "create_pipeline"),
}


def register_pipelines() -> dict[str, Pipeline]:
    # As Kedro's own find_pipelines does, import only what this run asks for: torch takes seconds.
    wanted = getattr(project.pipelines, "_requested_pipelines", None) or _PIPELINES
    return {
        name: getattr(import_module(f"seqloom.pipelines.{folder}.pipeline"), create)()
        for name, (folder, create) in _PIPELINES.items()
        if name in wanted
    }
