"""Sequence to sequence as a task for the training loop."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from seqloom.models.architectures import build_model
from seqloom.models.devices import to_device
from seqloom.models.seq2seq import Seq2Seq, shifted
from seqloom.models.weights import start_from_vectors
from seqloom.parameters import Seq2SeqParameters
from seqloom.storage.arrays import Arrays
from seqloom.text.batching import pair_batches, usual_size, without_outliers
from seqloom.text.codec import Codec
from seqloom.text.ragged import PAD, Ids
from seqloom.training.optimisers import Muon, adamw
from seqloom.training.output_loss import output_loss
from seqloom.training.pairs import EncodedPairs, PairData

# What parameters that are left null become: see `settle`.
_TOKENS_TO_TRAIN_ON, _MAX_EPOCHS = 10_000_000, 20
_DROPOUT_BY_TOKENS = {100_000: 0.25, 1_000_000: 0.1}
# A small corpus gets smaller batches, so that the same epochs still give it enough steps.
_MIN_STEPS_PER_EPOCH, _MIN_BATCH_TOKENS = 100, 256
_MIN_STEPS = 500
_MAX_PADDED_BATCHES = 6
_PROBABILITY = "probability of the right token"


def settle(parameters: Seq2SeqParameters, data: PairData) -> Seq2SeqParameters:
    """Fill in what depends on the corpus's size: a smaller one gets more epochs and dropout."""
    tokens, model, train = data.train.epoch_tokens, parameters.model, parameters.train
    epochs = train.epochs or int(np.clip(round(_TOKENS_TO_TRAIN_ON / tokens), 1, _MAX_EPOCHS))
    enough_steps = tokens // max(_MIN_STEPS_PER_EPOCH, _MIN_STEPS // epochs)
    batch_tokens = min(train.batch_tokens, max(_MIN_BATCH_TOKENS, enough_steps))
    dropout = model.dropout
    if dropout is None:
        sizes, rates = zip(*_DROPOUT_BY_TOKENS.items(), strict=True)
        # Dropout only slows the first few passes, in which nothing is yet learned by heart.
        repeats = min(1, (epochs - 1) / 8)
        dropout = round(repeats * float(np.interp(np.log(tokens), np.log(sizes), rates)), 2)
    return parameters.model_copy(
        update={
            "model": model.model_copy(update={"dropout": dropout}),
            "train": train.model_copy(update={"epochs": epochs, "batch_tokens": batch_tokens}),
        }
    )


