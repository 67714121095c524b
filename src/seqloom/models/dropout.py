"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Spends one random byte on each element, so the rate is rounded to a 256th.

    torch's own draws a whole number for each, and takes over four times as long.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.threshold = min(255, round(rate * 256))

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.threshold):
            return inputs
        if not inputs.is_cpu:
            return nn.functional.dropout(inputs, self.threshold / 256)
        count = inputs.numel()
        draws = inputs.new_empty(-(-count // 8), dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[:count].view(inputs.shape).ge_(self.threshold)
        return inputs * kept.to(inputs.dtype).mul_(256 / (256 - self.threshold))
