"""The recurrent encoder-decoder."""

from typing import cast

import torch
from torch import Tensor, nn

from seqloom.models.attention import Attention
from seqloom.models.dropout import Dropout
from seqloom.models.recurrent import CELLS, RecurrentEncoder, recur
from seqloom.models.seq2seq import Seq2Seq, State
from seqloom.parameters import Cell, Seq2SeqModelParameters
from seqloom.text.ragged import PAD


class RecurrentSeq2Seq(Seq2Seq):
    """Attends after the recurrence and not inside it, so known inputs run through in one call."""

    def __init__(
        self, settings: Seq2SeqModelParameters, pieces: int, outputs: int, positions: int
    ) -> None:
        width, rate = settings.width, settings.dropout or 0
        encoder_layers, layers = settings.layers
        super().__init__(pieces, outputs, width)
        cell = cast(Cell, settings.architecture)
        self.ahead = width // 2 if settings.bidirectional else width
        self.encoder = RecurrentEncoder(
            cell, width, self.ahead, encoder_layers, settings.bidirectional, rate
        )
        self.self_attention = (
            Attention("general", "soft", width) if settings.self_attention else None
        )
        self.attention = (
            Attention(settings.attention, settings.attention_weights, width, positions)
            if settings.attention != "none"
            else None
        )
        self.bridge = nn.Linear(width, layers * width)
        self.decoder = CELLS[cell](width, width, layers, dropout=rate if layers > 1 else 0)
        self.combine = nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(rate)

    def start(self, source: Tensor) -> State:
        padding = source == PAD
        lengths, rows = (~padding).sum(dim=1), torch.arange(len(source), device=source.device)
        states = self.encoder(self.dropout(self.embed(source.T)), lengths).transpose(0, 1)
        if self.self_attention:
            weights = self.self_attention(states, self.self_attention.of_key(states), padding)
            states = states + weights @ states
        # Where each direction has read the whole sentence.
        ends = [states[rows, lengths - 1, : self.ahead], states[:, 0, self.ahead :]]
        summary = torch.cat(ends, dim=1)
        hidden = self.bridge(summary).tanh().unflatten(1, (-1, self.width))  # [.., layers, width]
        cache = (hidden, torch.zeros_like(hidden))[: 1 + isinstance(self.decoder, nn.LSTM)]
        owners = torch.arange(len(source))
        if self.attention is None:
            return State((summary[:, None],), cache, owners)
        return State((states, self.attention.of_key(states), padding), cache, owners)

    def advance(self, state: State, tokens: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        queries, cache = self._recur(tokens[:, None], state.cache)
        context = state.collect(self._attend(state.spread(queries[:, 0]), state.memory)[0])
        return self._combine(queries[:, 0], context), cache

    def forward(self, source: Tensor, inputs: Tensor) -> Tensor:
        state = self.start(source)
        queries, _ = self._recur(inputs, state.cache)
        return self._combine(queries, self._attend(queries, state.memory)[0])

    def alignment(self, source: Tensor, inputs: Tensor) -> Tensor | None:
        state = self.start(source)
        return self._attend(self._recur(inputs, state.cache)[0], state.memory)[1]

    def _recur(
        self, inputs: Tensor, cache: tuple[Tensor, ...]
    ) -> tuple[Tensor, tuple[Tensor, ...]]:
        """[rows, time] -> the top layer's states, and for the location score also the inputs."""
        embedded = self.dropout(self.embed(inputs.T))
        hidden = tuple(tensor.transpose(0, 1).contiguous() for tensor in cache)
        states, last = recur(self.decoder, embedded, hidden)
        if self.attention and self.attention.score == "location":
            states = torch.cat([states, embedded], dim=-1)
        cache = tuple(tensor.transpose(0, 1) for tensor in (last if len(hidden) == 2 else [last]))
        return states.transpose(0, 1), cache

    def _attend(self, queries: Tensor, memory: tuple[Tensor, ...]) -> tuple[Tensor, Tensor | None]:
        if self.attention is None:
            return memory[0].expand(-1, queries.shape[1], -1), None
        values, keys, padding = memory
        weights = self.attention(queries, keys, padding)
        return weights @ values, weights

    def _combine(self, queries: Tensor, context: Tensor) -> Tensor:
        joined = torch.cat([queries[..., : self.width], context], dim=-1)
        hidden: Tensor = self.norm(self.combine(self.dropout(joined)).tanh())
        return hidden
