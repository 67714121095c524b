"""The state of a training run, and its steps."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
from torch import Tensor, nn

from seqloom.errors import SeqloomError
from seqloom.models.weights import get_weights, set_weights
from seqloom.parameters import LoopParameters
from seqloom.storage.arrays import Arrays, NamedArrays
from seqloom.storage.checkpoint import Checkpoint
from seqloom.threads import stop_if_interrupted
from seqloom.training import state
from seqloom.training.gradients import Gradients, plain_gradients, shared_gradients
from seqloom.training.graphs import Recorder, ReplayedGradients
from seqloom.training.hardware import Hardware
from seqloom.training.optimisers import RowAdagrad
from seqloom.training.task import Figures, PaddingTask, Task

_CONTINUING_PACE = 0.25  # of the learning rate: the whole of it would undo what the model knows


def fingerprint(
    task: Task, settings: LoopParameters, seed: int, start: NamedArrays | None = None
) -> str:
    # Where a run happens, and how often it saves, may change between a stop and a resume.
    free = {"device", "threads", "processes", "cuda_graphs", "checkpoint_seconds"}
    recipe = settings.model_dump(exclude=free, exclude_defaults=True)
    return Arrays(recipe | {"seed": seed, "task": task.fingerprint}, start or {}).digest()


def learning_rate(step: int, total_steps: int, settings: LoopParameters) -> float:
    """Rises in a straight line over the warm-up, then falls in one towards zero."""
    warmup_steps = settings.warmup * total_steps
    rising = (step + 1) / max(warmup_steps, 1)
    falling = (total_steps - step) / (total_steps - warmup_steps)
    return settings.learning_rate * min(rising, falling, 1)


def _rank(figures: dict[str, float]) -> tuple[float, float]:
    return -figures.get("validation_F1", 0), figures["validation_loss"]


class Run:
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
        self.optimisers = task.optimisers(hardware.dtype)
        adagrads = [each for each in self.optimisers if isinstance(each, RowAdagrad)]
        tables = {table for each in adagrads for table in each.param_groups[0]["params"]}
        self.clipped = [weight for weight in self.model.parameters() if weight not in tables]
        self.epoch_steps = len(task.batches(np.random.default_rng(0)))
        self.total_steps = self.epoch_steps * settings.epochs
        self.fingerprint = fingerprint(task, settings, seed, start)
        self.pace = _CONTINUING_PACE if start else 1
        self.step = self.resumed_from_step = self.best_epoch = 0
        self.started = time.monotonic()
        self.history: list[dict[str, float]] = []
        self.sums: dict[str, Tensor | float] = {}  # tensors, so that a step never waits for a GPU
        self.best_weights = get_weights(self.model)

    def can_resume(self, checkpoint: Checkpoint) -> bool:
        own = (self.fingerprint, self.total_steps)
        return (checkpoint.fingerprint, checkpoint.total_steps) == own

    def steps(self) -> Iterator[bool]:
        """Take all that are left. After each, gives whether it ended an epoch."""
        gradients = self._gradients()
        while self.step < self.total_steps:
            epoch, position = divmod(self.step, self.epoch_steps)
            self.model.train()
            for rows in self.task.batches(np.random.default_rng([self.seed, epoch]))[position:]:
                stop_if_interrupted()
                self._update(gradients(rows, self.step / self.total_steps))
                yield self.step % self.epoch_steps == 0

    def _gradients(self) -> Gradients:
        if self.hardware.processes > 1:
            return shared_gradients(self.task, self.hardware, self.seed)
        if self.hardware.device == "cuda" and isinstance(self.task, PaddingTask):
            return ReplayedGradients(self.task, self.hardware, Recorder())
        return plain_gradients(self.task, self.hardware)

    def _update(self, figures: Figures) -> None:
        nn.utils.clip_grad_norm_(self.clipped, self.settings.clip_norm)
        for optimiser in self.optimisers:
            for each in optimiser.param_groups:
                each["lr"] = self.pace * learning_rate(self.step, self.total_steps, self.settings)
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
