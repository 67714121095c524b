"""The code for a GPU, as far as a CPU can show it. test_gpu.py needs a real one."""

from contextlib import nullcontext
from copy import deepcopy

import numpy as np
import pytest
import torch
from pretend_gpu import DEVICE, PretendGpu, TapeRecorder
from support import FIXTURES, SAMPLE, close_to, command
from tasks import KINDS, tiny

import seqloom
from seqloom.decoding.sampling import Sampling
from seqloom.errors import SeqloomError
from seqloom.inference import placement
from seqloom.training.gradients import plain_gradients
from seqloom.training.graphs import ReplayedGradients
from seqloom.training.hardware import Hardware
from seqloom.training.loop import train
from seqloom.training.optimisers import RowAdagrad

CPU = Hardware("cpu", "fp32", 1)


def gradients_of(task):
    return {name: w.grad.to_dense().cpu().clone() for name, w in task.model.named_parameters()}


def stirred(kind, random=False):
    """Not at its first weights, whose zeros hide most gradients."""
    torch.manual_seed(0)
    task = tiny(kind, random)[0]()
    with torch.no_grad():
        for weight in task.model.parameters():
            weight += 0.1 * torch.randn(weight.shape)
    return task, task.batches(np.random.default_rng(0))


@pytest.mark.parametrize("kind", KINDS)
def test_a_step_on_another_device_never_waits_and_has_the_same_gradients(kind, monkeypatch):
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)  # it knows no such device
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    (task, batches), (far, _) = stirred(kind), stirred(kind)
    plain_gradients(task, CPU)(batches[0], 0)
    with PretendGpu() as gpu:
        far.model.to(DEVICE)
        plain_gradients(far, CPU)(batches[0], 0)
        assert gpu.waits == 0 < gpu.operations
        torch.testing.assert_close(gradients_of(far), gradients_of(task), atol=1e-5, rtol=1e-4)
        for optimiser in far.optimisers(torch.float32):
            waits = gpu.waits
            if not isinstance(
                optimiser, torch.optim.AdamW
            ):  # torch's has no kernel to pretend with
                optimiser.step()
            assert gpu.waits == waits
        assert far.validate() == pytest.approx(task.validate(), rel=1e-3)


ASKED = {
    "classifier": lambda model: model.classify(["Kim", "Papadakis", ""]),
    "reviews": lambda model: model.classify(["房间很干净", "不好"]),
    "tagger": lambda model: model.entities(["鲁迅曾在北京大学任教。"]),
    "transformer": lambda model: [
        model.translate(["Hello.", "Where is the church?"], n_best=2),
        model.translate("Hello.", "exhaustive", budget=50),
        model.sample(["Hello.", "I am here."], Sampling("seed", 1, 5)),
    ],
    "recurrent": lambda model: model.translate(["Hello.", "99-04-26"], n_best=3),
}


@pytest.mark.parametrize("kind", ASKED)
def test_answers_from_another_device_are_the_same(kind, monkeypatch):
    monkeypatch.setattr(placement, "choose_device", lambda wanted: DEVICE)
    monkeypatch.setattr(placement, "deepcopy", lambda network: copies[0])
    near, far = (seqloom.load(FIXTURES / f"{kind}_format_1", device=d) for d in ("cpu", "cuda"))
    copies = [deepcopy(far._placement._network)]
    with PretendGpu() as gpu:
        answers = ASKED[kind](far)
    assert gpu.operations and answers == close_to(ASKED[kind](near))


def test_a_dense_gradient_moves_a_table_as_a_sparse_one_does():
    tables = [torch.nn.Parameter(torch.ones(6, 3)) for _ in range(2)]
    for table, is_sparse in zip(tables, (True, False), strict=True):
        optimiser = RowAdagrad([table], gain=2)
        optimiser.param_groups[0]["lr"] = 0.1
        for ids in ([1, 1, 4], [4, 2]):
            table.grad = None
            rows = torch.nn.functional.embedding(torch.tensor(ids), table, sparse=is_sparse)
            (rows.square() * torch.arange(3)).sum().backward()
            optimiser.step()
    torch.testing.assert_close(*tables)


def test_replayed_steps_have_the_figures_and_gradients_of_plain_ones(caplog):
    task, batches = stirred("transformer")
    replayed, plain = ReplayedGradients(task, CPU, TapeRecorder()), plain_gradients(task, CPU)
    for rows in batches:
        found = (
            {name: float(value) for name, value in replayed(rows, 0).items()},
            gradients_of(task),
        )
        assert found[0] == pytest.approx({k: v.item() for k, v in plain(rows, 0).items()}, rel=1e-4)
        torch.testing.assert_close(found[1], gradients_of(task), atol=1e-5, rtol=1e-3)
    assert 1 < len(replayed._recordings) < len(batches) and not caplog.text


def test_recording_uses_up_no_random_numbers():
    task, batches = stirred("transformer", random=True)
    replayed, losses = ReplayedGradients(task, CPU, TapeRecorder()), []
    for seed in (0, 0, 1):
        torch.manual_seed(seed)
        losses.append(float(replayed(batches[0], 0)["loss"]))
    assert losses[0] == losses[1] != losses[2] and replayed._recordings


def test_a_wrong_recording_is_not_used(caplog):
    class Idle:
        def record(self, step):
            return lambda: None, step()

    task, batches = stirred("transformer")
    ReplayedGradients(task, CPU, Idle())(batches[0], 0)
    found = gradients_of(task)
    plain_gradients(task, CPU)(batches[0], 0)
    torch.testing.assert_close(found, gradients_of(task))
    assert "cuda_graphs=false" in caplog.text


@pytest.mark.parametrize(("kind", "setting"), [("classifier", "size"), ("lstm", "tokens")])
def test_running_out_of_memory_names_the_setting(kind, setting):
    build, settings = tiny(kind)
    task = build()
    task.measure = lambda *_: torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(SeqloomError, match=f"Out of memory. Lower train.batch_{setting}"):
        next(train(lambda: task, settings, 0))


@pytest.mark.skipif(torch.cuda.is_available(), reason="is about a machine with no GPU")
def test_asking_for_a_missing_gpu_is_one_error(tmp_path):
    options = ["--env=gpu", f"--params=names.source={SAMPLE}"]
    assert "no such device" in command(tmp_path, "seqloom", "run", *options, check=False).stderr
    with pytest.raises(SeqloomError, match="no such device"):
        seqloom.load(FIXTURES / "classifier_format_1", device="cuda")
