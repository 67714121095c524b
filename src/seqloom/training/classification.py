"""Classification as a task for the training loop."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.optim import Optimizer

from seqloom.models.classifier import ClassifierNetwork, inputs_of
from seqloom.models.devices import to_device
from seqloom.models.weights import count_weights
from seqloom.parameters import ClassifierParameters, TrainParameters
from seqloom.storage.arrays import Arrays, NamedArrays, under
from seqloom.text.batching import training_batches
from seqloom.text.features import CHARACTERS, Features, Vocabulary
from seqloom.text.ragged import Ids
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training.optimisers import adamw

# A small corpus gets smaller batches, so that the same epochs still give it enough steps.
_MIN_STEPS_PER_EPOCH, _MIN_BATCH_SIZE = 50, 4
# A step updates every weight, and hundreds of labels make tens of millions of them.
_EPOCH_UPDATES = 3_000_000_000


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
    batch_setting: ClassVar[str] = "batch_size (with max_epoch_steps=null)"

    def __init__(
        self,
        model: ClassifierParameters,
        train: TrainParameters,
        vocabulary: Vocabulary,
        data: TrainingData,
    ) -> None:
        self.model = ClassifierNetwork(model, vocabulary)
        self.model.count(data.train.features, data.train.labels)
        self._settings, self._train, self._data = model, train, data
        self._inputs = inputs_of(data.train.features)
        self._log_shares = shares = data.train.log_shares()
        self._label_weights = shares.neg().exp() / len(shares) if model.balance_labels else None

    @cached_property
    def fingerprint(self) -> str:
        return Arrays(
            self._settings.model_dump(exclude_defaults=True), self._data.to_arrays()
        ).digest()

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        lengths = self._inputs[CHARACTERS].lengths
        enough_steps = max(_MIN_BATCH_SIZE, len(lengths) // _MIN_STEPS_PER_EPOCH)
        most_steps = len(lengths)
        if self._train.max_epoch_steps:
            affordable = max(_MIN_STEPS_PER_EPOCH, _EPOCH_UPDATES // count_weights(self.model))
            most_steps = min(self._train.max_epoch_steps, affordable)
        few_steps = -(-len(lengths) // most_steps)
        size = max(min(self._train.batch_size, enough_steps), few_steps)
        return training_batches(lengths, size, rng)

    def optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        return [adamw(trained, self._train.weight_decay)]

    def measure(self, rows: Ids, progress: float) -> dict[str, Tensor]:
        return self._figures(self.model(self._inputs.take(rows)), self._data.train.labels[rows])

    def weight(self, rows: Ids) -> float:
        return self._weight_of(self._data.train.labels[rows])

    def _weight_of(self, labels: Ids) -> float:
        if self._label_weights is None:
            return len(labels)
        return float(self._label_weights.numpy()[labels].sum())

    def validate(self) -> dict[str, float]:
        examples = self._data.validation
        # The members answer together, so the best epoch is that of their mean.
        scores = self.model.predict(examples.features).mean(dim=2, keepdim=True)
        figures = self._figures(scores, examples.labels)
        return {name: float(value) for name, value in figures.items()}

    def _figures(self, scores: Tensor, labels: Ids) -> dict[str, Tensor]:
        # With the labels' shares added here, the network need not learn them: they stay a
        # separate term, which a user's own priors can replace.
        logits, weights = scores, None  # [rows, labels, members]
        if self._label_weights is None:
            logits = scores + to_device(self._log_shares, scores.device)[:, None]
        else:
            weights = to_device(self._label_weights, scores.device)
        truth = to_device(labels, scores.device)
        # Each member has its own loss. Under a joint one the quicker learner starves the other.
        each = truth[:, None].expand(-1, logits.shape[2])
        # On a GPU, torch's own mean of these does not repeat.
        losses = functional.cross_entropy(logits, each, weights, reduction="none")
        loss = losses.sum() / (self._weight_of(labels) * logits.shape[2])
        return {"loss": loss, "accuracy": (logits.mean(2).argmax(1) == truth).float().mean()}
