"""A model's metrics and report. Those of earlier versions move into versions/, beside them."""

import json
from pathlib import Path
from typing import Any

from seqloom.storage.atomic import move
from seqloom.storage.places import is_there, local_copy

METRICS, REPORT = "metrics.json", "report.html"


def results_folder(model_folder: Path) -> Path:
    return model_folder.parent.parent / "08_reporting" / model_folder.name


def retire_results(folder: Path) -> None:
    """Before a new model or new metrics arrive, so that no stop leaves them by an older report."""
    version = _read(folder / METRICS).get("version")
    for path in (folder / REPORT, folder / METRICS):
        if version and is_there(path):
            kept = folder / "versions" / Path(str(version)).name
            kept.mkdir(parents=True, exist_ok=True)
            move(path, kept / path.name)
        else:
            path.unlink(missing_ok=True)


def metrics_of(bundle_folder: Path) -> dict[str, Any]:
    """Empty if the version was never scored here."""
    folder, version = results_folder(bundle_folder.parent), bundle_folder.name
    found = map(_read, (folder / METRICS, folder / "versions" / version / METRICS))
    return next((metrics for metrics in found if metrics.get("version") == version), {})


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(local_copy(path).read_bytes())) if is_there(path) else {}
    except (FileNotFoundError, ValueError, TypeError):
        return {}
