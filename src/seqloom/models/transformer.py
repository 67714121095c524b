"""The Transformer: pre-norm, with a fixed bias by distance in self-attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqloom.models.dropout import Dropout
from seqloom.models.seq2seq import Seq2Seq, State
from seqloom.parameters import Seq2SeqModelParameters
from seqloom.text.ragged import PAD


def _linear(inputs: int, outputs: int, zero: bool = False) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=False)
    if zero:  # each block starts as the identity
        nn.init.zeros_(layer.weight)
    return layer


def _attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """Each [batch, time, heads, size], and a bias [.., heads, queries, keys] -> [.., width]"""
    queries, keys, values = (tensor.transpose(1, 2) for tensor in (queries, keys, values))
    # torch's own is five times slower in bf16 on a CPU, and its gradients on a GPU do not repeat.
    if queries.dtype == torch.bfloat16 if queries.is_cpu else queries.requires_grad:
        mixed = _weights(queries, keys, bias).to(values.dtype) @ values
    else:
        bias = bias.to(queries.dtype)
        mixed = functional.scaled_dot_product_attention(queries, keys, values, bias)
    return mixed.transpose(1, 2).flatten(2)


def _weights(queries: Tensor, keys: Tensor, bias: Tensor) -> Tensor:
    """Each [batch, heads, time, size] -> [batch, heads, queries, keys]"""
    return bias.add(queries @ keys.mT, alpha=keys.shape[-1] ** -0.5).softmax(dim=-1)


class _Projection(nn.Module):
    """[..., width] -> `parts` tensors of [..., heads, size]"""

    def __init__(self, settings: Seq2SeqModelParameters, parts: int) -> None:
        super().__init__()
        self.linear = _linear(settings.width, parts * settings.width)
        self.shape = (parts, settings.heads, -1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, ...]:
        parts: tuple[Tensor, ...] = self.linear(inputs).unflatten(-1, self.shape).unbind(-3)
        return parts


class _Layer(nn.Module):
    def __init__(self, settings: Seq2SeqModelParameters) -> None:
        super().__init__()
        width, inner = settings.width, settings.feed_forward
        self.own = nn.Sequential(nn.LayerNorm(width), _Projection(settings, 3))
        self.own_output = _linear(width, width, zero=True)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            _linear(width, inner),
            nn.ReLU(inplace=True),
            _linear(inner, width, zero=True),
        )
        self.dropout = Dropout(settings.dropout or 0)

    def add(self, states: Tensor, block: nn.Module, inputs: Tensor) -> Tensor:
        change: Tensor = self.dropout(block(inputs))
        return states + change

    def attend_to_itself(self, states: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = self.own(states)
        return self.add(states, self.own_output, _attend(queries, keys, values, bias))

    def transform(self, states: Tensor) -> Tensor:
        return self.add(states, self.feed_forward, states)


class _DecoderLayer(_Layer):
    def __init__(self, settings: Seq2SeqModelParameters) -> None:
        super().__init__(settings)
        self.query = nn.Sequential(nn.LayerNorm(settings.width), _Projection(settings, 1))
        self.source = _Projection(settings, 2)
        self.source_output = _linear(settings.width, settings.width, zero=True)


class Transformer(Seq2Seq):
    frequencies: Tensor
    decoder_slopes: Tensor
    encoder_slopes: Tensor
    encoder_centres: Tensor

    def __init__(self, settings: Seq2SeqModelParameters, pieces: int, outputs: int) -> None:
        width, heads = settings.width, settings.heads
        super().__init__(pieces, outputs, width)
        self.encoder = [_Layer(settings) for _ in range(settings.layers[0])]
        self.decoder = [_DecoderLayer(settings) for _ in range(settings.layers[1])]
        self.layers = nn.ModuleList([*self.encoder, *self.decoder])
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        # At full size, a tied output layer starts out sure that each token repeats.
        nn.init.constant_(self.decoder_norm.weight, 0.5)
        self.dropout = Dropout(settings.dropout or 0)

        # Heads range from near-sighted to far-sighted. In the encoder one looks a word back and
        # one a word ahead, which saves it from learning word order from the positions alone.
        sided = min(2, heads - 1)
        slopes = 2 ** -torch.linspace(0, 6, heads)
        far = 2 ** -torch.linspace(6, 3, heads - sided)
        for name, values in {
            "frequencies": 1000 ** -torch.linspace(0, 1, width // 2),
            "decoder_slopes": slopes,
            "encoder_slopes": torch.cat([torch.ones(sided), far]),
            "encoder_centres": torch.tensor([-1.0, 1.0][:sided] + [0.0] * (heads - sided)),
        }.items():
            self.register_buffer(name, values)

    def start(self, source: Tensor) -> State:
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None]
        offsets = self._offsets(source.shape[1]) - self.encoder_centres[:, None, None]
        bias = padding - offsets.abs() * self.encoder_slopes[:, None, None]
        states = self._embed_from(0, source)
        for layer in self.encoder:
            states = layer.transform(layer.attend_to_itself(states, bias))
        states = self.encoder_norm(states)
        keys_and_values = [tensor for layer in self.decoder for tensor in layer.source(states)]
        return State((padding, *keys_and_values), (), torch.arange(len(source)))

    def advance(self, state: State, tokens: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        states = self._embed_from(state.length, tokens[:, None])[:, 0]  # [hypotheses, width]
        distances = torch.arange(state.length, -1, -1, device=tokens.device)
        bias = -distances[:, None] * self.decoder_slopes  # [time, heads]
        cache: list[Tensor] = []
        for depth, layer in enumerate(self.decoder):
            query, keys, values = layer.own(states[:, None])
            if state.cache:
                keys = torch.cat([state.cache[2 * depth], keys], dim=1)
                values = torch.cat([state.cache[2 * depth + 1], values], dim=1)
            cache += [keys, values]
            mixed = _attend(query, keys, values, bias.T[None, :, None])[:, 0]
            states = layer.add(states, layer.own_output, mixed)
            # A sentence's hypotheses attend together, as if they were positions of one target.
            queries = state.spread(layer.query(states)[0])
            mixed = state.collect(_attend(queries, *self._source(state, depth)))
            states = layer.transform(layer.add(states, layer.source_output, mixed))
        return self.decoder_norm(states), tuple(cache)

    def forward(self, source: Tensor, inputs: Tensor) -> Tensor:
        hidden: Tensor = self.decoder_norm(self._decode(self.start(source), inputs)[0])
        return hidden

    def alignment(self, source: Tensor, inputs: Tensor) -> Tensor:
        """The mean over the last layer's heads."""
        state = self.start(source)
        queries = self._decode(state, inputs)[1]
        keys, _, padding = self._source(state, len(self.decoder) - 1)
        return _weights(queries.transpose(1, 2), keys.transpose(1, 2), padding).mean(dim=1)

    def _decode(self, state: State, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The last layer's states, and its queries to the source."""
        offsets = self._offsets(inputs.shape[1])
        bias = (offsets * self.decoder_slopes[None, :, None, None]).masked_fill(
            offsets > 0, -torch.inf
        )
        states = self._embed_from(0, inputs)
        for depth, layer in enumerate(self.decoder):
            states = layer.attend_to_itself(states, bias)
            (queries,) = layer.query(states)
            mixed = _attend(queries, *self._source(state, depth))
            states = layer.transform(layer.add(states, layer.source_output, mixed))
        return states, queries

    @staticmethod
    def _source(state: State, depth: int) -> tuple[Tensor, Tensor, Tensor]:
        """One layer's keys and values, and the bias that hides padding."""
        return state.memory[1 + 2 * depth], state.memory[2 + 2 * depth], state.memory[0]

    def _embed_from(self, first: int, tokens: Tensor) -> Tensor:
        positions = torch.arange(first, first + tokens.shape[1], device=tokens.device)
        angles = positions[:, None] * self.frequencies
        states: Tensor = self.dropout(
            self.embed(tokens) + torch.cat([angles.sin(), angles.cos()], dim=1)
        )
        return states

    def _offsets(self, length: int) -> Tensor:
        """[queries, keys]: how far each key lies ahead of each query."""
        positions = torch.arange(length, device=self.embedding.device)
        return positions - positions[:, None]
