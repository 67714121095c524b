"""The record of how a model was made."""

import json
import platform
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seqloom.layout import packaged_conf
from seqloom.parameters import TaskParameters
from seqloom.storage.checkpoint import Checkpoint

_LIBRARIES = ("seqloom", "numpy", "pandas", "kedro", "safetensors")
FOR_CHINESE = ("torch", "jieba", "opencc")


def manifest(
    parameters: TaskParameters,
    data_digest: str,
    checkpoint: Checkpoint,
    weights: int,
    libraries: Iterable[str],
) -> dict[str, Any]:
    versions = {name: version(name) for name in (*_LIBRARIES, *libraries)}
    return {
        "name": parameters.name,
        "seed": parameters.seed,
        "parameters": parameters.model_dump(),
        "data": {"source": describe_source(parameters.source), "sha256": data_digest},
        "libraries": {"python": platform.python_version()} | versions,
        **checkpoint.hardware,
        "processor": processor(),
        "checkpoint": checkpoint.identity,
        "training": {
            "weights": weights,
            "steps": checkpoint.step,
            "resumed_from_step": checkpoint.resumed_from_step,
            "seconds": round(checkpoint.seconds, 2),
            "best_epoch": checkpoint.best_epoch,
            "history": checkpoint.history,
        },
    }


def processor() -> str:
    """Its vector instructions choose the kernels, and those round differently."""
    extensions = np.show_config("dicts")["SIMD Extensions"]
    return " ".join(
        [platform.machine(), *extensions["baseline"][-1:], *extensions.get("found", [])]
    )


def digest_rows(rows: pd.DataFrame) -> str:
    """A hash of the texts, their answers and the split, whatever kind of file they came from."""
    answer = "label" if "label" in rows else "target"
    columns = [rows[column].tolist() for column in ("normalised", answer, "part")]
    return sha256(json.dumps(columns).encode()).hexdigest()


def describe_source(source: str | None) -> str:
    if source is None:
        return "the pipeline's default source"
    if Path(source).is_relative_to(packaged_conf()):
        return "the bundled sample, which is small and model-written: its scores say little"
    return Path(source).name
