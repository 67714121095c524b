"""Classification as a task for the training loop."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seqloom.models.classifier import ClassifierNetwork, inputs_of
from seqloom.parameters import ClassifierParameters
from seqloom.storage.arrays import Arrays, NamedArrays, under
from seqloom.text.features import CHARACTERS, Features, Vocabulary
from seqloom.text.ragged import Ids
from seqloom.text.split import TRAIN, VALIDATION


@dataclass(frozen=True)
class Examples:
    features: Features
    labels: Ids

    def log_shares(self) -> Tensor:
        """[labels]: the log of each label's share of the rows."""
        return torch.from_numpy(np.log(np.bincount(self.labels) / len(self.labels))).float()


@dataclass(frozen=True)
class TrainingData:
    """The test rows are not here, so nothing that is fitted can see them."""

    train: Examples
    validation: Examples

    def to_arrays(self) -> NamedArrays:
        arrays: NamedArrays = {}
        for part, examples in ((TRAIN, self.train), (VALIDATION, self.validation)):
            named = examples.features.to_arrays() | {"labels": examples.labels}
            arrays |= {f"{part}.{name}": array for name, array in named.items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        parts = [under(f"{part}.", arrays) for part in (TRAIN, VALIDATION)]
        return cls(*(Examples(Features.from_arrays(part), part["labels"]) for part in parts))


class ClassificationTask:
    def __init__(self, model: ClassifierParameters, vocabulary: Vocabulary, data: TrainingData):
        self.model = ClassifierNetwork(model, vocabulary)
        self._settings, self._data = model, data
        self._inputs = inputs_of(data.train.features)
        self._log_shares = data.train.log_shares()
        self.lengths = self._inputs[CHARACTERS].lengths

    @cached_property
    def fingerprint(self) -> str:
        return Arrays(self._settings.model_dump(), self._data.to_arrays()).digest()

    def measure(self, rows: Ids) -> dict[str, Tensor]:
        return self._figures(self.model(self._inputs.take(rows)), self._data.train.labels[rows])

    def validate(self) -> dict[str, float]:
        examples = self._data.validation
        figures = self._figures(self.model.predict(examples.features), examples.labels)
        return {name: float(value) for name, value in figures.items()}

    def _figures(self, scores: Tensor, labels: Ids) -> dict[str, Tensor]:
        # With the labels' shares added here, the network need not learn them: they stay a
        # separate term, which a user's own priors can replace.
        logits = scores + self._log_shares.to(scores.device)[:, None]  # [rows, labels, members]
        truth = torch.as_tensor(labels, device=scores.device)
        # Each member has its own loss. Under a joint one the quicker learner starves the other.
        loss = functional.cross_entropy(logits, truth[:, None].expand(-1, logits.shape[2]))
        return {"loss": loss, "accuracy": (logits.mean(2).argmax(1) == truth).float().mean()}
