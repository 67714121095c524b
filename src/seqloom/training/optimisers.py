"""AdamW, Muon for the matrices of a network, and Adagrad for its large tables."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

# Each quintic, in turn, pulls singular values in (0.008, 2) nearer to 1 (Polar Express,
# Amsel et al. 2025).
_QUINTICS = (
    (4.043, -2.809, 0.500),
    (3.892, -2.772, 0.506),
    (3.286, -2.368, 0.464),
    (2.347, -1.710, 0.423),
)
_LARGEST_INPUT = 1.88  # short of 2, to leave room for bf16's rounding
_MOMENTUM = 0.95


def adamw(weights: Iterable[Any], weight_decay: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(weights, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)


class RowAdagrad(torch.optim.Optimizer):
    """For embeddings. With sparse gradients, a step costs only as much as the rows that it used.

    A row has one sum of squares, and steps by `gain` times the rate.
    """

    def __init__(self, tables: Iterable[nn.Parameter], gain: float) -> None:
        super().__init__(tables, {"lr": 0.0})
        self._gain = gain

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for table in group["params"]:
            state = self.state[table]
            if not state:
                state["squares"] = table.new_zeros(len(table))
            if table.grad.is_sparse:
                gradient = table.grad.coalesce()
                rows, values = gradient.indices()[0], gradient.values()
            else:
                rows, values = slice(None), table.grad
            state["squares"][rows] += values.square().mean(dim=1)
            steps = (state["squares"][rows] + 1e-16).rsqrt_().mul_(-self._gain * group["lr"])
            if table.grad.is_sparse:
                table.index_add_(0, rows, values * steps[:, None])
            else:
                table.addcmul_(values, steps[:, None])


class Muon(torch.optim.Optimizer):
    """Steps along the momentum with all its singular values made equal.

    torch's own works on one matrix at a time and always in bf16, which most CPUs only emulate.
    """

    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float, dtype: torch.dtype):
        by_shape: dict[torch.Size, list[nn.Parameter]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        groups = [{"params": alike} for alike in by_shape.values()]
        super().__init__(groups, {"lr": 0.0, "weight_decay": weight_decay})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])  # [alike, rows, columns]
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            ahead = gradients.lerp_(state["momentum"], _MOMENTUM)  # Nesterov's
            updates = orthogonalise(_of_norm(ahead, 1).to(self._dtype)).float()
            # A mean row of length 1 changes a layer's outputs alike, whatever its shape.
            updates = _of_norm(updates, updates.shape[1] ** 0.5)
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, updates.unbind(), alpha=group["lr"])


def orthogonalise(matrices: Tensor) -> Tensor:
    """[batch, rows, columns]: keep the singular vectors, and bring the values close to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    gram = matrices @ matrices.mT
    # The Gram matrix's norm bounds the largest singular value more tightly than the matrix's own.
    scale = _LARGEST_INPUT * gram.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12).rsqrt()
    matrices, gram = matrices * scale, gram * scale.square()
    for done, (linear, cubic, quintic) in enumerate(_QUINTICS):
        if done:
            gram = matrices @ matrices.mT
        terms = gram.baddbmm(gram, gram, beta=cubic, alpha=quintic)
        matrices = matrices.baddbmm(terms, matrices, beta=linear)
    return matrices


def _of_norm(matrices: Tensor, norm: float) -> Tensor:
    return matrices.mul_(norm / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-20))
