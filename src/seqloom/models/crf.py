"""A linear-chain conditional random field over tags of which only some may follow each other."""

import torch
from torch import Tensor, nn

from seqloom.text.spans import OUTSIDE, allowed_moves

# Products of probabilities are quicker than sums of logarithms, and this keeps them above zero.
_LEAST_SCORE = -40.0


class Crf(nn.Module):
    allowed: Tensor

    def __init__(self, types: int) -> None:
        super().__init__()
        self.register_buffer("allowed", torch.from_numpy(allowed_moves(types)), persistent=False)
        self.moves = nn.Parameter(torch.zeros(self.allowed.shape))  # [from, to]

    def transitions(self) -> Tensor:
        return self.moves.masked_fill(~self.allowed, -torch.inf)

    def forward(self, scores: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
        """The summed negative log-likelihood of `tags`, which are OUTSIDE on padding.

        `scores` is [time, batch, tags], and `tags` is [time, batch].
        """
        with torch.autocast(scores.device.type, enabled=False):
            scores = scores.float().log_softmax(dim=2).clamp(min=_LEAST_SCORE)
            time = torch.arange(len(tags) + 1, device=tags.device)[:, None]
            framed = nn.functional.pad(tags, (0, 0, 1, 1), value=OUTSIDE)
            steps = (framed[:-1] * len(self.moves) + framed[1:]).flatten()
            taken = self.moves.new_zeros(self.moves.numel())
            taken.index_add_(0, steps, (time <= lengths).flatten().float())
            inside = time[:-1] < lengths
            own = (scores.gather(2, tags[..., None])[..., 0] * inside).sum()
            return self._log_totals(scores, lengths, inside) - own - taken @ self.moves.flatten()

    def _log_totals(self, scores: Tensor, lengths: Tensor, inside: Tensor) -> Tensor:
        """The forward algorithm, rescaled at each step."""
        moves = self.transitions().exp()
        reaching = moves[OUTSIDE]
        totals, leaving = [], []
        for chances in scores.exp().unbind():  # [batch, tags]
            paths = reaching * chances
            totals.append(paths.sum(dim=1, keepdim=True))
            reaching = (paths / totals[-1]) @ moves
            leaving.append(reaching)
        last = torch.stack(leaving)[..., OUTSIDE].gather(0, lengths[None] - 1)
        return (torch.stack(totals)[..., 0].log() * inside).sum() + last.log().sum()
