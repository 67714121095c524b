"""These need CUDA. `make gpu` runs them."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from support import close_to
from tasks import KINDS, tiny

import seqloom
from seqloom.errors import SeqloomError
from seqloom.storage.arrays import to_safetensors
from seqloom.training.hardware import choose_hardware
from seqloom.training.loop import train
from seqloom.training.run import Run
from seqloom.training.seq2seq import Seq2SeqTask

pytestmark = pytest.mark.gpu


def run(kind, previous=None, random=True, **settings):
    return list(train(*tiny(kind, random, **{"device": "cuda"} | settings), 0, previous))


@pytest.mark.filterwarnings("error:.*deterministic")
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("kind", KINDS)
def test_training_repeats_and_resumes(kind, precision, caplog):
    first, final = run(kind, precision=precision)
    assert final.history[1]["train_loss"] < final.history[0]["train_loss"]
    for previous in (None, first):
        again = run(kind, previous, precision=precision)[-1]
        assert to_safetensors(again.weights) == to_safetensors(final.weights)
    assert "cuda_graphs" not in caplog.text


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("here", "there"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_goes_on_on_the_other_device(kind, here, there):
    first, final = run(kind, random=False, device=here)
    (moved,) = run(kind, first, random=False, device=there)
    assert moved.resumed_from_step == first.step
    assert moved.history[1]["train_loss"] == pytest.approx(final.history[1]["train_loss"], rel=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_no_step_waits_for_the_gpu(kind):
    build, settings = tiny(kind, device="cuda", epochs=3)
    task = build()
    if kind == "transformer":  # the same shapes again, as recording a new one does wait
        batches = task.batches(np.random.default_rng(0))
        task.batches = lambda _: batches
    hardware = choose_hardware(settings, task.model)
    with hardware.in_use():
        steps = Run(task, settings, 0, hardware, None).steps()
        assert any(steps)
        torch.cuda.set_sync_debug_mode("error")
        try:
            assert any(steps)
        finally:
            torch.cuda.set_sync_debug_mode("default")


def test_training_goes_on_after_a_graph_fails(monkeypatch, caplog):
    measure = Seq2SeqTask.measure_padded

    def waiting(task, *inputs):
        figures = measure(task, *inputs)
        figures["loss"].item()
        return figures

    monkeypatch.setattr(Seq2SeqTask, "measure_padded", waiting)
    assert run("transformer")[-1].finished and "cuda_graphs=false" in caplog.text


def test_two_processes_learn_as_one():
    one, two = (run("transformer", random=False, processes=n)[-1] for n in (1, 2))
    assert two.history[0]["train_loss"] == pytest.approx(one.history[0]["train_loss"], rel=0.02)


def test_running_out_of_memory():
    build, settings = tiny("transformer", device="cuda", cuda_graphs=False)
    task = build()
    task.measure = lambda *_: torch.empty(2**45, device="cuda")
    with pytest.raises(SeqloomError, match="batch_tokens"):
        next(train(lambda: task, settings, 0))


@pytest.mark.parametrize(
    ("name", "method", "text"),
    [
        ("names", "classify", "Nakashima"),
        ("reviews", "classify", "房间很干净"),
        ("dates", "translate", "99-04-26"),
        ("translation", "translate", "Where is the church?"),
        ("entities", "entities", "鲁迅曾在北京大学任教。"),
    ],
)
def test_a_plain_run_uses_the_gpu_and_its_model_answers_on_both(tmp_path, name, method, text):
    line = [sys.executable, "-m", "seqloom", "run", f"--pipeline={name}", "--env=sample"]
    subprocess.run(line, cwd=tmp_path, check=True)
    models = tmp_path / "data/sample/06_models" / name
    cpu, cuda = (seqloom.load(models, device=device) for device in ("cpu", "cuda"))
    assert cpu.manifest["device"] == "cuda"
    assert getattr(cuda, method)(text) == close_to(getattr(cpu, method)(text), 0.01)
