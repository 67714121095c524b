"""Cross-entropy through a large output layer."""

from typing import Any

import torch
from torch import Tensor

# On a CPU, the scores of this many tokens stay in the cache while all passes run over them.
_CPU_ROWS, _GPU_ROWS = 512, 16_384


def output_loss(
    hidden: Tensor, weights: Tensor, truth: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """The summed loss of `hidden @ weights.T`, and the summed probability of the truth.

    `hidden` is [tokens, width], `weights` [outputs, width] and `truth` [tokens]. The whole
    [tokens, outputs] matrix is never held: each slice gives its gradients at once.
    """
    loss, probability = _OutputLoss.apply(hidden, weights, truth, smoothing)  # type: ignore[no-untyped-call]
    return loss, probability.detach()


class _OutputLoss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, hidden: Tensor, weights: Tensor, truth: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        rows = _CPU_ROWS if hidden.is_cpu else _GPU_ROWS
        hidden_gradients, weight_gradient = [], torch.zeros_like(weights)
        chosen, true_scores = [], []
        device = hidden.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else None
        slices, cast_weights = hidden.to(dtype=dtype).split(rows), weights.to(dtype=dtype)
        for states, labels in zip(slices, truth[:, None].split(rows), strict=True):
            scores = states @ cast_weights.T
            true_scores.append(scores.gather(1, labels).float())
            shares = scores.softmax(dim=1, dtype=torch.float32)
            chosen.append(shares.gather(1, labels))
            errors = shares.scatter_(1, labels, chosen[-1] - (1 - smoothing)).to(scores.dtype)
            hidden_gradients.append(errors @ cast_weights)
            weight_gradient += errors.T @ states

        # The smoothing's share is linear in the scores, so it needs only the mean output weight.
        mean_weight, summed_states = weights.mean(dim=0), hidden.sum(dim=0, dtype=torch.float32)
        probabilities = torch.cat(chosen)
        above_mean = torch.cat(true_scores).sum() - (summed_states * mean_weight).sum()
        context.save_for_backward(
            torch.cat(hidden_gradients) - smoothing * mean_weight,
            weight_gradient - smoothing / len(weights) * summed_states,
        )
        loss = smoothing * above_mean - probabilities.clamp(min=1e-37).log().sum()
        return loss, probabilities.sum()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, None]:
        for_hidden, for_weights = context.saved_tensors
        return for_hidden * gradients[0], for_weights * gradients[0], None, None
