import numpy as np
import pytest
import torch
from support import parameters, sample_names, small_data
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from seqloom.models.classifier import ClassifierNetwork
from seqloom.models.recurrent import RecurrentEncoder
from seqloom.text.normalise import normalise


@pytest.mark.parametrize("cell", ["rnn", "lstm", "gru"])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("layers", [1, 2])
def test_encoder_equals_torch_on_packed_sequences(cell, bidirectional, layers):
    torch.manual_seed(0)
    encoder = RecurrentEncoder(cell, 5, 7, layers, bidirectional, dropout=0.0)
    reference = getattr(nn, cell.upper())(5, 7, layers, bidirectional=bidirectional)
    reference.load_state_dict(
        {
            f"{name[:-1]}{depth}{suffix}": weight
            for suffix, stack in (("", encoder.ahead), ("_reverse", encoder.back))
            for depth, layer in enumerate(stack)
            for name, weight in layer.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(6, 4, 5), torch.tensor([2, 6, 1, 4])
    packed = pack_padded_sequence(inputs, lengths, enforce_sorted=False)
    inside = torch.arange(6)[:, None] < lengths
    expected = pad_packed_sequence(reference(packed)[0])[0]
    torch.testing.assert_close(encoder(inputs, lengths)[inside], expected[inside])


@pytest.mark.parametrize(
    "model",
    [
        {},
        {"bidirectional": False, "embedding": "one_hot"},
        {"cell": "gru", "layers": 2, "encoder": "both"},
        {"cell": "rnn"},
        {"encoder": "ngrams"},
    ],
    ids=str,
)
def test_a_score_does_not_depend_on_the_other_rows(model):
    """The whole sample takes the LSTM's shared-prefix path; a single row has no padding at all."""
    settings = parameters(model).model
    vocabulary, _ = small_data(settings)
    torch.manual_seed(0)
    network = ClassifierNetwork(settings, vocabulary)
    for weight in network.parameters():
        nn.init.normal_(weight, std=0.15)
    features = vocabulary.encode([normalise(name) for name, _ in sample_names()] * 2 + [""])
    together = network.predict(features)
    assert together.std(dim=0).min() > 0.01
    for row in [*range(0, len(together), 97), len(together) - 1]:
        alone = network(features.take(np.array([row])))
        torch.testing.assert_close(together[row], alone[0], atol=1e-5, rtol=1e-4)
