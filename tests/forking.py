"""`python -m ...` in a new process that has the slow imports behind it. It saves 3 s a command."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# Libraries only: seqloom and Kedro start afresh, since they act on the folder as they are imported.
_LOADED = ["torch", "torch._dynamo", "pandas", "pyarrow.parquet", "numba", "seaborn", "gensim"]
_LOADED += [
    "sacrebleu",
    "pydantic",
    "requests",
    "matplotlib.backends.backend_svg",
    "scipy.optimize",
    "omegaconf",
    "dynaconf",
    "fsspec",
    "jinja2",
    "rich.console",
    "filelock",
    "openpyxl",
    "sentencepiece",
]
CAN_FORK = sys.platform == "linux"


def start_forked(arguments, folder, stdin, scratch):
    """The process, and the files of its three streams."""
    context = multiprocessing.get_context("forkserver" if CAN_FORK else "spawn")
    if CAN_FORK:
        context.set_forkserver_preload(_LOADED)
    streams = [scratch / name for name in ("stdin", "stdout", "stderr")]
    streams[0].write_bytes(stdin)
    process = context.Process(target=_main, args=(arguments, folder, dict(os.environ), streams))
    process.start()
    return process, streams


def run_forked(arguments, folder, stdin):
    with TemporaryDirectory() as scratch:
        process, streams = start_forked(arguments, folder, stdin, Path(scratch))
        process.join()
        output = [stream.read_bytes() for stream in streams[1:]]
    return subprocess.CompletedProcess(arguments, process.exitcode, *output)


def _main(arguments, folder, environment, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0)
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    os.environ.clear()
    os.environ.update(environment)
    multiprocessing.set_start_method(None, force=True)
    sys.argv = arguments
    runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
