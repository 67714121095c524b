"""A model's weights as plain arrays, and the way back."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from seqloom.storage.arrays import NamedArrays


def get_weights(model: nn.Module) -> NamedArrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in model.state_dict().items()}


def set_weights(model: nn.Module, weights: NamedArrays) -> None:
    model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


@contextmanager
def to_be_loaded() -> Iterator[None]:
    """For building a model whose weights are then set. The caller's random numbers stay."""
    with torch.random.fork_rng(devices=[]), _WithoutNormalDraws():
        yield


class _WithoutNormalDraws(TorchFunctionMode):
    """Filling the tagger's tables takes longer than loading them."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return None if func is nn.init.normal_ else func(*args, **kwargs or {})


def count_weights(model: nn.Module) -> int:
    return sum(weight.numel() for weight in model.parameters() if weight.requires_grad)


@torch.no_grad()
def start_from_vectors(embedding: Tensor, vectors: Tensor) -> None:
    """Put word vectors into an embedding of any width. Rows of zeros leave theirs as it is.

    They are centred, turned into its width (which keeps their angles, if it is wide enough), and
    scaled like the rows they replace.
    """
    known = vectors.any(dim=1)
    centred = vectors[known] - vectors[known].mean(dim=0)
    axes = torch.linalg.svd(centred, full_matrices=False).Vh[: embedding.shape[1]]
    turn = nn.init.orthogonal_(torch.empty(len(axes), embedding.shape[1]))
    rows = functional.normalize(centred @ axes.T @ turn, dim=1)
    embedding[known] = rows * embedding[known].norm(dim=1).mean()
