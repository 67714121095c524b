"""How to make a stored model again, and whether what came out is the same."""

from pathlib import Path
from typing import Any

import numpy as np

from seqloom.errors import SeqloomError
from seqloom.layout import packaged_conf
from seqloom.parameters import ProjectParameters
from seqloom.storage.arrays import Arrays
from seqloom.storage.bundle import MANIFEST, Bundle, is_edited, refusing_damage
from seqloom.storage.places import place
from seqloom.validation import flattened, validated

_PIPELINES = {"classifier": "names", "translator": "translation", "tagger": "entities"}
_FILES = ("source", "validation_source", "test_source", "userdict")
_LEAST_AGREEMENT = 0.9
_COMPARED = ("data", "word_vectors", "start_from", "parameters", "libraries")
_MACHINE = ("device", "precision", "threads", "processes", "processor")
# Where a file lies does not matter, and what it holds is compared by its hash.
_IGNORED = {"name", "start_from", "augmented", "vocabulary.vectors", *_FILES}
_IGNORED |= {"train.threads", "train.processes"}  # compared as they were really used


def recipe(bundle: Bundle, files: dict[str, str]) -> tuple[str, dict[str, Any]]:
    """The pipeline and all its parameters. `files` replaces paths, by their parameters' names."""
    manifest = bundle.manifest
    with refusing_damage(bundle.folder):
        pipeline = manifest.get("pipeline") or _pipeline_of(bundle)
        if pipeline not in set(ProjectParameters.model_fields) - {"augmentation"}:
            raise SeqloomError(f"This release has no pipeline {pipeline!r}.")
        section: Any = ProjectParameters.model_fields[pipeline].annotation
        parameters = validated(section, manifest["parameters"]).model_dump()
        if any("${" in str(value) for value in flattened(parameters).values()):
            raise ValueError("a parameter has ${...}, which Kedro would evaluate")
        if "max_epoch_steps" in parameters["train"].keys() - manifest["parameters"]["train"].keys():
            parameters["train"]["max_epoch_steps"] = None  # it was trained with no such limit
        parameters["train"]["threads"] = manifest["threads"]
        if "processes" in manifest:  # torchrun's count is no parameter
            parameters["train"]["processes"] = manifest["processes"]
        if origin := manifest.get("start_from"):
            parameters["start_from"] = _pinned(parameters["start_from"], origin)
        if origin := manifest.get("word_vectors"):
            chosen = parameters["vocabulary"]
            chosen["vectors"] = _pinned(chosen["vectors"], origin)
    for key in _FILES:
        path = Path(parameters.get(key) or "")
        if path.parts[-4:-1] == ("conf", "sample", "inputs"):  # of another installation, perhaps
            parameters[key] = str(packaged_conf().joinpath(*path.parts[-3:]))
    return pipeline, parameters | files


def _pipeline_of(bundle: Bundle) -> str:
    """For a manifest that does not say."""
    kind = bundle.manifest["kind"]
    if kind == "classifier" and "length" in bundle.model["vocabulary"]:
        return "reviews"
    if kind == "translator" and not bundle.model["codec"]["text"]["split_sentences"]:
        return "dates"
    return _PIPELINES.get(kind, "embeddings")


def _pinned(model: str, origin: dict[str, Any]) -> str:
    """A name or a folder of versions would now give a later one."""
    path = place(model)
    if (path / origin["version"]).is_dir():
        return str(path / origin["version"])
    is_name = path.name == model and not (path / MANIFEST).exists()
    return f"{origin['name']}@{origin['version']}" if is_name else model


def compare(stored: Bundle, again: Bundle) -> dict[str, Any]:
    """`reproduced` is for the same weights or, where threads race, for agreeing scores."""
    identical = all(
        name in again.weights and np.array_equal(array, again.weights[name], equal_nan=True)
        for name, array in stored.weights.items()
    )
    found = {
        "reproduced": identical,
        "identical": identical,
        "differences": differences(stored, again),
    }
    is_exact = stored.manifest["training"].get("exact", True)
    if not is_exact and stored.model["words"] == again.model["words"]:
        found |= _compare_vectors(stored, again)
    return found


def differences(stored: Bundle, again: Bundle) -> list[dict[str, Any]]:
    before, after = _facts(stored), _facts(again)
    found = [
        {"what": key, "stored": value, "now": after.get(key)}
        for key, value in before.items()
        if value != after.get(key) and (key in after or not key.startswith("libraries."))
    ]
    return found + [{"what": "manifest", "stored": "edited", "now": "as written"}] * is_edited(
        stored.manifest
    )


def _facts(bundle: Bundle) -> dict[str, Any]:
    facts = flattened({k: v for k, v in bundle.manifest.items() if k in (*_COMPARED, *_MACHINE)})
    vocabulary = bundle.model.get("vocabulary", {})
    if "userdict" in vocabulary:
        facts["userdict"] = Arrays({"entries": vocabulary["userdict"]}, {}).digest()
    ignored = {"data.source", *(f"parameters.{key}" for key in _IGNORED)}
    return {key: value for key, value in facts.items() if key not in ignored}


def _compare_vectors(stored: Bundle, again: Bundle) -> dict[str, Any]:
    from seqloom.inference import vectors_evaluation
    from seqloom.inference.word_vectors import WordVectors

    both = [WordVectors.from_bundle(bundle) for bundle in (stored, again)]
    before, after = (vectors_evaluation.evaluate(each, None)["similarity"] for each in both)
    sets = [
        name
        for name in before
        if before[name] and before[name]["interval"] and after[name]["interval"]
    ]
    agreement = vectors_evaluation.agreement(*both)
    is_close = all(
        before[name]["interval"][0] <= after[name]["spearman"] <= before[name]["interval"][1]
        for name in sets
    )
    return {
        "reproduced": is_close and agreement >= _LEAST_AGREEMENT,
        "agreement": agreement,
        "scores": {name: [before[name]["spearman"], after[name]["spearman"]] for name in sets},
    }
