"""From a stored bundle to the model of its kind."""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from seqloom.errors import SeqloomError
from seqloom.storage.bundle import Bundle, find_bundle, read_bundle
from seqloom.storage.places import models_folder

if TYPE_CHECKING:
    from seqloom.inference.classifier import TextClassifier
    from seqloom.inference.tagger import EntityTagger
    from seqloom.inference.translator import Translator
    from seqloom.inference.word_vectors import WordVectors

    Model = TextClassifier | Translator | WordVectors | EntityTagger


class Kind(NamedTuple):
    what: str
    command: str
    pipelines: tuple[str, ...]  # that make one
    module: str  # in this package
    type: str


KINDS = {
    "classifier": Kind(
        "a classifier", "classify", ("names", "reviews"), "classifier", "TextClassifier"
    ),
    "translator": Kind(
        "a translator", "translate", ("translation", "dates"), "translator", "Translator"
    ),
    "vectors": Kind(
        "a set of word vectors", "vectors", ("embeddings",), "word_vectors", "WordVectors"
    ),
    "tagger": Kind("an entity tagger", "entities", ("entities",), "tagger", "EntityTagger"),
}
PIPELINE_KINDS = {pipeline: name for name, kind in KINDS.items() for pipeline in kind.pipelines}


def load_bundle(model: str | PathLike[str], env: str | None, kind: str | None = None) -> Bundle:
    """Needs no torch, so a wrong name is reported at once."""
    return bundle_in(models_folder(env), model, kind)


def bundle_in(folder: Path, model: str | PathLike[str], kind: str | None) -> Bundle:
    pipeline = KINDS[kind].pipelines[0] if kind else "PIPELINE"
    if model in PIPELINE_KINDS:
        pipeline = str(model)
    bundle = read_bundle(find_bundle(model, folder, pipeline))
    found = bundle.manifest.get("kind")
    if found not in KINDS:
        raise SeqloomError(f"This release cannot open models of the kind {found!r}.")
    if kind and found != kind:
        raise SeqloomError(
            f"{model} is {KINDS[found].what}, not {KINDS[kind].what}. "
            f"Use it with `seqloom {KINDS[found].command}`."
        )
    return bundle


def as_model(bundle: Bundle, device: str | None = None) -> Model:
    kind = KINDS[bundle.manifest["kind"]]
    module = import_module(f"seqloom.inference.{kind.module}")  # word vectors need no torch
    return cast("Model", getattr(module, kind.type).from_bundle(bundle, device))
