"""The classic ways to score source positions, and to turn scores into weights."""

import torch
from torch import Tensor, nn

from seqloom.parameters import Score, Weighting

# Its tensor has a vector for each pair of positions, so it is kept narrow.
_ADDITIVE_SIZE = 64


class Attention(nn.Module):
    def __init__(self, score: Score, weighting: Weighting, width: int, positions: int = 0) -> None:
        """`positions` is the longest source, which only the location score needs."""
        super().__init__()
        self.score, self.weighting = score, weighting
        self.of_query: nn.Module = nn.Identity()
        self.of_key: nn.Module = nn.Identity()
        if score == "location":
            self.of_query = nn.Linear(2 * width, positions)
        elif score == "additive":
            # One linear map of [query, key], in two halves so that the keys' is done once.
            self.of_query = nn.Linear(width, _ADDITIVE_SIZE)
            self.of_key = nn.Linear(width, _ADDITIVE_SIZE, bias=False)
        elif score == "general":
            self.of_key = nn.Linear(width, width, bias=False)

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        """[batch, time, ..] and keys [batch, source, ..] from `of_key` -> [batch, time, source]"""
        mapped: Tensor = self.of_query(queries)
        if self.score == "location":
            return mapped[..., : keys.shape[1]]
        if self.score == "additive":
            return (mapped[:, :, None] + keys[:, None]).tanh().sum(dim=-1)
        products = mapped @ keys.mT
        return products * float(keys.shape[-1] ** -0.5) if self.score == "scaled_dot" else products

    def forward(self, queries: Tensor, keys: Tensor, padding: Tensor) -> Tensor:
        """Weights [batch, time, source] that sum to 1, and are 0 where `padding` is true."""
        scores = self.scores(queries, keys).float().masked_fill(padding[:, None], -torch.inf)
        soft = scores.softmax(dim=-1)
        if self.weighting == "soft":
            return soft
        # Only training samples: a translation must not change from one call to the next.
        if self.weighting == "sample" and self.training:
            scores = scores - torch.empty_like(scores).exponential_().clamp_(min=1e-20).log()
        hard = torch.arange(scores.shape[-1], device=scores.device) == scores.argmax(
            -1, keepdim=True
        )
        # Straight through: the value is the hard choice's, the gradient the soft weights'.
        return hard + (soft - soft.detach())
