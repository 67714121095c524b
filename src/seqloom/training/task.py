"""What a model and its data offer to the training loop."""

from typing import ClassVar, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from seqloom.text.ragged import Ids

Figures = dict[str, Tensor]


class Task(Protocol):
    """What the loop needs to know about a model and its data."""

    batch_setting: ClassVar[str]  # the parameter to lower when memory runs out

    @property
    def model(self) -> nn.Module: ...

    @property
    def fingerprint(self) -> str:
        """Changes whenever the data or the model's shape does."""

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        """The rows of each step of an epoch. Every epoch has the same number of steps."""

    def optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        """They share out the weights, which are on their device. `dtype` multiplies fastest."""

    def measure(self, rows: Ids, progress: float) -> Figures:
        """Means over these training rows. "loss" is minimised; the others go into the curves.

        `progress` is the share of all steps that is done.
        """

    def weight(self, rows: Ids) -> float:
        """What `measure` divides by, so that means over the parts of a batch can be joined."""

    def validate(self) -> dict[str, float]:
        """The same figures on the validation rows.

        The best epoch has the highest "F1", if there is one, and then the lowest "loss".
        """


@runtime_checkable
class PaddingTask(Task, Protocol):
    """One whose steps come in a few fixed shapes, so that a GPU can record and replay them."""

    def padded(self, rows: Ids) -> tuple[Ids, ...] | None:
        """The inputs of `measure_padded`, or None for a batch that is not to be recorded."""

    def measure_padded(self, *inputs: Tensor) -> Figures:
        """As `measure`. It may depend on nothing that changes but its inputs and the weights."""
