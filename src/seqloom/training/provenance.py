"""The record of how a model was made."""

import json
import platform
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from torch import nn

from seqloom.layout import packaged_conf
from seqloom.parameters import TaskParameters
from seqloom.storage.checkpoint import Checkpoint

_LIBRARIES = ("seqloom", "torch", "numpy", "pandas", "kedro", "safetensors", "sentencepiece")


def manifest(
    parameters: TaskParameters,
    rows: pd.DataFrame,
    checkpoint: Checkpoint,
    model: nn.Module,
) -> dict[str, Any]:
    return {
        "name": parameters.name,
        "seed": parameters.seed,
        "parameters": parameters.model_dump(),
        "data": {"source": _describe(parameters.source), "sha256": digest_rows(rows)},
        "libraries": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
        **checkpoint.hardware,
        "training": {
            "weights": sum(w.numel() for w in model.parameters() if w.requires_grad),
            "steps": checkpoint.step,
            "resumed_from_step": checkpoint.resumed_from_step,
            "seconds": round(checkpoint.seconds, 2),
            "best_epoch": checkpoint.best_epoch,
            "history": checkpoint.history,
        },
    }


def digest_rows(rows: pd.DataFrame) -> str:
    """A hash of the texts, their answers and the split, whatever kind of file they came from."""
    answer = "label" if "label" in rows else "target"
    columns = [rows[column].tolist() for column in ("normalised", answer, "part")]
    return sha256(json.dumps(columns).encode()).hexdigest()


def _describe(source: str | None) -> str:
    if source is None:
        return "the pipeline's default source"
    if Path(source).is_relative_to(packaged_conf()):
        return "the bundled sample, which is small and model-written: its scores say little"
    return Path(source).name
