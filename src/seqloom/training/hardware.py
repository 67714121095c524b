"""The choice of device, precision and thread count."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import nn

from seqloom.errors import SeqloomError
from seqloom.parameters import LoopParameters
from seqloom.training.cores import thread_count

# Below this many weights in matrix products, casting costs more than bf16 saves.
_MIN_BF16_WEIGHTS = 1_000_000


@dataclass(frozen=True)
class Hardware:
    device: str
    precision: str
    threads: int  # of each process
    processes: int = 1

    @property
    def dtype(self) -> torch.dtype:
        return torch.bfloat16 if self.precision == "bf16" else torch.float32

    def autocast(self, cache_enabled: bool = True) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, self.precision == "bf16", cache_enabled)

    def __str__(self) -> str:
        processes = f", processes: {self.processes}" * (self.processes > 1)
        return f"{self.device} in {self.precision}, threads: {self.threads}{processes}"

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Apply torch's global settings, and put the old ones back afterwards."""
        if (self.device, self.precision) == ("cpu", "bf16"):
            # oneDNN compiles for each shape, and shapes seldom recur. A full cache takes gigabytes.
            for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
                os.environ.setdefault(name, "64")
        # oneDNN's bf16 LSTM fails on a processor without bf16.
        onednn: Any = torch.backends.mkldnn
        onednn_enabled = onednn.enabled
        onednn.enabled = self.precision == "fp32" or has_fast_bf16("cpu")
        try:
            repeating = _repeatable_cuda() if self.device == "cuda" else nullcontext()
            with thread_count(self.threads), repeating:
                yield
        finally:
            onednn.enabled = onednn_enabled


@contextmanager
def _repeatable_cuda() -> Iterator[None]:
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    memory: Any = torch.utils.deterministic
    mode, fills = torch.get_deterministic_debug_mode(), memory.fill_uninitialized_memory
    torch.set_deterministic_debug_mode("warn")
    memory.fill_uninitialized_memory = False  # it would add a kernel to every allocation
    try:
        yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        memory.fill_uninitialized_memory = fills


@contextmanager
def naming_the_remedy(remedy: str) -> Iterator[None]:
    """For running out of memory, which only CUDA reports by a type of its own."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        signs = ("out of memory", "can't allocate memory", "not enough memory", "ALLOC_FAILED")
        is_typed = isinstance(error, MemoryError | torch.OutOfMemoryError)
        if is_typed or any(sign in str(error) for sign in signs):
            raise SeqloomError(f"Out of memory. {remedy}") from None
        raise


def choose_device(wanted: str) -> str:
    is_present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if wanted == "auto":
        return next(name for name, ask in is_present.items() if ask())
    if not is_present[wanted]():
        raise SeqloomError(f"The device is set to {wanted}, but torch finds no such device here.")
    return wanted


def choose_hardware(settings: LoopParameters, model: nn.Module) -> Hardware:
    device, precision = choose_device(settings.device), settings.precision
    if device == "mps" and settings.processes > 1:  # which has no collective operations
        device = "cpu"
    if precision == "auto":
        gains = _multiplied_weights(model) >= _MIN_BF16_WEIGHTS and has_fast_bf16(device)
        precision = "bf16" if gains else "fp32"
    threads = settings.threads or max(1, torch.get_num_threads() // settings.processes)
    return Hardware(device, precision, threads, settings.processes)


def has_fast_bf16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _multiplied_weights(model: nn.Module) -> int:
    layers = (layer for layer in model.modules() if isinstance(layer, nn.Linear | nn.RNNBase))
    weights = {weight for layer in layers for weight in layer.parameters()}
    # An output layer that is tied to the embedding belongs to the model itself.
    return sum(weight.numel() for weight in weights.union(model.parameters(recurse=False)))
