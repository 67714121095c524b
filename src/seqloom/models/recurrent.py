"""The recurrent encoder."""

from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqloom.parameters import Cell
from seqloom.text.batching import usual_size

_SMALL_BATCH = 2048  # positions

CELLS: dict[Cell, type[nn.RNN | nn.LSTM | nn.GRU]] = {
    "rnn": nn.RNN,
    "lstm": nn.LSTM,
    "gru": nn.GRU,
}


def recur(cell: nn.Module, inputs: Tensor, hidden: tuple[Tensor, ...] = ()) -> tuple[Tensor, Any]:
    """Call an RNN, LSTM or GRU, from zeros or from its `hidden` states."""
    with ExitStack() as settings:
        if inputs.is_cuda:
            # Autocast gives cuDNN fp16 whatever was asked for, in which small gradients vanish.
            settings.enter_context(torch.autocast("cuda", enabled=False))
            inputs, hidden = inputs.float(), tuple(each.float() for each in hidden)
            if cell.training and cell.dropout:  # cuDNN's has a state that no checkpoint holds
                settings.enter_context(torch.backends.cudnn.flags(enabled=False))
        states, last = cell(inputs, hidden[0] if len(hidden) == 1 else hidden or None)
    return states, last


class RecurrentEncoder(nn.Module):
    """Stacked RNN, LSTM or GRU layers whose states never depend on padding.

    The backward direction reads each row reversed within its own length, so padding comes last
    both ways. Packed sequences would do the same, but miss torch's fused CPU kernel.
    """

    def __init__(
        self,
        cell: Cell,
        input_size: int,
        hidden_size: int,
        layers: int,
        bidirectional: bool,
        dropout: float,
    ) -> None:
        super().__init__()
        self.output_size = hidden_size * (2 if bidirectional else 1)
        input_sizes = [input_size] + [self.output_size] * (layers - 1)
        self.ahead = nn.ModuleList(CELLS[cell](size, hidden_size) for size in input_sizes)
        self.back = nn.ModuleList(
            CELLS[cell](size, hidden_size) for size in input_sizes if bidirectional
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """[time, batch, input] -> [time, batch, output]. States on padding mean nothing."""
        steps, batch = inputs.shape[:2]
        if not (torch.is_inference_mode_enabled() and steps * batch <= _SMALL_BATCH):
            return self._states(inputs, lengths)
        # oneDNN compiles and keeps a kernel for each shape, and a server's batches come in all.
        more_steps, more_rows = usual_size(steps) - steps, usual_size(batch) - batch
        padded = functional.pad(inputs, (0, 0, 0, more_rows, 0, more_steps))
        return self._states(padded, functional.pad(lengths, (0, more_rows)))[:steps, :batch]

    def _states(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        steps, batch = inputs.shape[:2]
        time = torch.arange(steps, device=inputs.device)[:, None]
        mirrored = torch.where(time < lengths, lengths - 1 - time, time)  # [time, batch]
        places = (mirrored * batch + torch.arange(batch, device=inputs.device)).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, places).view(steps, batch, -1)

        for depth, ahead in enumerate(self.ahead):
            if depth:
                inputs = self.dropout(inputs)
            states = recur(ahead, inputs)[0]
            if self.back:
                back = recur(self.back[depth], reverse(inputs))[0]
                states = torch.cat([states, reverse(back)], dim=-1)
            inputs = states
        return inputs
