"""seqloom's own trainer: the kernels, on all threads."""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from seqloom.parameters import VectorModelParameters
from seqloom.text.ragged import Ids
from seqloom.threads import in_order
from seqloom.vectors import kernels
from seqloom.vectors.engine import Engine, Epoch
from seqloom.vectors.sampling import keep_chances, noise_table, step_sizes

# Each kind of model, with and without subwords, scores best at a step size of its own.
_GAINS = {"skipgram": {True: 0.6, False: 1.0}, "cbow": {True: 1.3, False: 1.5}}
# A run on fewer words than this would end undertrained, so a small gain grows up to the limit.
_LONG_RUN, _SHORT_RUN_EXPONENT, _SHORT_RUN_LIMIT = 16_000_000, 0.4, 1.1


class NumbaEngine(Engine):
    def prepare(self) -> None:
        counts, settings = self.spans.vocabulary.counts, self.parameters.train
        shares, repeats = self.composition.shares, self.composition.repeats
        self._keep = keep_chances(counts, settings.subsample)
        updates = counts * self._keep
        shape = self.parameters.model
        gain = np.float32(_gain(shape, int(counts.sum()) * cast(int, settings.epochs)))
        input_steps = gain * repeats
        if shape.subwords:
            row_updates = np.bincount(shares.indices, np.repeat(updates, np.diff(shares.indptr)))
            input_steps *= step_sizes(row_updates)[shares.indices]
        rng = np.random.default_rng([self.parameters.seed, 1])
        self._model = kernels.Model(
            self.inputs,
            self.outputs,
            shares.indptr.astype(np.int32, copy=False),
            shares.indices.astype(np.int32, copy=False),
            shares.data,
            input_steps,
            gain * step_sizes(updates),
            noise_table(counts, settings.negative_exponent, rng),
        )
        self._kernel = compiled(shape.architecture, self._model)

    def run(self, epoch: Epoch, threads: int, advance: Callable[[float], None]) -> None:
        settings, dimensions = self.parameters.train, self.parameters.model.dimensions
        rates = np.linspace(*epoch.rates, len(epoch.batches), endpoint=False)

        def train(batch: tuple[Ids, float, np.random.Generator]) -> None:
            starts, rate, rng = batch
            words = self.spans.read(starts)
            room = kernels.Windows(*np.empty((3, len(words)), np.int32))
            chances = rng.random(2 * len(words), np.float32)
            places = kernels.draw_windows(words, self._keep, chances, settings.window, room)
            self._kernel(
                dimensions,
                self._model,
                kernels.Windows(*(array[:places] for array in room)),
                kernels.Scratch.allocate(dimensions, settings.window, settings.negatives),
                rate,
                settings.negatives,
                int(rng.integers(len(self._model.noise))),
            )

        batches = zip(epoch.batches, rates, epoch.rng.spawn(len(rates)), strict=True)
        for _ in in_order(train, batches, threads):
            advance(1 / len(rates))


def _gain(shape: VectorModelParameters, words: int) -> float:
    gain = _GAINS[shape.architecture][shape.subwords]
    return max(gain, min(_SHORT_RUN_LIMIT, gain * math.pow(_LONG_RUN / words, _SHORT_RUN_EXPONENT)))


def compiled(architecture: str, model: kernels.Model) -> Callable[..., None]:
    """The kernel for this number of dimensions, from numba's cache if it is there."""
    windows = kernels.Windows(*np.empty((3, 0), np.int32))
    others = (model, windows, kernels.Scratch.allocate(1, 1, 1), 0.0, 0, 0)
    kernel: Any = kernels.cbow if architecture == "cbow" else kernels.skipgram
    signature = (numba.types.literal(model.inputs.shape[1]), *map(numba.typeof, others))
    return cast(Callable[..., None], kernel.compile(signature))
