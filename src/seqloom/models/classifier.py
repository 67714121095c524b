"""The classifier's trained part: a recurrent encoder, a bag of n-grams, or both."""

from collections.abc import Iterable
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from seqloom.models.devices import batch_for, to_device
from seqloom.models.dropout import Dropout
from seqloom.models.recurrent import RecurrentEncoder
from seqloom.models.shared_prefixes import max_state
from seqloom.parameters import ClassifierParameters
from seqloom.text.alphabet import UNKNOWN
from seqloom.text.batching import prediction_batches
from seqloom.text.features import BAG, CHARACTERS, WORDS, Features, Vocabulary
from seqloom.text.ragged import Ids, Ragged

_PREDICTION_TOKENS = 4096
_GAIN = 2.0  # lets a bag of a few hundred n-grams learn at the rate that suits the encoder
_PRIOR_TEXTS = 3  # that are taken to have an n-gram at the labels' usual shares
# Fewer rows share too few prefixes to repay stepping in Python; more would only take memory.
_MIN_SHARING_ROWS, _MAX_SHARING_ROWS = 256, 32_768


class RecurrentClassifier(nn.Module):
    def __init__(self, model: ClassifierParameters, characters: int, labels: int) -> None:
        super().__init__()
        if model.embedding == "one_hot":
            self.embedding = nn.Embedding.from_pretrained(torch.eye(characters), freeze=True)
        else:
            self.embedding = nn.Embedding(characters, model.embedding_size)
        self.embedding_dropout = Dropout(model.embedding_dropout)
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
        size = batch_for(self.output.weight.device, _PREDICTION_TOKENS)
        for rows in prediction_batches(characters.lengths, size):
            scores[torch.from_numpy(rows)] = self._padded_scores(characters.take(rows)).cpu()
        return scores

    def _padded_scores(self, characters: Ragged) -> Tensor:
        device = self.output.weight.device
        ids = to_device(characters.padded().T, device)  # [time, batch]
        lengths = to_device(characters.lengths, device)
        states = self.encoder(
            self.embedding_dropout(self.embedding(ids)), lengths
        )  # [time, batch, width]
        padding = torch.arange(len(ids), device=device)[:, None] >= lengths
        # States lie between -1 and 1, so those lowered by 4 never win the maximum.
        pooled = states.add(padding[..., None].to(states.dtype), alpha=-4).amax(dim=0)
        scores: Tensor = self.output(self.dropout(pooled))
        return scores  # [batch, labels]


class BagClassifier(nn.Module):
    """A linear model of one column's n-grams, scaled so that long and short texts weigh alike."""

    importance: Tensor | None  # [n-grams]

    def __init__(self, model: ClassifierParameters, column: str, ngrams: int, labels: int) -> None:
        super().__init__()
        self.column = column
        self.weight = nn.Parameter(torch.zeros(ngrams, labels))
        self.bias = nn.Parameter(torch.zeros(labels))
        self.dropout = nn.Dropout(model.dropout)
        is_weighted = model.ngram_weights == "evidence"
        self.register_buffer("importance", torch.ones(ngrams) if is_weighted else None)

    def count(self, features: Features, labels: Ids) -> None:
        """An n-gram matters more if few training texts have it, and if they lean to one label."""
        if self.importance is None:
            return
        bag, shape = features[self.column].distinct(), self.weight.shape
        cells = bag.values * shape[1] + np.repeat(labels, bag.lengths)
        own = torch.from_numpy(np.bincount(cells, minlength=shape.numel())).view(shape).float()
        texts = own.sum(dim=1, keepdim=True)
        shares = (own.sum(dim=0) + 1) / (texts.sum() + shape[1])
        chances = own.add_(_PRIOR_TEXTS * shares).div_(texts + _PRIOR_TEXTS)
        leaning = chances.logit_(1e-6).sub_(shares.logit()).amax(dim=1).clamp(min=0)
        self.importance.copy_(leaning.sqrt() * ((len(bag) + 2) / (texts[:, 0] + 1)).log())

    def forward(self, features: Features) -> Tensor:
        bag = features[self.column] if self.importance is None else features[self.column].distinct()
        ids, starts, sizes = (
            to_device(each, self.weight.device) for each in (bag.values, bag.starts, bag.lengths)
        )
        shares = self.dropout(torch.ones(len(ids), device=ids.device))
        if self.importance is None:
            scale = sizes.clamp(min=1).rsqrt()[:, None]
        else:
            shares = shares * self.importance[ids]
            squares = functional.embedding_bag(
                ids, self.importance.square()[:, None], starts, mode="sum"
            )
            scale = _GAIN * squares.clamp(min=1).rsqrt()
        sums = functional.embedding_bag(
            ids, self.weight, starts, mode="sum", per_sample_weights=shares
        )
        return sums * scale + self.bias  # [batch, labels]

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
            self.members["ngrams"] = BagClassifier(model, BAG, len(vocabulary.indexes[BAG]), labels)
        if vocabulary.words:
            size = len(vocabulary.words.ngrams.index)
            self.members["word ngrams"] = BagClassifier(model, WORDS, size, labels)

    def count(self, training: Features, labels: Ids) -> None:
        for member in self.members.values():
            if isinstance(member, BagClassifier):
                member.count(training, labels)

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
        {name: features[name] for name in (CHARACTERS, BAG, WORDS) if name in features.columns}
    )
