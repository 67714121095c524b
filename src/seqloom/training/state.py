"""The optimiser's and the random generator's state as plain arrays, and the way back."""

from collections.abc import Iterator
from types import ModuleType

import torch
from torch.optim import Optimizer

from seqloom.storage.arrays import NamedArrays, under


def get_optimiser_state(optimisers: list[Optimizer]) -> NamedArrays:
    return {
        f"{first + index}.{name}": tensor.cpu().numpy().copy()
        for first, optimiser, _ in _numbered(optimisers)
        for index, state in optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }


def set_optimiser_state(optimisers: list[Optimizer], arrays: NamedArrays) -> None:
    for first, optimiser, count in _numbered(optimisers):
        state = {
            index: {name: torch.tensor(array) for name, array in found.items()}
            for index in range(count)
            if (found := under(f"{first + index}.", arrays))
        }
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _numbered(optimisers: list[Optimizer]) -> Iterator[tuple[int, Optimizer, int]]:
    """The weights are numbered through all optimisers: each one's first number, and its count."""
    first = 0
    for optimiser in optimisers:
        count = sum(len(group["params"]) for group in optimiser.param_groups)
        yield first, optimiser, count
        first += count


def get_random_state(device: str) -> NamedArrays:
    """The CPU's too: what shapes a batch is drawn there."""
    return {each: _generator_of(each).get_rng_state().numpy() for each in {"cpu", device}}


def set_random_state(device: str, arrays: NamedArrays) -> None:
    # One kind of device cannot take up another's generator.
    for each in {"cpu", device} & arrays.keys():
        _generator_of(each).set_rng_state(torch.tensor(arrays[each]))


def _generator_of(device: str) -> ModuleType:
    return torch if device == "cpu" else torch.get_device_module(device)
