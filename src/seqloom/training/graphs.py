"""A step's gradients as one CUDA graph. A small model's time goes into launching kernels."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from seqloom.models.devices import to_device
from seqloom.text.ragged import Ids
from seqloom.training import state
from seqloom.training.gradients import plain_gradients
from seqloom.training.hardware import Hardware
from seqloom.training.task import Figures, PaddingTask

logger = logging.getLogger(__name__)

_TOLERANCE = 0.01  # of the gradients' norm, between a replay and the same step run plainly


@dataclass(frozen=True)
class _Recording:
    inputs: list[Tensor]
    replay: Callable[[], None]
    figures: Figures  # filled by a replay, and overwritten by the next one of any shape


class Recorder:
    """The graphs share one pool of memory, as only one runs at a time."""

    def __init__(self) -> None:
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def record(self, step: Callable[[], Figures]) -> tuple[Callable[[], None], Figures]:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            step()  # libraries set themselves up for each stream, which cannot be recorded
        torch.cuda.current_stream().wait_stream(self._stream)
        graph = torch.cuda.CUDAGraph()
        generator = torch.cuda.default_generators[torch.cuda.current_device()]
        untouched = generator.clone_state()
        # A capture that fails leaves its stream current, and the generator in the midst of it.
        try:
            with torch.cuda.stream(self._stream), torch.cuda.graph(graph, self._pool, self._stream):
                figures = step()
        except RuntimeError:
            generator.graphsafe_set_state(untouched)
            raise
        return graph.replay, figures


class ReplayedGradients:
    """One graph for each shape. If one cannot be made, or is wrong, training goes on without."""

    def __init__(self, task: PaddingTask, hardware: Hardware, recorder: Recorder) -> None:
        self._task, self._hardware, self._recorder = task, hardware, recorder
        self._plain = plain_gradients(task, hardware)
        self._weights = [weight for weight in task.model.parameters() if weight.requires_grad]
        self._gradients = [torch.zeros_like(weight) for weight in self._weights]
        self._recordings: dict[tuple[tuple[int, ...], ...], _Recording] = {}
        self._has_failed = False

    def __call__(self, rows: Ids, progress: float) -> Figures:
        arrays = None if self._has_failed else self._task.padded(rows)
        if arrays is None:
            return self._plain(rows, progress)
        inputs = [to_device(array, self._weights[0].device) for array in arrays]
        shapes = tuple(array.shape for array in arrays)
        if shapes not in self._recordings:
            try:
                self._recordings[shapes] = self._record(inputs)
            except RuntimeError as error:
                self._has_failed = True
                self._recordings.clear()
                logger.warning("Going on as with train.cuda_graphs=false: %s", error)
                return self._plain(rows, progress)
        recording = self._recordings[shapes]
        for kept, new in zip(recording.inputs, inputs, strict=True):
            kept.copy_(new)
        recording.replay()
        for weight, gradient in zip(self._weights, self._gradients, strict=True):
            weight.grad = gradient
        return recording.figures

    def _record(self, inputs: list[Tensor]) -> _Recording:
        """It uses up no random numbers, or a resumed run would differ from an unbroken one."""
        device = self._hardware.device
        before = state.get_random_state(device)
        try:
            self._step(inputs)
            expected = self._flat_gradients()
            replay, figures = self._recorder.record(lambda: self._step(inputs))
            state.set_random_state(device, before)
            torch._foreach_zero_(self._gradients)
            replay()
            if (self._flat_gradients() - expected).nan_to_num(
                1
            ).norm() > _TOLERANCE * expected.norm():
                raise RuntimeError("a replayed step gave other gradients")
        finally:
            state.set_random_state(device, before)
        return _Recording(inputs, replay, figures)

    def _step(self, inputs: list[Tensor]) -> Figures:
        with self._hardware.autocast(cache_enabled=False):
            figures = self._task.measure_padded(*inputs)
        torch._foreach_copy_(self._gradients, torch.autograd.grad(figures["loss"], self._weights))
        return {name: value.detach() for name, value in figures.items()}

    def _flat_gradients(self) -> Tensor:
        return torch.cat([gradient.flatten() for gradient in self._gradients])
