"""The training loop of every task."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial

import torch
from tqdm import tqdm

from seqloom.models.weights import set_weights
from seqloom.parameters import LoopParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.storage.checkpoint import Checkpoint
from seqloom.training import group
from seqloom.training.cores import keep_freed_memory
from seqloom.training.hardware import Hardware, choose_hardware, naming_the_remedy
from seqloom.training.run import Run
from seqloom.training.task import Task

logger = logging.getLogger(__name__)


def train(
    build_task: Callable[[], Task],
    settings: LoopParameters,
    seed: int,
    previous: Checkpoint | None = None,
    start: NamedArrays | None = None,
) -> Iterator[Checkpoint]:
    """Yield a checkpoint after each epoch, and every `checkpoint_seconds` within one.

    A `previous` of the same data and parameters is resumed, and ends with the weights of an
    unbroken run. `start` has a finished model's weights, to go on from at a lower rate.
    With several processes, `build_task` is pickled.
    """
    with naming_the_remedy("Make the model smaller: its sizes are the parameters under `model`."):
        task = _built(build_task, seed, start)
    settings = settings.model_copy(
        update={"processes": group.launched_size() or settings.processes}
    )
    hardware = choose_hardware(settings, task.model)
    with hardware.in_use(), _within_memory(task.batch_setting):
        run = Run(task, settings, seed, hardware, start)
        if previous and not run.can_resume(previous):
            previous = None
        if previous:
            run.restore(previous)
            logger.info("Resuming from step %d of %d", run.step, run.total_steps)
            if previous.finished:
                yield replace(previous, resumed_from_step=run.step)
                return
        logger.info("Training on %s", hardware)
        assist = partial(_assist, build_task, settings, seed, hardware, previous, start)
        is_shared = hardware.processes > 1
        with (
            group.leading(hardware.processes, hardware.device, assist)
            if is_shared
            else nullcontext()
        ):
            yield from _checkpoints(run)


def _checkpoints(run: Run) -> Iterator[Checkpoint]:
    hidden = None if logger.isEnabledFor(logging.INFO) else True  # None: if not on a terminal
    with tqdm(total=run.total_steps, initial=run.step, unit="step", disable=hidden) as bar:
        saved_at = time.monotonic()
        for ends_epoch in run.steps():
            bar.update()
            if ends_epoch:
                loss = run.finish_epoch()["validation_loss"]
                progress = f"epoch {len(run.history)}/{run.settings.epochs}"
                progress += f", validation loss {loss:.4f}"
                bar.set_postfix_str(progress)
                if bar.disable:
                    logger.info("  %s", progress)
            if ends_epoch or time.monotonic() - saved_at >= run.settings.checkpoint_seconds:
                yield run.checkpoint()
                saved_at = time.monotonic()


def _assist(
    build_task: Callable[[], Task],
    settings: LoopParameters,
    seed: int,
    hardware: Hardware,
    previous: Checkpoint | None,
    start: NamedArrays | None,
) -> None:
    """What every process but the first does: the same steps, with no validation and no saving."""
    keep_freed_memory()
    task = _built(build_task, seed, start)
    with hardware.in_use(), _within_memory(task.batch_setting):
        run = Run(task, settings, seed, hardware, start)
        if previous:
            run.restore(previous)
        deque(run.steps(), maxlen=0)


def _built(build_task: Callable[[], Task], seed: int, start: NamedArrays | None) -> Task:
    torch.manual_seed(seed)
    task = build_task()
    if start:
        set_weights(task.model, start)
    return task


def _within_memory(setting: str) -> AbstractContextManager[None]:
    return naming_the_remedy(f"Lower train.{setting}, or make the model smaller.")