class Seq2SeqTask:
    batch_setting: ClassVar[str] = "batch_tokens"

    def __init__(self, settled: Seq2SeqParameters, codec: Codec, data: PairData) -> None:
        self.model = build_model(settled.model, codec)
        if data.vectors is not None:
            start_from_vectors(self.model.embedding, torch.from_numpy(data.vectors))
        self.shape, self._settings, self.data = settled.model, settled.train, data

    @cached_property
    def fingerprint(self) -> str:
        sizes = {"embedding": list(self.model.embedding.shape), "outputs": self.model.outputs}
        return Arrays(self.shape.model_dump() | sizes, self.data.to_arrays()).digest()

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        """An epoch has each source once, with one of its translations: users ask once too."""
        return self._batches(self.data.train, rng)

    def optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        embedding, decay = self.model.embedding, self._settings.weight_decay
        others = [weight for weight in self.model.parameters() if weight is not embedding]
        vectors = [weight for weight in others if weight.ndim == 1]
        return [
            adamw([{"params": [embedding]}, {"params": vectors, "weight_decay": 0}], decay),
            Muon([weight for weight in others if weight.ndim == 2], decay, dtype),
        ]

    def measure(self, rows: Ids, progress: float) -> dict[str, Tensor]:
        first, final = self._settings.teacher_forcing, self._settings.final_teacher_forcing
        ratio = first if final is None else first + (final - first) * progress
        return self._means(self.data.train, [rows], ratio)

    def weight(self, rows: Ids) -> float:
        return int(self.data.train.targets.lengths[rows].sum())

    def padded(self, rows: Ids) -> tuple[Ids, Ids] | None:
        """Sources and targets of one length. Spare rows repeat a source, and have no target."""
        settings, pairs = self._settings, self.data.train
        is_forced = settings.teacher_forcing == 1 and settings.final_teacher_forcing in (None, 1)
        if not (settings.cuda_graphs and is_forced and self.shape.architecture == "transformer"):
            return None
        sources, targets = pairs.sources.take(rows), pairs.targets.take(rows)
        length = usual_size(max(sources.lengths.max(), targets.lengths.max()))
        count = usual_size(len(rows))
        if count * length > _MAX_PADDED_BATCHES * settings.batch_tokens:
            return None
        spare = ((0, count - len(rows)), (0, 0))
        return np.pad(sources.padded(length), spare, "edge"), np.pad(targets.padded(length), spare)

    def measure_padded(self, *inputs: Tensor) -> dict[str, Tensor]:
        source, target = inputs
        is_real, smoothing = target != PAD, self._settings.label_smoothing
        hidden = self.model(source, shifted(target)) * is_real[..., None]
        loss, probability = output_loss(
            hidden.flatten(0, 1), self.model.output_weights, target.flatten(), smoothing
        )
        # A state of zeros gives no gradient, and finds all outputs equally likely.
        tokens, outputs = is_real.sum(), self.model.outputs
        blanks = target.numel() - tokens
        return {
            "loss": (loss - blanks * math.log(outputs)) / tokens,
            _PROBABILITY: (probability - blanks / outputs) / tokens,
        }

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        self.model.eval()
        pairs = self.data.validation
        means = self._means(pairs, self._batches(pairs, np.random.default_rng(0)), ratio=1)
        return {name: float(mean) for name, mean in means.items()}

    def _means(self, pairs: EncodedPairs, batches: list[Ids], ratio: float) -> dict[str, Tensor]:
        limit = _MAX_PADDED_BATCHES * self._settings.batch_tokens
        parts = [
            part
            for rows in batches
            for part in without_outliers(rows, pairs.sources.lengths, limit)
        ]
        sums, tokens = zip(*(self._sums(pairs, rows, ratio) for rows in parts), strict=True)
        return {name: torch.stack([s[name] for s in sums]).sum() / sum(tokens) for name in sums[0]}

    def _batches(self, pairs: EncodedPairs, rng: np.random.Generator) -> list[Ids]:
        rows = pairs.one_for_each_source(rng)
        count = min(len(rows), -(-pairs.epoch_tokens // self._settings.batch_tokens))
        lengths = pairs.sources.lengths[rows], pairs.targets.lengths[rows]
        return [rows[batch] for batch in pair_batches(*lengths, count, rng)]

    def _sums(self, pairs: EncodedPairs, rows: Ids, ratio: float) -> tuple[dict[str, Tensor], int]:
        targets = pairs.targets.take(rows)
        grid = targets.padded()
        source, target, truth, places = (
            to_device(ids, self.model.embedding.device)
            for ids in (
                pairs.sources.take(rows).padded(),
                grid,
                targets.values,
                np.flatnonzero(grid != PAD),
            )
        )
        hidden = self.model(source, decoder_inputs(self.model, source, target, ratio))
        loss, probability = output_loss(
            hidden.flatten(0, 1).index_select(0, places),
            self.model.output_weights,
            truth,
            self._settings.label_smoothing,
        )
        return {"loss": loss, _PROBABILITY: probability}, len(truth)


@torch.no_grad()
def decoder_inputs(model: Seq2Seq, source: Tensor, target: Tensor, ratio: float) -> Tensor:
    """Each input is the true token with probability `ratio`, and else the model's own choice.

    A choice has no gradient, so only the choosing goes step by step.
    """
    inputs = shifted(target)
    if ratio < 1:
        own = torch.rand(inputs.shape, device=inputs.device) >= ratio
        state = model.start(source)
        for time in range(1, inputs.shape[1]):
            scores, state = model.step(state, inputs[:, time - 1])
            inputs[:, time] = torch.where(own[:, time], scores.argmax(dim=1), inputs[:, time])
        # Or the pass that learns would reuse bf16 copies of the weights that have no gradient.
        torch.clear_autocast_cache()
    return inputs
