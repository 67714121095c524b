"""What a network does differently on a GPU."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

_GPU_BATCH_FACTOR = 32


def to_device(values: NDArray[Any] | Tensor, device: torch.device) -> Tensor:
    """From pinned memory a copy is only queued. Any other would wait for the GPU to catch up."""
    tensor = torch.as_tensor(values)
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def batch_for(device: torch.device, on_cpu: int) -> int:
    """A CPU's batch should fit its cache, and a GPU's should fill it."""
    return on_cpu if device.type == "cpu" else _GPU_BATCH_FACTOR * on_cpu
