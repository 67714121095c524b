"""From raw text to trained, honestly scored sequence models."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Literal, overload

from seqloom.errors import SeqloomError

if TYPE_CHECKING:
    from os import PathLike

    from seqloom import features
    from seqloom.inference.classifier import TextClassifier
    from seqloom.inference.loading import Model
    from seqloom.inference.segmentation import Segmenter
    from seqloom.inference.tagger import EntityTagger
    from seqloom.inference.translator import Translator
    from seqloom.inference.word_vectors import WordVectors

__all__ = [
    "EntityTagger",
    "Segmenter",
    "SeqloomError",
    "TextClassifier",
    "Translator",
    "WordVectors",
    "features",
    "load",
]
_MODULES = {
    "EntityTagger": "tagger",
    "Segmenter": "segmentation",
    "TextClassifier": "classifier",
    "Translator": "translator",
    "WordVectors": "word_vectors",
}

if not TYPE_CHECKING:  # which would let any misspelt name pass

    def __getattr__(name: str) -> object:
        """`import seqloom` pays for neither torch nor numba."""
        if name == "features":
            return import_module("seqloom.features")
        if name not in _MODULES:
            raise AttributeError(f"module 'seqloom' has no attribute {name!r}")
        return getattr(import_module(f"seqloom.inference.{_MODULES[name]}"), name)


@overload
def load(
    model: Literal["names", "reviews"], env: str | None = None, device: str | None = None
) -> TextClassifier: ...
@overload
def load(
    model: Literal["translation", "dates"], env: str | None = None, device: str | None = None
) -> Translator: ...
@overload
def load(
    model: Literal["embeddings"], env: str | None = None, device: str | None = None
) -> WordVectors: ...
@overload
def load(
    model: Literal["entities"], env: str | None = None, device: str | None = None
) -> EntityTagger: ...
@overload
def load(
    model: str | PathLike[str], env: str | None = None, device: str | None = None
) -> Model: ...
def load(model: str | PathLike[str], env: str | None = None, device: str | None = None) -> Model:
    """Load a trained model by its name (the latest version), NAME@VERSION, or its bundle's path.

    `env="sample"` looks among the models of sample runs. Each model takes a string, or a list or
    pandas Series of them. `device` is auto, cpu, cuda or mps, in place of SEQLOOM_DEVICE.
    """
    from seqloom.inference.loading import as_model, load_bundle

    return as_model(load_bundle(model, env), device)
