"""The translator on a GPU, beside the same model in a plain eager fp32 loop. It needs no peer."""

import sys
import time
from itertools import islice

import numpy as np
import torch
from measuring import check, command, in_project, print_table, read_metrics
from torch.nn import functional

from seqloom.models.seq2seq import shifted
from seqloom.parameters import Seq2SeqParameters
from seqloom.storage.arrays import read_arrays
from seqloom.storage.bundle import read_manifest, versions
from seqloom.text.codec import Codec
from seqloom.training.hardware import choose_device
from seqloom.training.pairs import PairData
from seqloom.training.seq2seq import Seq2SeqTask

WARM_UP, STEPS = 20, 300
RUNS = {
    "default": ("translation", "--env=local", ""),
    "no CUDA graphs": ("eager", "--env=local", ",translation.train.cuda_graphs=false"),
    "--env=gpu": ("large", "--env=gpu", ""),
}


def plain_loop_steps_a_second(folder, name="translation"):
    """The same model and batches, with AdamW and torch's own cross-entropy."""
    device, data = choose_device("auto"), folder / "data"
    settings = read_manifest(versions(data / "06_models" / name)[-1])["parameters"]
    codec = Codec.from_stored(*read_arrays(data / "04_feature" / name / "vocabulary.safetensors"))
    features = read_arrays(data / "05_model_input" / name / "features.safetensors")
    pairs = PairData.from_arrays(features.arrays)
    task = Seq2SeqTask(Seq2SeqParameters(**settings), codec, pairs)
    model, times = task.model.to(device), []
    optimiser = torch.optim.AdamW(model.parameters())
    for rows in islice(task.batches(np.random.default_rng(0)), WARM_UP + STEPS):
        sides = (pairs.train.sources, pairs.train.targets)
        source, target = (torch.tensor(each.take(rows).padded(), device=device) for each in sides)
        scores = (model(source, shifted(target)) @ model.output_weights.T).flatten(0, 1)
        loss = functional.cross_entropy(
            scores, target.flatten(), ignore_index=0, label_smoothing=0.1
        )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        loss.item()
        times.append(time.perf_counter())
    return (len(times) - 1 - WARM_UP) / (times[-1] - times[WARM_UP])


def main(folder):
    print(torch.cuda.get_device_name(), torch.__version__, end="\n\n")
    found = {}
    for name, (model, env, more) in RUNS.items():
        options = [env, f"--params=translation.name={model}{more}"]
        seconds, _ = command(folder, "seqloom", "run", "--pipeline=translation", *options)
        metrics = read_metrics(folder, model)
        training = metrics["training"]
        found[name] = {
            "BLEU": metrics["test"]["bleu"],
            "training, s": training["seconds"],
            "whole command, s": seconds,
            "steps/s": training["steps"] / training["seconds"],
        }
    found["plain fp32 loop"] = {"steps/s": plain_loop_steps_a_second(folder)}
    print_table([{"run": name} | figures for name, figures in found.items()])
    ratio = found["default"]["steps/s"] / found["plain fp32 loop"]["steps/s"]
    return check(
        [
            ("the default's training, s", found["default"]["training, s"], "at most", 60),
            ("its steps/s ÷ the plain loop's", ratio, "at least", 3),
            ("BLEU with --env=gpu", found["--env=gpu"]["BLEU"], "at least", 53),
        ]
    )


if __name__ == "__main__":
    if not torch.cuda.is_available():
        print("torch finds no GPU here, so nothing was measured.")
        sys.exit()
    sys.exit(in_project(main, *sys.argv[1:]))
