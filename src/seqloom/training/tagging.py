"""Tagging entities as a task for the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, Self, cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import Embedding
from torch.optim import Optimizer

from seqloom.decoding.viterbi import best_tags
from seqloom.metrics import entities
from seqloom.models.devices import to_device
from seqloom.models.tagger import LARGE_TABLES, LONGEST_PIECE, TaggerNetwork
from seqloom.parameters import TaggerParameters
from seqloom.storage.arrays import Arrays, NamedArrays, under
from seqloom.text.batching import pair_batches, prediction_batches, without_outliers
from seqloom.text.character_features import COLUMNS, TaggerVocabulary
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.spans import BEGIN, INSIDE, OUTSIDE, Span, has_role, to_spans, to_tags
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.training.optimisers import Muon, RowAdagrad, adamw

_CHARACTERS_TO_TRAIN_ON, _EPOCHS = 8_000_000, (2, 20)
# A small corpus gets smaller batches, so that the same epochs still give it enough steps.
_MIN_STEPS_PER_EPOCH, _MIN_BATCH = 40, 128
_MAX_PADDED_BATCHES = 3
_TABLE_GAIN = 18.0
# An id that training has n times is hidden with a chance of this / (this + n), so that the network
# learns what to do with the bigrams and words of names that it has never seen.
_HIDING = {"characters": 2.0, "bigrams": 25.0, "words": 25.0}


@dataclass(frozen=True)
class TaggedPieces:
    """Sentences end to end. A long one is in pieces, which are cut between entities."""

    ids: NDArray[np.int32]  # [characters, columns]
    tags: Ids  # [characters]
    lengths: Ids  # [pieces]

    @classmethod
    def of(
        cls, texts: Sequence[str], spans: Sequence[list[Span]], vocabulary: TaggerVocabulary
    ) -> Self:
        lengths = np.array([len(text) for text in texts], np.int64)
        tags = to_tags(spans, lengths, vocabulary.types)
        may_end = np.flatnonzero(~has_role(tags, BEGIN, INSIDE)) + 1
        ends = np.cumsum(lengths)
        inner = [
            np.linspace(end - length, end, -(-length // LONGEST_PIECE), endpoint=False)[1:]
            for end, length in zip(
                *(a[lengths > LONGEST_PIECE] for a in (ends, lengths)), strict=True
            )
        ]
        cuts = np.unique(may_end[np.searchsorted(may_end, np.concatenate([ends, *inner]))])
        return cls(vocabulary.encode(texts), tags, np.diff(cuts, prepend=0))

    @cached_property
    def starts(self) -> Ids:
        return np.cumsum(self.lengths) - self.lengths


@dataclass(frozen=True)
class TaggingData:
    """The test sentences are not here, so nothing that is fitted can see them."""

    train: TaggedPieces
    validation: TaggedPieces

    def to_arrays(self) -> NamedArrays:
        return {
            f"{part}.{field.name}": getattr(getattr(self, part), field.name)
            for part in (TRAIN, VALIDATION)
            for field in fields(TaggedPieces)
        }

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(*(TaggedPieces(**under(f"{part}.", arrays)) for part in (TRAIN, VALIDATION)))


def settle(parameters: TaggerParameters, data: TaggingData) -> TaggerParameters:
    """Fill in what depends on the corpus's size."""
    size, train = len(data.train.tags), parameters.train
    settled = {
        "epochs": train.epochs or int(np.clip(round(_CHARACTERS_TO_TRAIN_ON / size), *_EPOCHS)),
        "batch_characters": min(
            train.batch_characters, max(_MIN_BATCH, size // _MIN_STEPS_PER_EPOCH)
        ),
    }
    return parameters.model_copy(update={"train": train.model_copy(update=settled)})


class TaggingTask:
    batch_setting: ClassVar[str] = "batch_characters"

    def __init__(self, settled: TaggerParameters, vocabulary: TaggerVocabulary, data: TaggingData):
        self.model = TaggerNetwork(settled.model, vocabulary)
        self._shape, self._settings, self._data = settled.model, settled.train, data
        self._types = vocabulary.types
        self._hiding = {
            index: torch.from_numpy(_HIDING[table] / (_HIDING[table] + np.bincount(column)))
            for index, (table, column) in enumerate(zip(COLUMNS, data.train.ids.T, strict=False))
            if table in _HIDING
        }

    @cached_property
    def fingerprint(self) -> str:
        return Arrays(self._shape.model_dump(), self._data.to_arrays()).digest()

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        lengths = self._data.train.lengths
        count = min(len(lengths), -(-int(lengths.sum()) // self._settings.batch_characters))
        # Otherwise the same sentences would always share a batch.
        order = rng.permutation(len(lengths))
        return [order[rows] for rows in pair_batches(lengths[order], lengths[order], count, rng)]

    def optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        tables = [self.model.get_parameter(f"tables.{name}.weight") for name in LARGE_TABLES]
        # A sparse gradient saves a CPU most of a step, but its size would make a GPU's host wait.
        for name, table in zip(LARGE_TABLES, tables, strict=True):
            cast(Embedding, self.model.tables[name]).sparse = table.is_cpu
        matrices = [weight for weight in self.model.encoder.parameters() if weight.ndim == 2]
        taken = {*tables, *matrices}
        others = [weight for weight in self.model.parameters() if weight not in taken]
        decay = self._settings.weight_decay
        return [RowAdagrad(tables, _TABLE_GAIN), Muon(matrices, decay, dtype), adamw(others, decay)]

    def measure(self, rows: Ids, progress: float) -> dict[str, Tensor]:
        train = self._data.train
        limit = _MAX_PADDED_BATCHES * self._settings.batch_characters
        return {"loss": self._loss(train, without_outliers(rows, train.lengths, limit))}

    def weight(self, rows: Ids) -> float:
        return int(self._data.train.lengths[rows].sum())

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        pieces = self._data.validation
        scores = self.model.predict(pieces.ids, pieces.lengths)
        tags = best_tags(scores, pieces.lengths, self.model.crf.transitions().cpu().numpy())
        truth, found = (to_spans(each, pieces.lengths, self._types) for each in (pieces.tags, tags))
        f1 = entities.ratios(entities.count(truth, found).sum(axis=0))["f1"]
        batches = list(prediction_batches(pieces.lengths, 8192))
        return {"loss": float(self._loss(pieces, batches, scores)), "F1": float(f1)}

    def _loss(
        self, pieces: TaggedPieces, batches: list[Ids], known: NDArray[np.float32] | None = None
    ) -> Tensor:
        """For each character. `known` has the network's scores, if they are already computed."""
        device = self.model.output.weight.device
        losses = []
        for rows in batches:
            places = Ragged.ranges(pieces.starts[rows], pieces.lengths[rows])
            grid = places.padded().T  # [time, batch]
            inside = np.arange(len(grid))[:, None] < places.lengths
            tags = to_device(np.where(inside, pieces.tags[grid], OUTSIDE), device)
            lengths = to_device(places.lengths, device)
            if known is None:
                scores = self.model(
                    to_device(self._partly_hidden(pieces.ids[grid]), device), lengths
                )
            else:
                scores = to_device(known[grid], device)
            losses.append(self.model.crf(scores, tags, lengths))
        return torch.stack(losses).sum() / sum(int(pieces.lengths[rows].sum()) for rows in batches)

    def _partly_hidden(self, grid: NDArray[np.int32]) -> Tensor:
        ids = torch.from_numpy(grid).long()
        # One draw for a whole sentence: otherwise one of a rare name's ids would give it away.
        draws = torch.rand(ids.shape[1])
        for index, chances in self._hiding.items():
            column = ids[..., index]
            column *= draws >= chances[column]
        return ids
