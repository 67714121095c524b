"""A model's weights as plain arrays, and the way back."""

import torch
from torch import nn

from seqloom.storage.arrays import NamedArrays


def get_weights(model: nn.Module) -> NamedArrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in model.state_dict().items()}


def set_weights(model: nn.Module, weights: NamedArrays) -> None:
    model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
