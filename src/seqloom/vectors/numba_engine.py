"""seqloom's own trainer: the kernels, on all threads."""

import math
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np

from seqloom.parameters import EmbeddingsParameters
from seqloom.text.ragged import Ids
from seqloom.threads import in_order
from seqloom.vectors import kernels
from seqloom.vectors.copies import Copies
from seqloom.vectors.engine import Engine, Epoch
from seqloom.vectors.sampling import keep_chances, noise_table, step_sizes

# These scored best: for each architecture, with and without subwords, a factor on the rate,
_GAINS = {"skipgram": {True: 0.55, False: 1.0}, "cbow": {True: 1.3, False: 1.5}}
# and the exponents of `step_sizes` for the input and the output rows.
_STEP_EXPONENTS = {
    "skipgram": {True: (-0.3, -0.3), False: (0.05, -0.15)},
    "cbow": {True: (-0.3, -0.3), False: (-0.1, -0.1)},
}
# A run on fewer words than this would end undertrained, so a small gain grows, up to this rate.
_LONG_RUN, _SHORT_RUN_EXPONENT, _SHORT_RUN_RATE = 16_000_000, 0.4, 0.055


class NumbaEngine(Engine):
    def prepare(self) -> None:
        shape, settings = self.parameters.model, self.parameters.train
        counts, shares = self.spans.vocabulary.counts, self.composition.shares
        self._keep = keep_chances(counts, settings.subsample)
        updates = counts * self._keep
        row_updates = np.bincount(shares.indices, np.repeat(updates, np.diff(shares.indptr)))
        gain = np.float32(_gain(self.parameters, int(counts.sum())))
        exponents = _STEP_EXPONENTS[shape.architecture][shape.subwords]
        row_steps, output_steps = (
            gain * step_sizes(each, exponent)
            for each, exponent in zip((row_updates, updates), exponents, strict=True)
        )
        input_steps = self.composition.repeats * row_steps[shares.indices]
        self._copies = Copies(
            shares, input_steps, updates, cast(int, settings.epochs), shape.dimensions
        )
        rng = np.random.default_rng([self.parameters.seed, 1])
        self._model = kernels.Model(
            self.inputs,
            self.outputs,
            shares.indptr.astype(np.int32, copy=False),
            shares.indices.astype(np.int32, copy=False),
            shares.data,
            input_steps,
            output_steps,
            noise_table(counts, settings.negative_exponent, rng),
            self._copies.vectors,
            self._copies.settled,
            self._copies.steps,
        )
        self._kernel = compiled(shape.architecture, self._model)

    def run(self, epoch: Epoch, threads: int, advance: Callable[[float], None]) -> None:
        settings, dimensions = self.parameters.train, self.parameters.model.dimensions
        rates = np.linspace(*epoch.rates, len(epoch.batches), endpoint=False)

        def train(batch: tuple[Ids, float, np.random.Generator]) -> None:
            starts, rate, rng = batch
            words = self.spans.read(starts)
            room = kernels.Windows(*np.empty((4, len(words)), np.int32))
            chances = rng.random(2 * len(words), np.float32)
            places = kernels.draw_windows(
                words, self._keep, self._copies.chances, chances, settings.window, room
            )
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
        with self._copies.of(self.inputs):
            for _ in in_order(train, batches, threads):
                advance(1 / len(rates))


def _gain(parameters: EmbeddingsParameters, words: int) -> float:
    gain, settings = (
        _GAINS[parameters.model.architecture][parameters.model.subwords],
        parameters.train,
    )
    shortness = math.pow(_LONG_RUN / words / cast(int, settings.epochs), _SHORT_RUN_EXPONENT)
    return max(gain, min(gain * min(shortness, 2), _SHORT_RUN_RATE / settings.learning_rate))


def compiled(architecture: str, model: kernels.Model) -> Callable[..., None]:
    """The kernel for this number of dimensions, from numba's cache if it is there."""
    windows = kernels.Windows(*np.empty((4, 0), np.int32))
    others = (model, windows, kernels.Scratch.allocate(1, 1, 1), 0.0, 0, 0)
    kernel: Any = kernels.cbow if architecture == "cbow" else kernels.skipgram
    signature = (numba.types.literal(model.inputs.shape[1]), *map(numba.typeof, others))
    return cast(Callable[..., None], kernel.compile(signature))
