"""The processes of one training.

The first runs the pipeline, and alone reads and writes. The others only wait for it to send them
work, so they need neither Kedro nor its files. They are started here, or by torchrun.
"""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import distributed

from seqloom.errors import SeqloomError

Work = Callable[[], None]
# The others wait through all of preparation. A process that dies is noticed by its closed socket.
_PATIENCE = timedelta(days=7)
_NCCL_PATIENCE = timedelta(minutes=30)  # enough for validating and saving
_GRACE_SECONDS = 10
_LOST = "A training process has ended early. Run the same command again to resume."


def launched_size() -> int | None:
    """The number of torchrun's processes, if this is one of them and has joined."""
    return distributed.get_world_size() if distributed.is_initialized() else None


@contextmanager
def leading(processes: int, device: str, work: Work) -> Iterator[None]:
    """Have the other processes do `work`, which must be picklable, while this one does its own."""
    with _noticing_losses(), _started(processes, device):
        _broadcast(work)
        yield


@contextmanager
def under_torchrun() -> Iterator[bool]:
    """Gives whether this is the first process. Any other gets here only when all work is done."""
    _join("env://", *(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK")))
    is_first = distributed.get_rank() == 0
    if not is_first:
        _follow()
    yield is_first
    if is_first:
        _broadcast(None)
    _leave()


@cache
def gradient_group(device: str) -> distributed.ProcessGroup | None:
    """NCCL's, if every process has a GPU to itself. None stands for the gloo group of all."""
    if device != "cuda":
        return None
    own = torch.cuda.get_device_properties(torch.cuda.current_device()).uuid
    gpus: list[str | None] = [None] * distributed.get_world_size()
    distributed.all_gather_object(gpus, str(own) if distributed.is_nccl_available() else None)
    if None in gpus or len(set(gpus)) < len(gpus):
        return None
    group: distributed.ProcessGroup = distributed.new_group(timeout=_NCCL_PATIENCE, backend="nccl")
    return group


def _join(address: str, rank: int, size: int, gpu: int | None) -> None:
    if gpu is not None and (gpus := torch.cuda.device_count()):
        torch.cuda.set_device(gpu % gpus)
    distributed.init_process_group("gloo", address, _PATIENCE, size, rank)


def _leave(after_error: bool = False) -> None:
    gradient_group.cache_clear()
    if after_error and torch.cuda.is_initialized():  # or NCCL would wait for the others
        distributed.distributed_c10d._abort_process_group()
    if distributed.is_initialized():
        distributed.destroy_process_group()


def _broadcast(work: Work | None) -> Work | None:
    message = [work]
    distributed.broadcast_object_list(message, src=0, device=torch.device("cpu"))
    return message[0]


def _follow() -> None:
    with _noticing_losses():
        while work := _broadcast(None):
            work()


@contextmanager
def _noticing_losses() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if re.search("(closed|reset) by peer|Broken pipe", str(error)):
            raise SeqloomError(_LOST) from None
        if isinstance(error, distributed.DistError) or "gloo" in str(error).lower():
            raise SeqloomError(f"The training processes cannot work together: {error}") from None
        raise


@contextmanager
def _started(processes: int, device: str) -> Iterator[None]:
    if launched_size():
        yield
        return
    # They meet through a private file and talk over loopback, so nothing outside can join.
    for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
        if sys.platform != "win32":
            os.environ.setdefault(name, "lo0" if sys.platform == "darwin" else "lo")
    with TemporaryDirectory() as folder:
        address, is_over = Path(folder, "meeting").as_uri(), threading.Event()
        workers = [
            subprocess.Popen(
                [sys.executable, "-m", __name__, address, str(rank), str(processes), device],
                stdin=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            for rank in range(1, processes)
        ]
        threading.Thread(target=_watch, args=(workers, is_over), daemon=True).start()
        try:
            _join(address, 0, processes, None)
            yield
            is_over.set()
            _broadcast(None)
            _leave()
        finally:
            is_over.set()
            for worker in workers:
                worker.kill()
                worker.communicate()
            if distributed.is_initialized():
                _leave(after_error=True)


def _watch(workers: list[subprocess.Popen[bytes]], is_over: threading.Event) -> None:
    """Neither NCCL nor the first meeting notices a dead process. No stored file is harmed."""
    while all(worker.poll() is None for worker in workers):
        if is_over.wait(0.2):
            return
    if not is_over.wait(_GRACE_SECONDS):
        print(f"Error: {_LOST}", file=sys.stderr, flush=True)
        os._exit(1)


def _work(address: str, rank: str, size: str, device: str) -> None:
    def end_with_the_first() -> None:
        os.read(0, 1)  # a pipe, which closes however the first process ends
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the first process to handle
    threading.Thread(target=end_with_the_first, daemon=True).start()
    _join(address, int(rank), int(size), int(rank) if device == "cuda" else None)
    try:
        _follow()
        _leave()
    except SeqloomError as error:
        sys.exit(1 if str(error) == _LOST else f"Process {rank}: {error}")


if __name__ == "__main__":
    _work(*sys.argv[1:])
