"""The optimiser's and the random generator's state as plain arrays, and the way back."""

from types import ModuleType

import torch

from seqloom.storage.arrays import NamedArrays, under


def get_optimiser_state(optimiser: torch.optim.Optimizer) -> NamedArrays:
    return {
        f"{index}.{name}": tensor.cpu().numpy().copy()
        for index, state in optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }


def set_optimiser_state(optimiser: torch.optim.Optimizer, arrays: NamedArrays) -> None:
    state = {
        int(index): {name: torch.tensor(a) for name, a in under(f"{index}.", arrays).items()}
        for index in {name.partition(".")[0] for name in arrays}
    }
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def get_random_state(device: str) -> NamedArrays:
    return {device: _generator_of(device).get_rng_state().numpy()}


def set_random_state(device: str, arrays: NamedArrays) -> None:
    # One kind of device cannot take up another's generator.
    if device in arrays:
        _generator_of(device).set_rng_state(torch.tensor(arrays[device]))


def _generator_of(device: str) -> ModuleType:
    return torch if device == "cpu" else torch.get_device_module(device)
