"""Where a loaded network computes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from typing import Generic, TypeVar

import torch
from torch import nn

from seqloom.errors import SeqloomError
from seqloom.training.hardware import choose_device, naming_the_remedy

Network = TypeVar("Network", bound=nn.Module)
DEVICE_VARIABLE = "SEQLOOM_DEVICE"
_DEVICES = ("auto", "cpu", "cuda", "mps")
_GPU_CHARACTERS = 10_000


def is_large(texts: list[str]) -> bool:
    return sum(map(len, texts)) >= _GPU_CHARACTERS


class Placement(Generic[Network]):
    """With "auto", large calls go to CUDA. A small one is done before a GPU would have started."""

    def __init__(self, network: Network, device: str | None = None) -> None:
        self._network = network
        self._wanted = (device or os.environ.get(DEVICE_VARIABLE) or "auto").lower()
        if self._wanted not in _DEVICES:
            raise SeqloomError(f"The device must be auto, cpu, cuda or mps, not {self._wanted!r}.")
        if self._wanted != "auto":
            choose_device(self._wanted)

    @contextmanager
    def network(self, is_large: bool) -> Iterator[Network]:
        with naming_the_remedy(f"Use a smaller beam or batch, or set {DEVICE_VARIABLE}=cpu."):
            is_small = self._wanted == "auto" and not is_large
            network = self._network if is_small else self._placed
            with torch.inference_mode():
                yield network

    @cached_property
    def _placed(self) -> Network:
        if self._wanted == "cpu" or (self._wanted == "auto" and not torch.cuda.is_available()):
            return self._network
        return deepcopy(self._network).to(choose_device(self._wanted))
