"""What every encoder-decoder offers to training and to search."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqloom.models.devices import to_device
from seqloom.text.alphabet import END, START


@dataclass(frozen=True)
class State:
    """The cache of a batch of hypotheses. Those of one sentence share its encoder's output."""

    memory: tuple[Tensor, ...]  # each [sentences, ...]
    cache: tuple[Tensor, ...]  # each [hypotheses, ...]
    # [hypotheses]: each one's row in `memory`, ascending with none left out. It stays on the CPU,
    # with the rest of a search's bookkeeping, so that a GPU is waited for only once a step.
    owners: Tensor
    length: int = 0  # tokens read so far

    def select(self, parents: Tensor) -> Self:
        """Go on with these hypotheses, which may repeat. A sentence with none is forgotten."""
        kept, owners = self.owners[parents].unique_consecutive(return_inverse=True)
        memory = self.memory
        if len(kept) < self.sentences:
            memory = self._rows(memory, kept)
        return replace(self, memory=memory, cache=self._rows(self.cache, parents), owners=owners)

    def _rows(self, tensors: tuple[Tensor, ...], rows: Tensor) -> tuple[Tensor, ...]:
        rows = to_device(rows, self.memory[0].device)
        return tuple(tensor.index_select(0, rows) for tensor in tensors)

    @property
    def sentences(self) -> int:
        return len(self.memory[0])

    @cached_property
    def _grid(self) -> tuple[int, Tensor]:
        hypotheses = torch.arange(len(self.owners))
        slots = hypotheses - torch.searchsorted(self.owners, self.owners)
        width = int(slots.max()) + 1
        return width, self.owners * width + slots

    def spread(self, rows: Tensor, fill: float = 0) -> Tensor:
        """[hypotheses, ...] -> [sentences, the most that one sentence has, ...]"""
        width, places = self._grid
        if len(rows) < self.sentences * width:
            grid = rows.new_full((self.sentences * width, *rows.shape[1:]), fill)
            rows = grid.index_copy_(0, to_device(places, rows.device), rows)
        return rows.reshape(self.sentences, width, *rows.shape[1:])

    def collect(self, grid: Tensor) -> Tensor:
        """The inverse of `spread`."""
        rows = grid.flatten(0, 1)
        return rows if len(rows) == len(self.owners) else self._rows((rows,), self._grid[1])[0]


class Seq2Seq(nn.Module, ABC):
    """One embedding serves the source, the target and, with its first rows, the output layer."""

    def __init__(self, pieces: int, outputs: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(pieces, width) * width**-0.5)
        self.outputs, self.width = outputs, width

    @abstractmethod
    def start(self, source: Tensor) -> State:
        """Encode [sentences, source], and begin one empty hypothesis for each sentence."""

    @abstractmethod
    def advance(self, state: State, tokens: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        """Read one more token, [hypotheses]. Gives [hypotheses, width] and the new cache."""

    @abstractmethod
    def forward(self, source: Tensor, inputs: Tensor) -> Tensor:
        """All steps at once, where the inputs [sentences, time] are known: [.., time, width]."""

    @abstractmethod
    def alignment(self, source: Tensor, inputs: Tensor) -> Tensor | None:
        """The attention weights, [sentences, time, source], of a model that has them."""

    @property
    def output_weights(self) -> Tensor:
        return self.embedding[: self.outputs]

    def embed(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.embedding) * float(self.width**0.5)

    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        """The log-probability of each next token, [hypotheses, outputs]."""
        hidden, cache = self.advance(state, to_device(tokens, self.embedding.device))
        scores = functional.linear(hidden, self.output_weights).log_softmax(1, dtype=torch.float32)
        scores[:, : END + (state.length == 0)].fill_(-torch.inf)  # no marker, no empty translation
        return scores, replace(state, cache=cache, length=state.length + 1)


def shifted(target: Tensor) -> Tensor:
    """The decoder's inputs under teacher forcing: START, then all of the target but its last."""
    return functional.pad(target[:, :-1], (1, 0), value=START)
