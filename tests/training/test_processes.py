"""Training in several processes, on the CPU with gloo."""

import os
import socket
import subprocess
import sys
from itertools import islice

import numpy as np
import psutil
import pytest
import torch
from support import command, read_json
from tasks import tiny

from seqloom.storage.arrays import to_safetensors
from seqloom.training.loop import train

RUN = ["-m", "seqloom", "run", "--env=sample"]
LOOPBACK = os.environ | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
METRICS = "data/sample/08_reporting/names/metrics.json"


def first_steps(kind, processes):
    """The gradients of the first step, and the checkpoint of the fifth."""
    build, settings = tiny(kind, False, processes=processes, checkpoint_seconds=0, clip_norm=1e9)
    built = []
    steps = train(Keeping(build, built), settings, 0)
    next(steps)
    gradients = {name: w.grad.to_dense().clone() for name, w in built[0].model.named_parameters()}
    *_, fifth = islice(steps, 4)
    steps.close()
    return gradients, fifth


class Keeping:
    """Builds a task and keeps it. Another process gets only the builder."""

    def __init__(self, build, kept):
        self.build, self.kept = build, kept

    def __call__(self):
        self.kept.append(self.build())
        return self.kept[-1]

    def __reduce__(self):
        return self.build.__reduce__()


@pytest.mark.parametrize("kind", ["balanced", "transformer", "tagger"])
def test_two_processes_have_the_gradients_of_one(kind):
    (alone, one), (shared, two) = first_steps(kind, 1), first_steps(kind, 2)
    torch.testing.assert_close(shared, alone, atol=1e-6, rtol=1e-4)
    assert two.epoch_sums["loss"] == pytest.approx(one.epoch_sums["loss"], rel=1e-3)
    assert two.hardware["processes"] == 2


def test_more_processes_than_rows_resume_to_the_same_weights():
    build, settings = tiny("classifier", processes=3, batch_size=2, epochs=1, checkpoint_seconds=0)
    checkpoints = list(train(build, settings, 0))
    *_, resumed = train(build, settings, 0, checkpoints[40])
    assert to_safetensors(resumed.weights) == to_safetensors(checkpoints[-1].weights)
    assert np.isfinite(resumed.history[0]["train_loss"])
    assert not [each for each in psutil.Process().children() if "group" in str(each.cmdline())]


def test_a_killed_worker_ends_the_run_which_resumes_and_scores_as_one_process(tmp_path, sample_run):
    options = "--params=names.train.processes=2"
    with subprocess.Popen(
        [sys.executable, *RUN, options], cwd=tmp_path, stderr=-1, text=True
    ) as run:
        assert any("epoch 2/" in line for line in run.stderr)
        (worker,) = psutil.Process(run.pid).children()
        worker.kill()
        assert run.wait(30) == 1
        assert run.stderr.read().strip().endswith("Run the same command again to resume.")
    command(tmp_path, *RUN[1:], options)
    shared, alone = read_json(tmp_path / METRICS), read_json(sample_run.folder / METRICS)
    assert shared["resumed_from_step"] > 0
    assert shared["training"]["steps"] == alone["training"]["steps"]
    assert shared["test"]["accuracy"] == pytest.approx(alone["test"]["accuracy"], abs=0.04)


def test_two_torchrun_agents_finish_and_only_the_first_touches_files(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        meeting = ["--master-addr=127.0.0.1", f"--master-port={free.getsockname()[1]}"]
    folders, agents = [tmp_path / "first", tmp_path / "second"], []
    for rank, folder in enumerate(folders):
        folder.mkdir()
        line = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", f"--node-rank={rank}"]
        line += [*meeting, *RUN, "--params=names.train.epochs=1", "--tags=prepare,train"]
        agents.append(subprocess.Popen(line, cwd=folder, stderr=-1, text=True, env=LOOPBACK))
    logs = [agent.communicate(timeout=180)[1] for agent in agents]
    assert [agent.returncode for agent in agents] == [0, 0], logs
    assert [log.count("names.normalise") for log in logs] == [1, 0]
    (manifest,) = folders[0].glob("data/sample/06_models/names/*/manifest.json")
    assert read_json(manifest)["processes"] == 2
    assert not list(folders[1].iterdir())
