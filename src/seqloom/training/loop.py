"""The training loop of every task."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from tqdm import tqdm

from seqloom.errors import SeqloomError
from seqloom.models.weights import get_weights, set_weights
from seqloom.parameters import LoopParameters
from seqloom.storage.arrays import Arrays, NamedArrays
from seqloom.storage.checkpoint import Checkpoint
from seqloom.text.ragged import Ids
from seqloom.threads import stop_if_interrupted
from seqloom.training import state
from seqloom.training.hardware import Hardware, choose_hardware

logger = logging.getLogger(__name__)

_CONTINUING_PACE = 0.25  # of the learning rate: the whole of it would undo what the model knows


class Task(Protocol):
    """What the loop needs to know about a model and its data."""

    @property
    def model(self) -> nn.Module: ...

    @property
    def fingerprint(self) -> str:
        """Changes whenever the data or the model's shape does."""

    def batches(self, rng: np.random.Generator) -> list[Ids]:
        """The rows of each step of an epoch. Every epoch has the same number of steps."""

    def optimisers(self, dtype: torch.dtype) -> list[Optimizer]:
        """They share out the weights. `dtype` is the one that multiplies fastest."""

    def measure(self, rows: Ids, progress: float) -> dict[str, Tensor]:
        """Means over these training rows. "loss" is minimised; the others go into the curves.

        `progress` is the share of all steps that is done.
        """

    def validate(self) -> dict[str, float]:
        """The same figures on the validation rows.

        The best epoch has the highest "F1", if there is one, and then the lowest "loss".
        """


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
    """
    torch.manual_seed(seed)
    task = build_task()
    if start:
        set_weights(task.model, start)
    hardware = choose_hardware(settings, task.model)
    with hardware.in_use():
        run = _Run(task, settings, seed, hardware, start)
        if previous and (previous.fingerprint, previous.total_steps) == (
            run.fingerprint,
            run.total_steps,
        ):
            run.restore(previous)
            logger.info("Resuming from step %d of %d", run.step, run.total_steps)
            if previous.finished:
                yield replace(previous, resumed_from_step=run.step)
                return
        logger.info("Training on %s in %s, threads: %d", *asdict(hardware).values())
        hidden = None if logger.isEnabledFor(logging.INFO) else True  # None: if not on a terminal
        with tqdm(total=run.total_steps, initial=run.step, unit="step", disable=hidden) as bar:
            while run.step < run.total_steps:
                saved_at = time.monotonic()
                *batches, last = run.rest_of_epoch()
                for rows in batches:
                    run.update(rows)
                    bar.update()
                    if time.monotonic() - saved_at >= settings.checkpoint_seconds:
                        yield run.checkpoint()
                        saved_at = time.monotonic()
                run.update(last)
                bar.update()
                figures = run.finish_epoch()
                progress = f"epoch {len(run.history)}/{settings.epochs}"
                progress += f", validation loss {figures['validation_loss']:.4f}"
                bar.set_postfix_str(progress)
                if bar.disable:
                    logger.info("  %s", progress)
                yield run.checkpoint()


def fingerprint(
    task: Task, settings: LoopParameters, seed: int, start: NamedArrays | None = None
) -> str:
    # Where a run happens, and how often it saves, may change between a stop and a resume.
    recipe = settings.model_dump(
        exclude={"device", "threads", "checkpoint_seconds"}, exclude_defaults=True
    )
    return Arrays(recipe | {"seed": seed, "task": task.fingerprint}, start or {}).digest()


def learning_rate(step: int, total_steps: int, settings: LoopParameters) -> float:
    """Rises in a straight line over the warm-up, then falls in one towards zero."""
    warmup_steps = settings.warmup * total_steps
    rising = (step + 1) / max(warmup_steps, 1)
    falling = (total_steps - step) / (total_steps - warmup_steps)
    return settings.learning_rate * min(rising, falling, 1)


def _rank(figures: dict[str, float]) -> tuple[float, float]:
    return -figures.get("validation_F1", 0), figures["validation_loss"]


class _Run:
    """All that changes as training goes on."""

    def __init__(
        self,
        task: Task,
        settings: LoopParameters,
        seed: int,
        hardware: Hardware,
        start: NamedArrays | None,
    ):
        self.task, self.settings, self.seed, self.hardware = task, settings, seed, hardware
        self.model = task.model.to(hardware.device)
        self.trained = [weight for weight in self.model.parameters() if weight.requires_grad]
        self.optimisers = task.optimisers(hardware.dtype)
        self.epoch_steps = len(task.batches(np.random.default_rng(0)))
        self.total_steps = self.epoch_steps * settings.epochs
        self.fingerprint = fingerprint(task, settings, seed, start)
        self.pace = _CONTINUING_PACE if start else 1
        self.step = self.resumed_from_step = self.best_epoch = 0
        self.started = time.monotonic()
        self.history: list[dict[str, float]] = []
        self.sums: dict[str, Tensor | float] = {}  # tensors, so that a step never waits for a GPU
        self.best_weights = get_weights(self.model)

    def rest_of_epoch(self) -> list[Ids]:
        epoch, position = divmod(self.step, self.epoch_steps)
        rng = np.random.default_rng([self.seed, epoch])
        self.model.train()
        return self.task.batches(rng)[position:]

    def update(self, rows: Ids) -> None:
        stop_if_interrupted()
        with self.hardware.autocast():
            figures = self.task.measure(rows, self.step / self.total_steps)
        self.model.zero_grad()
        figures["loss"].backward()
        dense = [w for w in self.trained if w.grad is not None and not w.grad.is_sparse]
        nn.utils.clip_grad_norm_(dense, self.settings.clip_norm)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = self.pace * learning_rate(self.step, self.total_steps, self.settings)
            optimiser.step()
        self.step += 1
        for name, value in figures.items():
            self.sums[name] = self.sums.get(name, 0.0) + value.detach()

    def finish_epoch(self) -> dict[str, float]:
        figures = {f"train_{k}": float(total) / self.epoch_steps for k, total in self.sums.items()}
        figures |= {f"validation_{name}": value for name, value in self.task.validate().items()}
        self._require_finite(figures["validation_loss"])
        if all(_rank(figures) < _rank(past) for past in self.history):
            self.best_epoch, self.best_weights = len(self.history) + 1, get_weights(self.model)
        self.history.append(figures)
        self.sums = {}
        return figures

    def checkpoint(self) -> Checkpoint:
        self._require_finite(float(self.sums.get("loss", 0.0)))
        return Checkpoint(
            fingerprint=self.fingerprint,
            step=self.step,
            total_steps=self.total_steps,
            resumed_from_step=self.resumed_from_step,
            seconds=time.monotonic() - self.started,
            hardware=asdict(self.hardware),
            history=list(self.history),
            best_epoch=self.best_epoch,
            epoch_sums={name: float(total) for name, total in self.sums.items()},
            weights=get_weights(self.model),
            best_weights=self.best_weights,
            optimiser=state.get_optimiser_state(self.optimisers),
            random_state=state.get_random_state(self.hardware.device),
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        self.step = self.resumed_from_step = checkpoint.step
        self.started -= checkpoint.seconds
        self.history, self.sums = list(checkpoint.history), dict(checkpoint.epoch_sums)
        self.best_epoch, self.best_weights = checkpoint.best_epoch, checkpoint.best_weights
        set_weights(self.model, checkpoint.weights)
        state.set_optimiser_state(self.optimisers, checkpoint.optimiser)
        state.set_random_state(self.hardware.device, checkpoint.random_state)

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise SeqloomError(
                f"Training diverged: the loss is {loss} at step {self.step}. "
                "Lower train.learning_rate."
            )
