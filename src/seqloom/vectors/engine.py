"""What a trainer of word vectors offers to the loop over epochs."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from seqloom.parameters import EmbeddingsParameters
from seqloom.text.ragged import Ids
from seqloom.vectors.composition import Composition
from seqloom.vectors.spans import Spans


class Epoch(NamedTuple):
    batches: list[Ids]
    rates: tuple[float, float]  # at its start and its end
    rng: np.random.Generator


@dataclass
class Engine(ABC):
    parameters: EmbeddingsParameters
    spans: Spans
    composition: Composition
    inputs: NDArray[np.float32]  # [rows, dimensions]
    outputs: NDArray[np.float32]  # [words, dimensions]

    @abstractmethod
    def prepare(self) -> None: ...

    @abstractmethod
    def run(self, epoch: Epoch, threads: int, advance: Callable[[float], None]) -> None:
        """Train `inputs` and `outputs` in place. `advance` is told each share of the epoch done."""
