from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import parameters, sample_pairs
from torch.nn import functional

from seqloom.datasets import CheckpointDataset
from seqloom.errors import SeqloomError
from seqloom.models.seq2seq import shifted
from seqloom.storage.arrays import to_safetensors
from seqloom.text.batching import pair_batches, without_outliers
from seqloom.text.ragged import Ragged
from seqloom.training import seq2seq
from seqloom.training.loop import train
from seqloom.training.optimisers import orthogonalise
from seqloom.training.output_loss import output_loss
from seqloom.training.pairs import EncodedPairs, PairData, prepare
from seqloom.training.seq2seq import Seq2SeqTask, decoder_inputs, settle

DEFAULTS = parameters(task="translation")
PAIRS = sample_pairs()
CODEC, DATA = prepare(PAIRS[::12], PAIRS[1::50], DEFAULTS.text, DEFAULTS.vocabulary)
SMALL = {"width": 16, "encoder_layers": 1, "decoder_layers": 1, "feed_forward": 16, "dropout": 0.1}


def settings(model=None, **training):
    training = {"epochs": 2, "threads": 1, "learning_rate": 0.03} | training
    return settle(parameters(SMALL | (model or {}), training, "translation"), DATA)


def run(settled, previous=None):
    return train(lambda: Seq2SeqTask(settled, CODEC, DATA), settled.train, 0, previous)


@pytest.mark.parametrize("architecture", ["transformer", "lstm"])
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_it_learns_and_resumes_to_the_same_weights(tmp_path, architecture, precision):
    settled = settings(
        {"architecture": architecture},
        precision=precision,
        checkpoint_seconds=0,
        final_teacher_forcing=0.7,
    )
    checkpoints = list(run(settled))
    first, last = (epoch["validation_loss"] for epoch in checkpoints[-1].history)
    assert last < first < np.log(CODEC.tokenizer.outputs)
    stored = CheckpointDataset(tmp_path / "checkpoint")
    stored.save(checkpoints[5])
    *_, resumed = run(settled, stored.load())
    assert resumed.resumed_from_step == 6
    assert to_safetensors(resumed.weights) == to_safetensors(checkpoints[-1].weights)


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_output_loss_and_its_gradients_equal_torchs(smoothing):
    torch.manual_seed(0)
    inputs = hidden, weights = [torch.randn(n, 8, requires_grad=True) for n in (1100, 30)]
    truth = torch.randint(30, (1100,))
    ours = output_loss(hidden, weights, truth, smoothing)[0] / 1100
    reference = functional.cross_entropy(hidden @ weights.T, truth, label_smoothing=smoothing)
    torch.testing.assert_close(ours, reference)
    torch.testing.assert_close(*(torch.autograd.grad(loss, inputs) for loss in (ours, reference)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_orthogonalising_is_close_to_the_svd(shape, dtype):
    torch.manual_seed(0)
    matrices = torch.randn(3, *shape)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    difference = orthogonalise(matrices.to(dtype)).float() - left @ right
    assert torch.linalg.matrix_norm(difference, 2).max() < 0.2
    lopsided = torch.ones(1, *shape, dtype=dtype)  # its one singular value is at the bound
    assert torch.linalg.matrix_norm(orthogonalise(lopsided).float(), 2) < 1.3
    assert not orthogonalise(torch.zeros(1, *shape, dtype=dtype)).any()


def test_teacher_forcing_mixes_true_and_own_tokens():
    torch.manual_seed(0)
    model = Seq2SeqTask(settings(), CODEC, DATA).model.eval()
    source, target = (torch.tensor(s.padded()) for s in (DATA.train.sources, DATA.train.targets))
    forced, mixed, free = (decoder_inputs(model, source, target, ratio) for ratio in (1, 0.7, 0))
    assert torch.equal(forced, shifted(target))
    assert float((mixed == forced)[:, 1:].float().mean()) == pytest.approx(0.7, abs=0.05)
    likeliest = (model(source, free) @ model.output_weights.T)[..., 4:].argmax(-1) + 4
    assert (free[:, 1:] == likeliest[:, :-1]).float().mean() > 0.95  # but for the choice of END


def test_the_ratio_follows_its_schedule(monkeypatch):
    ratios = []

    def recording(model, source, target, ratio):
        ratios.extend([ratio] * model.training)
        return shifted(target)

    monkeypatch.setattr(seq2seq, "decoder_inputs", recording)
    *_, final = run(settings(teacher_forcing=0.9, final_teacher_forcing=0.1))
    assert ratios == pytest.approx(np.linspace(0.9, 0.1, final.step, endpoint=False))


@given(st.lists(st.tuples(st.integers(1, 99), st.integers(1, 99)), min_size=1), st.floats(0, 1))
def test_batches_hold_every_pair_once_and_none_is_empty(lengths, share):
    count = max(1, round(share * len(lengths)))
    batches = pair_batches(*np.array(lengths).T, count, np.random.default_rng(0))
    assert len(batches) == count and all(map(len, batches))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))


def test_one_long_source_does_not_pad_a_whole_batch():
    lengths = np.array([5] * 700 + [190])
    parts = without_outliers(np.arange(701), lengths, 20_000)
    assert [len(rows) * lengths[rows].max() for rows in parts] == [190, 3500]


def test_each_epoch_has_each_source_once_and_in_time_every_translation():
    ids = Ragged.of([[5]] * 6)
    pairs = EncodedPairs(ids, ids, np.array([0, 1, 1, 1, 4, 4]))
    epochs = [pairs.one_for_each_source(np.random.default_rng(seed)) for seed in range(20)]
    assert all(sorted(pairs.groups[rows]) == [0, 1, 4] for rows in epochs)
    assert set(np.concatenate(epochs)) == set(range(6))


def test_a_smaller_corpus_gets_more_epochs_more_dropout_and_smaller_batches():
    def settled(rows):
        ids = Ragged(np.zeros(0), np.full(rows, 10))
        pairs = EncodedPairs(ids, ids, np.arange(rows))
        return settle(DEFAULTS, PairData(pairs, pairs))

    small, large = settled(5_000), settled(500_000)
    assert small.train.epochs > large.train.epochs
    assert small.model.dropout > large.model.dropout
    assert small.train.batch_tokens < large.train.batch_tokens == DEFAULTS.train.batch_tokens


def test_a_corpus_of_mostly_too_long_pairs_is_refused():
    text = DEFAULTS.text.model_copy(update={"max_length": 8})
    with pytest.raises(SeqloomError, match=r"text\.max_length"):
        prepare(PAIRS[:50], list(islice(PAIRS, 5)), text, DEFAULTS.vocabulary)
