from itertools import islice

import numpy as np
import pytest
import torch
from support import FIXTURES, parameters, small_data
from torch import nn

from seqloom.datasets import CheckpointDataset
from seqloom.errors import SeqloomError
from seqloom.models.weights import set_weights
from seqloom.storage.arrays import to_safetensors
from seqloom.training import hardware
from seqloom.training.calibration import fit_weights
from seqloom.training.classification import ClassificationTask
from seqloom.training.loop import train
from seqloom.training.run import learning_rate

MODEL = parameters(
    {"hidden_size": 8, "embedding_size": 4, "encoder": "both", "ngram_order": 1}
).model
VOCABULARY, DATA = small_data(MODEL)


def task():
    return ClassificationTask(MODEL, parameters().train, VOCABULARY, DATA)


def run(seed=0, previous=None, build=task, **settings):
    return train(build, parameters(train={"epochs": 2} | settings).train, seed, previous)


def last(checkpoints):
    return list(checkpoints)[-1]


def weights(checkpoint):
    return to_safetensors(checkpoint.weights), to_safetensors(checkpoint.best_weights)


@pytest.fixture(scope="module")
def unbroken():
    return last(run())


def test_it_learns_and_the_seed_fixes_the_weights(unbroken):
    assert unbroken.history[-1]["validation_accuracy"] > 0.7
    assert weights(last(run())) == weights(unbroken)
    assert weights(last(run(seed=1))) != weights(unbroken)


@pytest.mark.parametrize("stop", [1, 17, 39, 40, 70])  # an epoch has 39 steps
def test_a_run_stopped_at_any_step_ends_as_an_unbroken_one(unbroken, tmp_path, stop):
    stored = CheckpointDataset(tmp_path / "checkpoint")
    checkpoints = run(checkpoint_seconds=0)
    stored.save(last(islice(checkpoints, stop)))
    checkpoints.close()
    resumed = last(run(previous=stored.load()))
    assert resumed.resumed_from_step == stop
    assert weights(resumed) == weights(unbroken)
    assert resumed.history == unbroken.history


def test_a_checkpoint_of_format_1_still_resumes():
    previous = CheckpointDataset(FIXTURES / "checkpoint_format_1.safetensors").load()
    resumed = last(run(previous=previous))
    assert resumed.resumed_from_step == 39
    assert resumed.history[-1]["validation_accuracy"] > 0.7


def test_only_a_run_of_the_same_recipe_is_resumed(unbroken):
    unfinished = next(iter(list(run())))

    def other_data():
        return ClassificationTask(
            MODEL, parameters().train, VOCABULARY, type(DATA)(DATA.validation, DATA.train)
        )

    assert last(run(previous=unfinished, threads=2)).resumed_from_step == 39
    for change in ({"seed": 1}, {"learning_rate": 0.01}, {"build": other_data}):
        assert last(run(previous=unfinished, **change)).resumed_from_step == 0
    assert [each.resumed_from_step for each in run(previous=unbroken)] == [78]


def test_a_damaged_checkpoint_is_not_resumed(tmp_path):
    path = tmp_path / "checkpoint"
    path.write_bytes((FIXTURES / "checkpoint_format_1.safetensors").read_bytes()[:-5])
    assert CheckpointDataset(path, optional=True).load() is None


def test_the_best_epoch_is_kept_when_later_ones_are_worse():
    def overfitting():
        wrong = type(DATA.validation)(DATA.validation.features, (DATA.validation.labels + 1) % 3)
        return ClassificationTask(
            MODEL, parameters().train, VOCABULARY, type(DATA)(DATA.train, wrong)
        )

    final = last(run(build=overfitting, epochs=3))
    losses = [epoch["validation_loss"] for epoch in final.history]
    assert final.best_epoch == 1 + np.argmin(losses) < 3
    best = overfitting()
    set_weights(best.model, final.best_weights)
    assert best.validate()["loss"] == pytest.approx(min(losses), rel=1e-5)


def test_divergence_stops_the_run():
    with pytest.raises(SeqloomError, match="diverged"):
        last(run(learning_rate=1e30))


def test_gradients_are_clipped():
    built = task()
    last(run(build=lambda: built, clip_norm=1e-3, epochs=1))
    norm = nn.utils.get_total_norm([weight.grad for weight in built.model.parameters()])
    assert norm == pytest.approx(1e-3, rel=0.01)


def test_schedule():
    settings = parameters(train={"learning_rate": 1.0, "warmup": 0.2}).train
    rates = [learning_rate(step, 10, settings) for step in range(10)]
    assert rates == pytest.approx([0.5, 1, 1, 7 / 8, 6 / 8, 5 / 8, 4 / 8, 3 / 8, 2 / 8, 1 / 8])


def test_bf16_trains(unbroken):
    final = last(run(precision="bf16"))
    assert final.hardware["precision"] == "bf16"
    assert weights(final) != weights(unbroken)
    assert final.history[-1]["validation_accuracy"] > 0.7


@pytest.mark.parametrize(
    ("cuda", "mps", "fast", "width", "expected"),
    [
        (True, True, True, 1024, ("cuda", "bf16")),
        (False, True, False, 1024, ("mps", "fp32")),
        (False, False, True, 1024, ("cpu", "bf16")),
        (False, False, True, 64, ("cpu", "fp32")),
    ],
)
def test_choice_of_hardware(monkeypatch, cuda, mps, fast, width, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(hardware, "has_fast_bf16", lambda device: fast)
    settings = parameters(train={"device": "auto"}).train
    chosen = hardware.choose_hardware(settings, nn.Linear(width, width))
    assert (chosen.device, chosen.precision) == expected


def test_calibration_recovers_the_weights_that_made_the_labels():
    torch.manual_seed(0)
    scores, true = 2 * torch.randn(20_000, 5, 2), torch.tensor([0.3, 1.2])
    labels = torch.multinomial((scores @ true).softmax(dim=1), 1)[:, 0]
    torch.testing.assert_close(fit_weights(scores, labels, [0.5, 0.5]), true, atol=0.03, rtol=0)


def test_a_large_corpus_gets_larger_batches():
    def steps(**train):
        task = ClassificationTask(MODEL, parameters(train=train).train, VOCABULARY, DATA)
        batches = task.batches(np.random.default_rng(0))
        assert sorted(np.concatenate(batches)) == list(range(len(DATA.train.labels)))
        return len(batches)

    assert steps(max_epoch_steps=7) == 7 and steps(max_epoch_steps=None) == steps() == 39
