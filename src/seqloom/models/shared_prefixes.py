"""Running an LSTM over many short rows, once for each distinct prefix.

In a few thousand surnames, half of all positions repeat a prefix that another name has.
"""

import numpy as np
import torch
from torch import Tensor, nn

from seqloom.text.ragged import Ragged

_BLOCK = 1024  # prefixes whose gates fit in the processor's cache


def max_state(lstm: nn.LSTM, embeddings: Tensor, rows: Ragged, reverse: bool) -> Tensor:
    """[rows, hidden]: the maximum over time of a one-way layer's states, on the CPU."""
    input_weights, state_weights, input_bias, state_bias = lstm.parameters()
    # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid is four times as fast as its tanh.
    doubled = torch.tensor([1.0, 1.0, 2.0, 1.0]).repeat_interleave(lstm.hidden_size)
    token_gates = (embeddings @ input_weights.T + input_bias + state_bias) * doubled
    state_gates = state_weights.T * doubled

    result = torch.empty(len(rows), lstm.hidden_size)
    alive = np.arange(len(rows))
    prefixes = np.zeros_like(alive)  # each living row's place among the current prefixes
    states = torch.zeros(3, 1, lstm.hidden_size)  # [hidden, cell and best hidden; prefixes; size]
    states[2] = -torch.inf
    for time in range(rows.lengths.max()):
        lengths = rows.lengths[alive]
        tokens = rows.values[rows.starts[alive] + (lengths - 1 - time if reverse else time)]
        keys, prefixes = np.unique(prefixes * len(embeddings) + tokens, return_inverse=True)
        parents, last_tokens = map(torch.from_numpy, np.divmod(keys, len(embeddings)))
        states = states.index_select(1, parents)
        for block, ids in zip(states.split(_BLOCK, dim=1), last_tokens.split(_BLOCK), strict=True):
            _step(block, token_gates.index_select(0, ids), state_gates)
        ended = lengths == time + 1
        finals = states[2].index_select(0, torch.from_numpy(prefixes[ended]))
        result.index_copy_(0, torch.from_numpy(alive[ended]), finals)
        alive, prefixes = alive[~ended], prefixes[~ended]
    return result


def _step(states: Tensor, gates: Tensor, state_gates: Tensor) -> None:
    """One LSTM step, in place."""
    hidden, cell, best = states
    admit, keep, candidate, emit = gates.addmm_(hidden, state_gates).sigmoid_().chunk(4, dim=1)
    cell.mul_(keep).addcmul_(admit, candidate, value=2).sub_(admit)
    torch.mul(cell, 2, out=hidden).sigmoid_().mul_(2).sub_(1).mul_(emit)
    best.clamp_(min=hidden)
