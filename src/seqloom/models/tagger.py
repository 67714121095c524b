"""The tagger's network: embeddings of each character's ids, a bidirectional encoder and a CRF."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding

from seqloom.models.crf import Crf
from seqloom.models.devices import batch_for, to_device
from seqloom.models.dropout import Dropout
from seqloom.models.recurrent import RecurrentEncoder
from seqloom.parameters import TaggerModelParameters
from seqloom.text.batching import prediction_batches, windows
from seqloom.text.character_features import COLUMNS, TaggerVocabulary
from seqloom.text.ragged import Ids
from seqloom.text.segmenting.profiles import dictionary_profiles

LARGE_TABLES = ("characters", "bigrams", "words")
LONGEST_PIECE = 256  # characters that the encoder reads at once
_MARGIN = 32  # of a longer text's windows, read only as context
_PREDICTION_TOKENS = 4096


class TaggerNetwork(nn.Module):
    of_characters: Tensor
    of_bigrams: Tensor

    def __init__(self, model: TaggerModelParameters, vocabulary: TaggerVocabulary) -> None:
        super().__init__()
        # The small tables' rows are added up, and the others stand side by side.
        widths = dict.fromkeys(["bigrams", "words"], -(-model.embedding_size // 2))
        self.tables = nn.ModuleDict(
            {
                name: nn.Embedding(size, widths.get(name, model.embedding_size))
                for name, size in vocabulary.sizes.items()
            }
        )
        for table in self.tables.parameters():
            nn.init.normal_(table, std=0.1)
        characters, bigrams = (torch.from_numpy(each.rows) for each in dictionary_profiles())
        self.register_buffer("of_characters", characters, persistent=False)
        self.register_buffer("of_bigrams", bigrams, persistent=False)
        figures = characters.shape[1] + 2 * bigrams.shape[1]
        self.profile = nn.Linear(figures, model.embedding_size, bias=False)
        width = 2 * model.embedding_size + 3 * widths["words"]
        self.encoder = RecurrentEncoder(
            model.cell, width, model.hidden_size, model.layers, True, model.dropout
        )
        self.dropout = Dropout(model.dropout)
        self.output = nn.Linear(self.encoder.output_size, 1 + 4 * len(vocabulary.types))
        self.crf = Crf(len(vocabulary.types))

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """[time, batch, columns of `encode`] -> [time, batch, tags]"""
        *learned, character, before, after = ids.unbind(2)
        parts = [self.tables[name](column) for name, column in zip(COLUMNS, learned, strict=True)]
        rows = [
            (character, self.of_characters),
            (before, self.of_bigrams),
            (after, self.of_bigrams),
        ]
        parts[0] = parts[0] + self.profile(torch.cat([embedding(*each) for each in rows], dim=2))
        apart = sum(name in LARGE_TABLES for name in COLUMNS)
        inputs = torch.cat([*parts[:apart], sum(parts[apart + 1 :], parts[apart])], dim=2)
        scores: Tensor = self.output(self.dropout(self.encoder(self.dropout(inputs), lengths)))
        return scores

    @torch.no_grad()
    def predict(self, ids: NDArray[np.int32], lengths: Ids) -> NDArray[np.float32]:
        """[characters of all texts, tags], for texts of any length."""
        self.eval()
        scores = np.empty((len(ids), self.output.out_features), np.float32)
        places, is_kept = windows(lengths, LONGEST_PIECE, _MARGIN)
        device = self.output.weight.device
        for rows in prediction_batches(places.lengths, batch_for(device, _PREDICTION_TOKENS)):
            batch = places.take(rows)
            grid, kept = batch.padded().T, is_kept.take(rows).padded().T > 0
            inputs = (to_device(each, device) for each in (ids[grid], batch.lengths))
            scores[grid[kept]] = self(*inputs).cpu().numpy()[kept]
        return scores
