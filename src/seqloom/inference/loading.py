"""From a stored bundle to the model of its kind."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

from seqloom.errors import SeqloomError
from seqloom.layout import models_folder
from seqloom.storage.bundle import Bundle, find_bundle, read_bundle

if TYPE_CHECKING:
    from seqloom.inference.classifier import TextClassifier
    from seqloom.inference.translator import Translator

# Each kind's command, and the pipeline that trains one under a new name.
_KINDS = {"classifier": ("classify", "names"), "translator": ("translate", "translation")}


def load_bundle(model: str | PathLike[str], env: str | None, kind: str | None = None) -> Bundle:
    """Needs no torch, so a wrong name is reported at once."""
    pipeline = _KINDS[kind][1] if kind else "PIPELINE"
    if model in ("names", "translation", "dates"):
        pipeline = str(model)
    bundle = read_bundle(find_bundle(model, models_folder(env), pipeline))
    found = bundle.manifest.get("kind")
    if found not in _KINDS:
        raise SeqloomError(f"This release cannot open models of the kind {found!r}.")
    if kind and found != kind:
        raise SeqloomError(
            f"{model} is a {found}, not a {kind}. Use it with `seqloom {_KINDS[found][0]}`."
        )
    return bundle


def as_model(bundle: Bundle) -> TextClassifier | Translator:
    if bundle.manifest["kind"] == "translator":
        from seqloom.inference.translator import Translator

        return Translator.from_bundle(bundle)
    from seqloom.inference.classifier import TextClassifier

    return TextClassifier.from_bundle(bundle)
