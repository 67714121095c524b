"""What the benchmarks share: timing, tables and targets."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# A child starts with its parent's peak memory, so commands are started from a small process.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def command(folder, *words, stdin=os.devnull):
    """The seconds and peak megabytes of a whole command."""
    line = [sys.executable, "-c", MEASURE, sys.executable, "-m", *words]
    with Path(stdin).open("rb") as lines:
        peak, seconds = timed(lambda: subprocess.check_output(line, cwd=folder, stdin=lines))
    return seconds, int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6


def timed(function, *arguments):
    started = time.perf_counter()
    return function(*arguments), time.perf_counter() - started


def in_project(benchmark, folder=None):
    """Run it in this project folder, or else in a temporary one."""
    if (mirror := os.environ.get("SEQLOOM_MIRROR")) and "://" not in mirror:
        os.environ["SEQLOOM_MIRROR"] = str(Path(mirror).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(folder or scratch).resolve()
        if not (project / "pyproject.toml").exists():
            command(scratch, "seqloom", "init", project)
        return benchmark(project)


def require_models(folder, *names):
    """Train those that the project lacks. A shorter training gives a model of the same size."""
    for name in names:
        if not (folder / "data/06_models" / name).exists():
            options = f"{name}.train.epochs=2" if name in ("translation", "embeddings") else ""
            if name == "embeddings" and (corpus := mirrored("wiki16m.txt.xz")).is_file():
                options += f",embeddings.source={corpus}"
            command(folder, "seqloom", "run", f"--pipeline={name}", f"--params={options}")


def mirrored(name):
    return Path(os.environ.get("SEQLOOM_MIRROR", "."), name)


def input_file(name):
    """The command's argument, or else the mirror's file of this name."""
    path = Path(sys.argv[1]) if sys.argv[1:] else mirrored(name)
    if not path.is_file():
        sys.exit(f"There is no {path}.\n\n{sys.modules['__main__'].__doc__}")
    return path.resolve()


def spliced(texts, count):
    """The first half of one text with the second of another, so that few lines repeat."""
    rng = random.Random(0)
    pairs = zip(rng.choices(texts, k=count), rng.choices(texts, k=count), strict=True)
    return [a[: len(a) // 2 + 1] + b[len(b) // 2 :] for a, b in pairs]


def read_metrics(folder, model):
    return json.loads((folder / "data/08_reporting" / model / "metrics.json").read_bytes())


def print_table(rows):
    def cell(value):
        if isinstance(value, float):
            return f"{value:,.{0 if value >= 100 else 1 if value >= 2 else 3}f}"
        return str(value)

    headings = list(dict.fromkeys(key for row in rows for key in row))
    lines = [[cell(row.get(key, "")) for key in headings] for row in rows]
    for line in (headings, ["---"] * len(headings), *lines):
        print(f"| {' | '.join(line)} |")
    print()


def check(targets):
    """Print (name, value, "at least" or "at most", bound) rows. True if one is missed."""
    checked = [
        {"figure": name, "measured": value, "target": f"{side} {bound}"}
        | {"met": "yes" if (value >= bound if side == "at least" else value <= bound) else "NO"}
        for name, value, side, bound in targets
    ]
    print_table(checked)
    return any(row["met"] == "NO" for row in checked)
