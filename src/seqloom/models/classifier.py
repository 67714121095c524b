"""The classifier's trained part: a recurrent encoder, a bag of n-grams, or both."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from seqloom.models.recurrent import RecurrentEncoder
from seqloom.models.shared_prefixes import max_state
from seqloom.parameters import ClassifierParameters
from seqloom.text.alphabet import UNKNOWN
from seqloom.text.batching import prediction_batches
from seqloom.text.features import BAG, CHARACTERS, Features, Vocabulary
from seqloom.text.ragged import Ragged

_PREDICTION_TOKENS = 4096
# Fewer rows share too few prefixes to repay stepping in Python; more would only take memory.
_MIN_SHARING_ROWS, _MAX_SHARING_ROWS = 256, 32_768


class RecurrentClassifier(nn.Module):
    def __init__(self, model: ClassifierParameters, characters: int, labels: int) -> None:
        super().__init__()
        if model.embedding == "one_hot":
            self.embedding = nn.Embedding.from_pretrained(torch.eye(characters), freeze=True)
        else:
            self.embedding = nn.Embedding(characters, model.embedding_size)
        self.encoder = RecurrentEncoder(
            model.cell,
            self.embedding.embedding_dim,
            model.hidden_size,
            model.layers,
            model.bidirectional,
            model.dropout,
        )
        self.dropout = nn.Dropout(model.dropout)
        self.output = nn.Linear(self.encoder.output_size, labels)
        self._is_one_lstm_layer = (model.cell, model.layers) == ("lstm", 1)

    def forward(self, features: Features) -> Tensor:
        return self._padded_scores(_known_characters(features))

    def predict(self, features: Features) -> Tensor:
        characters = _known_characters(features)
        shares_prefixes = _MIN_SHARING_ROWS <= len(characters) <= _MAX_SHARING_ROWS
        if shares_prefixes and self._is_one_lstm_layer and self.output.weight.is_cpu:
            layers = cast(list[nn.LSTM], [*self.encoder.ahead, *self.encoder.back])
            pooled = [
                max_state(layer, self.embedding.weight, characters, reverse=bool(place))
                for place, layer in enumerate(layers)
            ]
            return cast(Tensor, self.output(torch.cat(pooled, dim=1)))
        scores = torch.empty(len(characters), self.output.out_features)
        for rows in prediction_batches(characters.lengths, _PREDICTION_TOKENS):
            scores[torch.from_numpy(rows)] = self._padded_scores(characters.take(rows)).cpu()
        return scores

    def _padded_scores(self, characters: Ragged) -> Tensor:
        device = self.output.weight.device
        ids = torch.as_tensor(characters.padded().T, device=device)  # [time, batch]
        lengths = torch.as_tensor(characters.lengths, device=device)
        states = self.encoder(self.embedding(ids), lengths)  # [time, batch, width]
        padding = torch.arange(len(ids), device=device)[:, None] >= lengths
        # States lie between -1 and 1, so those lowered by 4 never win the maximum.
        pooled = states.add(padding[..., None].to(states.dtype), alpha=-4).amax(dim=0)
        scores: Tensor = self.output(self.dropout(pooled))
        return scores  # [batch, labels]


class BagClassifier(nn.Module):
    """A linear model of n-gram counts, scaled so that long and short texts weigh alike."""

    def __init__(self, model: ClassifierParameters, ngrams: int, labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(ngrams, labels))
        self.bias = nn.Parameter(torch.zeros(labels))
        self.dropout = nn.Dropout(model.dropout)

    def forward(self, features: Features) -> Tensor:
        bag, device = features[BAG], self.weight.device
        ids = torch.as_tensor(bag.values, device=device)
        sums = functional.embedding_bag(
            ids,
            self.weight,
            torch.as_tensor(bag.starts, device=device),
            mode="sum",
            per_sample_weights=self.dropout(torch.ones(len(ids), device=device)),
        )
        sizes = torch.as_tensor(bag.lengths, device=device).clamp(min=1)
        return sums * sizes.rsqrt()[:, None] + self.bias  # [batch, labels]

    def predict(self, features: Features) -> Tensor:
        return self.forward(features).cpu()


class ClassifierNetwork(nn.Module):
    """Each member scores the labels by itself; `Ensemble` weighs their scores."""

    def __init__(self, model: ClassifierParameters, vocabulary: Vocabulary) -> None:
        super().__init__()
        labels = len(vocabulary.labels)
        self.members = nn.ModuleDict()
        if model.encoder != "ngrams":
            self.members["recurrent"] = RecurrentClassifier(model, len(vocabulary.letters), labels)
        if model.encoder != "recurrent":
            self.members["ngrams"] = BagClassifier(model, len(vocabulary.indexes[BAG]), labels)

    def forward(self, features: Features) -> Tensor:
        """[batch, labels, members]: log-likelihoods, up to a constant for each row."""
        return torch.stack([member(features).float() for member in self.members.values()], dim=-1)

    @torch.no_grad()
    def predict(self, features: Features) -> Tensor:
        """`forward` for any number of rows, without dropout, with the result on the CPU."""
        self.eval()
        members = cast(Iterable[RecurrentClassifier | BagClassifier], self.members.values())
        return torch.stack([member.predict(features) for member in members], dim=-1)


def _known_characters(features: Features) -> Ragged:
    """Training never shows UNKNOWN, so the network has no idea of it."""
    return features[CHARACTERS].keep(features[CHARACTERS].values != UNKNOWN)


def inputs_of(features: Features) -> Features:
    """The columns that the network reads, so that batches do not copy the others."""
    return Features(
        {name: features[name] for name in (CHARACTERS, BAG) if name in features.columns}
    )
