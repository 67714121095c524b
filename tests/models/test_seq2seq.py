from typing import get_args

import pytest
import torch
from support import parameters

from seqloom.models.attention import Attention
from seqloom.models.dropout import Dropout
from seqloom.models.recurrent_seq2seq import RecurrentSeq2Seq
from seqloom.models.seq2seq import shifted
from seqloom.models.transformer import Transformer
from seqloom.parameters import Score, Weighting
from seqloom.text.alphabet import END

SCORES = [score for score in get_args(Score) if score != "none"]
SHAPES = [
    {"architecture": "transformer", "heads": 1},
    {"architecture": "transformer", "encoder_layers": 2, "decoder_layers": 2},
    {"architecture": "rnn", "bidirectional": False},
    {"architecture": "lstm", "encoder_layers": 3, "decoder_layers": 2, "self_attention": True},
    *({"architecture": "gru", "attention": score} for score in get_args(Score)),
    *({"attention_weights": weights} for weights in ("argmax", "sample")),
]
SOURCE = torch.tensor([[5, 6, 7, 8, 11, 3], [9, 4, 3, 0, 0, 0], [3, 0, 0, 0, 0, 0]])
TARGET = torch.tensor([[4, 5, 6, 3], [7, 7, 8, 3], [9, 4, 5, 3]])


@pytest.fixture(params=SHAPES, ids=lambda shape: "-".join(map(str, shape.values())))
def model(request):
    torch.manual_seed(0)
    settings = parameters({"width": 16, "dropout": 0.2} | request.param, task="dates").model
    is_transformer = settings.architecture == "transformer"
    built = (
        Transformer(settings, 12, 10) if is_transformer else RecurrentSeq2Seq(settings, 12, 10, 8)
    )
    for weight in built.parameters():  # some start at zero, which would hide a fault
        weight.data += 0.3 * torch.randn_like(weight)
    return built.eval()


def test_cached_steps_equal_the_whole_pass_however_hypotheses_are_copied_and_dropped(model):
    inputs = shifted(TARGET)
    whole = (model(SOURCE, inputs) @ model.output_weights.T).log_softmax(-1)
    state, rows = model.start(SOURCE), torch.arange(3)
    for time, parents in enumerate([[0, 0, 1, 2, 2, 2], [1, 3, 4, 5], [0, 0, 1, 3], [2]]):
        scores, state = model.step(state, inputs[rows, time])
        torch.testing.assert_close(scores[:, END + 1 :], whole[rows, time, END + 1 :])
        assert scores[:, :END].isinf().all()
        assert scores[:, END].isinf().all() == (time == 0)
        state, rows = state.select(torch.tensor(parents)), rows[parents]


def test_padding_changes_nothing_and_gets_no_weight(model):
    inputs = shifted(TARGET)
    torch.testing.assert_close(model(SOURCE, inputs)[1:2], model(SOURCE[1:2, :3], inputs[1:2]))
    weights = model.alignment(SOURCE, inputs)
    assert (weights is None) == (getattr(model, "attention", True) is None)
    if weights is not None:
        torch.testing.assert_close(weights.sum(-1), torch.ones(3, 4))
        assert not weights.mT[SOURCE == 0].any()


def test_every_weight_gets_a_gradient(model):
    (model.train()(SOURCE, shifted(TARGET)) * torch.randn(3, 4, 16)).sum().backward()
    assert [name for name, w in model.named_parameters() if not w.grad.any()] == []


@pytest.mark.parametrize("score", SCORES)
def test_scores_follow_their_formulas(score):
    torch.manual_seed(0)
    attention = Attention(score, "soft", 4, positions=9)
    query, keys = torch.randn(8 if score == "location" else 4), torch.randn(3, 4)
    of_query, of_key = attention.of_query, attention.of_key
    formula = {
        "location": lambda place, _: of_query.weight[place] @ query + of_query.bias[place],
        "additive": lambda _, key: torch.tanh(
            torch.cat([of_query.weight, of_key.weight], 1) @ torch.cat([query, key]) + of_query.bias
        ).sum(),
        "general": lambda _, key: query @ of_key.weight @ key,
        "dot": lambda _, key: query @ key,
        "scaled_dot": lambda _, key: query @ key / 2,
    }[score]
    expected = torch.stack([formula(place, key) for place, key in enumerate(keys)]).softmax(0)
    weights = attention(query[None, None], of_key(keys[None]), torch.zeros(1, 3, dtype=bool))
    torch.testing.assert_close(weights[0, 0], expected)


@pytest.mark.parametrize("weighting", get_args(Weighting))
def test_hard_weights_pick_one_real_position_and_keep_the_soft_gradient(weighting):
    torch.manual_seed(0)
    keys = torch.tensor([[[0.2], [0.5], [0.3], [9.0]]]).log().requires_grad_()
    padding = torch.tensor([[False, False, False, True]])
    weights = Attention("dot", weighting, 1)(torch.ones(1, 5000, 1), keys, padding)[0]
    expected = [0, 1, 0, 0] if weighting == "argmax" else [0.2, 0.5, 0.3, 0]
    assert weights.mean(0).tolist() == pytest.approx(expected, abs=0.02)
    assert not weights[:, 3].any()
    assert (weights.amax(1) == 1).all() == (weighting != "soft")
    weights[:, 0].mean().backward()
    assert keys.grad.flatten().tolist() == pytest.approx([0.16, -0.1, -0.06, 0], abs=1e-4)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.25)(torch.ones(20_001, 8))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.25] * 8, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    assert Dropout(0.25).eval()(torch.ones(3)).tolist() == [1, 1, 1]
