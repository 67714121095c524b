"""From a stored bundle to the model of its kind."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from seqloom.errors import SeqloomError
from seqloom.layout import models_folder
from seqloom.storage.bundle import Bundle, find_bundle, read_bundle

if TYPE_CHECKING:
    from seqloom.inference.classifier import TextClassifier
    from seqloom.inference.tagger import EntityTagger
    from seqloom.inference.translator import Translator
    from seqloom.inference.word_vectors import WordVectors

# What each kind is, its command, and the pipeline that trains one under a new name.
_KINDS = {
    "classifier": ("a classifier", "classify", "names"),
    "translator": ("a translator", "translate", "translation"),
    "vectors": ("a set of word vectors", "vectors", "embeddings"),
    "tagger": ("an entity tagger", "entities", "entities"),
}


def load_bundle(model: str | PathLike[str], env: str | None, kind: str | None = None) -> Bundle:
    """Needs no torch, so a wrong name is reported at once."""
    return bundle_in(models_folder(env), model, kind)


def bundle_in(folder: Path, model: str | PathLike[str], kind: str | None) -> Bundle:
    pipeline = _KINDS[kind][2] if kind else "PIPELINE"
    if model in ("names", "translation", "dates", "embeddings", "reviews", "entities"):
        pipeline = str(model)
    bundle = read_bundle(find_bundle(model, folder, pipeline))
    found = bundle.manifest.get("kind")
    if found not in _KINDS:
        raise SeqloomError(f"This release cannot open models of the kind {found!r}.")
    if kind and found != kind:
        what, command, _ = _KINDS[found]
        raise SeqloomError(
            f"{model} is {what}, not {_KINDS[kind][0]}. Use it with `seqloom {command}`."
        )
    return bundle


def as_model(bundle: Bundle) -> TextClassifier | Translator | WordVectors | EntityTagger:
    if bundle.manifest["kind"] == "tagger":
        from seqloom.inference.tagger import EntityTagger

        return EntityTagger.from_bundle(bundle)
    if bundle.manifest["kind"] == "vectors":
        from seqloom.inference.word_vectors import WordVectors

        return WordVectors.from_bundle(bundle)
    if bundle.manifest["kind"] == "translator":
        from seqloom.inference.translator import Translator

        return Translator.from_bundle(bundle)
    from seqloom.inference.classifier import TextClassifier

    return TextClassifier.from_bundle(bundle)
