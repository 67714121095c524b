"""The stored versions of the models, with their scores and what sets them apart."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from seqloom.errors import SeqloomError
from seqloom.storage.bundle import read_manifest, versions
from seqloom.storage.results import metrics_of
from seqloom.validation import flattened

_SCORES = ("accuracy", "macro_f1", "bleu", "chrf", "exact_match", "f1")


def stored_versions(model_folder: Path) -> Iterator[dict[str, Any]]:
    """Oldest first. `differs` has the parameters, and the data, in which the versions disagree."""
    manifests, problems = {}, {}
    for folder in (stored := versions(model_folder)):
        try:
            manifests[folder] = read_manifest(folder)
        except SeqloomError as error:
            problems[folder] = str(error)
    facts = {folder: _facts(manifest) for folder, manifest in manifests.items()}
    keys = dict.fromkeys(key for each in facts.values() for key in each)
    differing = [key for key in keys if len({repr(each.get(key)) for each in facts.values()}) > 1]
    for number, folder in enumerate(stored, start=1):
        found = {"name": model_folder.name, "number": number, "version": folder.name}
        if folder in problems:
            yield found | {"path": str(folder), "problem": problems[folder]}
            continue
        yield found | {
            "kind": manifests[folder].get("kind"),
            "path": str(folder),
            "scores": headline_scores(metrics_of(folder)),
            "differs": {key: facts[folder].get(key) for key in differing},
        }


def headline_scores(metrics: dict[str, Any]) -> dict[str, dict[str, float]]:
    if "similarity" in metrics:
        found = {name: each and each["spearman"] for name, each in metrics["similarity"].items()}
        found |= {name: each["accuracy"] for name, each in metrics["analogies"].items()}
        return {"test": {name: score for name, score in found.items() if score is not None}}
    return {
        part: {name: metrics[part][name] for name in _SCORES if name in metrics[part]}
        for part in ("validation", "test")
        if part in metrics
    }


def _facts(manifest: dict[str, Any]) -> dict[str, Any]:
    facts = flattened({key: manifest.get(key) for key in ("parameters", "data", "start_from")})
    own = {
        k.removeprefix("parameters."): v for k, v in facts.items() if k.startswith("parameters.")
    }
    own.pop("name", None)
    if "start_from.version" in facts:
        own["start_from"] = f"{facts.get('start_from.name')}@{facts['start_from.version']}"
    return own | {"data": str(facts.get("data.sha256"))[:8]}
