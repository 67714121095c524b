"""A trained text classifier, ready to answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NotRequired, Self, cast, overload

import numpy as np
import torch
from numpy.typing import NDArray
from typing_extensions import TypedDict

from seqloom.errors import SeqloomError
from seqloom.inference.placement import Placement, is_large
from seqloom.inference.priors import Priors, log_priors
from seqloom.inference.texts import building_results, chunks, is_one_text
from seqloom.models.classifier import ClassifierNetwork
from seqloom.models.ensemble import Ensemble
from seqloom.models.memory import Memory, favour_listed
from seqloom.models.weights import get_weights, set_weights, to_be_loaded
from seqloom.parameters import ClassifierParameters, NormaliseParameters
from seqloom.storage.arrays import under
from seqloom.storage.bundle import Bundle, refusing_damage
from seqloom.text.features import Vocabulary
from seqloom.text.normalise import normalise_or_refuse
from seqloom.training.cores import among_cores, slices

KIND = "classifier"
UNSEEN_SCRIPT = "letters that the model never saw"
_MIN_SLICE = 512  # texts, below which a second thread gains nothing


class LabelProbability(TypedDict):
    label: str
    probability: float


class Classification(TypedDict):
    """`labels` is best first. Where no answer is honest it is empty, and `reason` says why."""

    text: str
    labels: list[LabelProbability]
    reason: NotRequired[str]


@dataclass(frozen=True, repr=False)
class TextClassifier:
    """Ranks its `labels` with `classify`, or gives them all with `probabilities`."""

    normalisation: NormaliseParameters
    settings: ClassifierParameters
    vocabulary: Vocabulary
    ensemble: Ensemble
    memory: Memory
    manifest: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    _placement: Placement[ClassifierNetwork] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_placement", Placement(self.ensemble.network, self.device))

    def __repr__(self) -> str:
        name, version = self.manifest.get("name"), self.manifest.get("version")
        return f"<TextClassifier {name} {version}, {len(self.labels)} labels>"

    @property
    def labels(self) -> list[str]:
        return list(self.vocabulary.labels)

    @property
    def reads_chinese(self) -> bool:
        letters = self.vocabulary.letters.characters
        return 2 * sum("\u4e00" <= letter <= "\u9fff" for letter in letters) > len(letters)

    @property
    def reads_prose(self) -> bool:
        return self.vocabulary.length is not None

    @overload
    def classify(  # type: ignore[overload-overlap]
        self, texts: str, top: int = 3, priors: Priors | None = None
    ) -> Classification: ...

    @overload
    def classify(
        self, texts: Iterable[str], top: int = 3, priors: Priors | None = None
    ) -> list[Classification]: ...

    def classify(
        self, texts: str | Iterable[str], top: int = 3, priors: Priors | None = None
    ) -> Classification | list[Classification]:
        """The `top` likeliest labels of one text, or of each of several.

        `priors` says how common each label is among your texts: "uniform", "corpus", or weights
        such as `{"English": 5, "French": 2, "*": 1}`. A label with no weight is ruled out.
        """
        if is_one_text(texts):
            return self.classify([cast(str, texts)], top, priors)[0]
        if not isinstance(top, int | np.integer) or top < 1:
            raise SeqloomError(f"top must be a number from 1 up, not {top!r}.")
        results: list[Classification] = []
        for chunk in chunks(texts):
            answer = partial(self._classify, top=top, priors=priors, is_large=is_large(chunk))
            with building_results():
                results += chain(*among_cores(answer, slices(chunk, _MIN_SLICE)))
        return results

    def _classify(
        self, texts: list[str], top: int, priors: Priors | None, is_large: bool
    ) -> list[Classification]:
        labels = self.vocabulary.labels
        results: list[Classification] = []
        scores, reasons = self._scores(texts, priors, is_large)
        best = scores.topk(min(top, int(scores[0].isfinite().sum()))).indices
        probabilities = scores.softmax(dim=1).gather(1, best).double().round(decimals=6)
        for text, reason, ids, values in zip(
            texts, reasons, best.tolist(), probabilities.tolist(), strict=True
        ):
            if reason:
                results.append({"text": text, "labels": [], "reason": reason})
            else:
                ranked: list[LabelProbability] = [
                    {"label": labels[i], "probability": p} for i, p in zip(ids, values, strict=True)
                ]
                results.append({"text": text, "labels": ranked})
        return results

    def probabilities(
        self, texts: Iterable[str], priors: Priors | None = None
    ) -> NDArray[np.float32]:
        """[texts, labels], in the order of `labels`. A text with no answer gets all zeros."""
        parts = [np.zeros((0, len(self.labels)), dtype=np.float32)]
        for chunk in chunks([cast(str, texts)] if is_one_text(texts) else texts):
            scores, reasons = self._scores(chunk, priors, is_large(chunk))
            parts.append(scores.softmax(dim=1).numpy() * np.array([[not r] for r in reasons]))
        return np.concatenate(parts)

    def _scores(
        self, texts: list[str], priors: Priors | None, is_large: bool
    ) -> tuple[torch.Tensor, list[str]]:
        """[texts, labels] log-probabilities up to a constant, and why any text has no answer."""
        checked = [normalise_or_refuse(text, self.normalisation) for text in texts]
        clean, reasons = [text for text, _ in checked], [reason for _, reason in checked]
        letters, known = self.vocabulary.letters.count_letters(clean)
        for row in np.flatnonzero(2 * known < letters):
            reasons[row] = UNSEEN_SCRIPT

        log_shares = self.ensemble.log_shares
        own = None if priors is None else log_priors(priors, self.labels, log_shares)
        features = self.vocabulary.encode(clean)
        with self._placement.network(is_large) as network:
            members = self.ensemble.member_scores(features, network)
        scores = self.ensemble.combine(members, features, own)
        favour_listed(scores, clean, self.memory, log_shares)
        return scores, reasons

    def to_bundle(self) -> Bundle:
        vocabulary, indexes = self.vocabulary.to_stored()
        model = {
            "normalise": self.normalisation.model_dump(),
            "settings": self.settings.model_dump(),
            "vocabulary": vocabulary,
            "memory": self.memory,
        }
        weights = {f"ensemble.{name}": a for name, a in get_weights(self.ensemble).items()}
        return Bundle({"kind": KIND} | self.manifest, model, weights | indexes)

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str | None = None) -> Self:
        with refusing_damage(bundle.folder):
            settings = ClassifierParameters(**bundle.model["settings"])
            vocabulary = Vocabulary.from_stored(bundle.model["vocabulary"], bundle.weights)
            with to_be_loaded():
                ensemble = Ensemble(settings, vocabulary)
            set_weights(ensemble, under("ensemble.", bundle.weights))
            normalisation = NormaliseParameters(**bundle.model["normalise"])
            return cls(
                normalisation,
                settings,
                vocabulary,
                ensemble,
                bundle.model["memory"],
                bundle.manifest,
                device,
            )
