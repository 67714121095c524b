"""From raw text to trained, honestly scored sequence models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seqloom.errors import SeqloomError

if TYPE_CHECKING:
    from os import PathLike

    from seqloom.inference.classifier import TextClassifier
    from seqloom.inference.segmentation import Segmenter
    from seqloom.inference.tagger import EntityTagger
    from seqloom.inference.translator import Translator
    from seqloom.inference.word_vectors import WordVectors

__all__ = ["Segmenter", "SeqloomError", "load"]


def __getattr__(name: str) -> type[Segmenter]:
    """`import seqloom` does not pay for numba."""
    if name != "Segmenter":
        raise AttributeError(f"module 'seqloom' has no attribute {name!r}")
    from seqloom.inference.segmentation import Segmenter

    return Segmenter


def load(
    model: str | PathLike[str], env: str | None = None
) -> TextClassifier | Translator | WordVectors | EntityTagger:
    """Load a trained model by its name (the latest version) or by its bundle's path.

    `env="sample"` looks among the models of sample runs.
    """
    # Imported here so that `import seqloom` does not pay for torch.
    from seqloom.inference.loading import as_model, load_bundle

    return as_model(load_bundle(model, env))
