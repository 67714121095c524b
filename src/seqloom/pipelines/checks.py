"""What every task verifies before it packages a model, and reports when it scores one."""

from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.pipelines.continuing import without_learned
from seqloom.storage.bundle import Bundle
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.seen import WAS_SEEN
from seqloom.text.split import PARTS
from seqloom.training.provenance import digest_rows


def require_finished(checkpoint: Checkpoint, fingerprint: str) -> None:
    if not checkpoint.finished or checkpoint.fingerprint != fingerprint:
        raise SeqloomError(
            "The checkpoint is unfinished, or is of other data or parameters. "
            "Run the whole pipeline."
        )


def model_summary(bundle: Bundle) -> dict[str, Any]:
    """What every metrics.json has."""
    manifest = bundle.manifest
    return {
        "model": manifest["name"],
        "version": manifest.get("version"),
        "seed": manifest["seed"],
        "data": manifest["data"]["source"],
        "resumed_from_step": manifest["training"]["resumed_from_step"],
        "training": manifest["training"],
        "start_from": manifest.get("start_from"),
    }


def run_summary(bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame) -> dict[str, Any]:
    """With the count of rows. Refuses a model that may have been trained on the test rows."""
    if bundle.manifest["data"]["sha256"] != digest_rows(rows):
        raise SeqloomError(
            "The model was trained on other rows than those now split, so these test rows may "
            "have been in its training. Run the whole pipeline."
        )
    return model_summary(bundle) | {"rows": count_rows(rows, dropped)}


def to_score(
    bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame
) -> tuple[dict[str, Any], pd.DataFrame]:
    """`run_summary`, and the rows less those held out that a starting model had learned from."""
    summary = run_summary(bundle, rows, dropped)
    unlearned = without_learned(rows, bundle.weights) if summary["start_from"] else rows
    if count := len(rows) - len(unlearned):
        summary["rows"] |= {part: int((unlearned["part"] == part).sum()) for part in PARTS}
        summary["rows"]["dropped"][WAS_SEEN] = count
    return summary, unlearned


def scoring_device(bundle: Bundle) -> str | None:
    """A run that was kept off the GPU stays off it."""
    return "cpu" if bundle.manifest["device"] == "cpu" else None


def count_rows(rows: pd.DataFrame, dropped: pd.DataFrame) -> dict[str, Any]:
    return {
        "read": len(rows) + len(dropped),
        **{part: int((rows["part"] == part).sum()) for part in PARTS},
        "dropped": dropped["reason"].value_counts().to_dict(),
    }


def comparison_summary(runs: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The metrics.json of several runs on the same data."""
    return {
        "data": next(iter(runs.values()))["data"],
        "resumed_from_step": max(run["resumed_from_step"] for run in runs.values()),
        "runs": runs,
    }
