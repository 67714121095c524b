"""A batch's gradients, from one process or from several that share it."""

import warnings
from collections.abc import Callable

import numpy as np
import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

from seqloom.text.ragged import Ids
from seqloom.training.group import gradient_group
from seqloom.training.hardware import Hardware
from seqloom.training.task import Figures, Task

# From a batch's rows and the run's progress. It leaves the gradients with the weights.
Gradients = Callable[[Ids, float], Figures]


def plain_gradients(task: Task, hardware: Hardware) -> Gradients:
    def compute(rows: Ids, progress: float) -> Figures:
        with hardware.autocast():
            figures = task.measure(rows, progress)
        task.model.zero_grad()
        figures["loss"].backward()
        return figures

    return compute


def shared_gradients(task: Task, hardware: Hardware, seed: int) -> Gradients:
    """Those of the whole batch, of which each process measures its part."""
    rank, size = distributed.get_rank(), distributed.get_world_size()
    group = gradient_group(hardware.device)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # renamed in torch 2.13
        model = DistributedDataParallel(
            _Measuring(task), broadcast_buffers=False, process_group=group
        )

    def compute(rows: Ids, progress: float) -> Figures:
        # Each process needs random numbers of its own, and only the first one's are ever saved.
        torch.manual_seed(
            np.random.default_rng([seed, rank, int(progress * 2**53)]).integers(2**63)
        )
        own = rows[rank::size]
        share = task.weight(own) / task.weight(rows)
        with hardware.autocast():
            figures: Figures = model(own if len(own) else rows[:1], progress)
        model.zero_grad()
        (figures["loss"] * (share * size)).backward()  # the processes' gradients are averaged
        means = torch.stack([value.detach().float() for value in figures.values()]) * share
        distributed.all_reduce(means, group=group)
        return dict(zip(figures, means, strict=True))

    # After its first step it regroups the gradients, which changes how their sums round. That
    # step is spent here, or a resumed run would differ from an unbroken one.
    compute(np.zeros(size, np.int64), 0)
    return compute


class _Measuring(nn.Module):
    """DistributedDataParallel must see all use of the weights, the loss's included."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.model, self._task = task.model, task

    def forward(self, rows: Ids, progress: float) -> Figures:
        return self._task.measure(rows, progress)
