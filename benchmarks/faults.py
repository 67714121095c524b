"""Kills, full disks, bad downloads and other faults, on the samples. Fails if any does harm.

    python benchmarks/faults.py [KILLS]

After each fault the last good model must load, no report may describe another model than the
latest, and a next run must end with the weights of an unbroken one. This needs Linux or macOS.
"""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import check, print_table

import seqloom
from seqloom.storage.bundle import versions
from seqloom.storage.checksums import file_sha256

PIPELINES = ("augmentation", "translation", "reviews", "entities", "dates", "embeddings", "names")
KILLS_IN_A_ROW = 8  # each run takes up what the last one left, and then one may finish
SIZE_LIMITS = (30_000, 300_000)


class Project:
    def __init__(self, folder, pipeline):
        self.folder, self.pipeline, self.data = Path(folder), pipeline, Path(folder, "data/sample")
        self.faults, self.harm, self.resumed = Counter(), [], 0

    def start(self, *changes, size_limit=resource.RLIM_INFINITY):
        if self.pipeline == "augmentation":
            changes += ("pairs_epochs=5", "trial.seeds=0", "batch_size=4")
        elif self.pipeline != "embeddings":
            changes += ("train.checkpoint_seconds=0.1", "train.threads=1", "train.epochs=2")
        chosen = ",".join(f"{self.pipeline}.{change}" for change in changes)
        options = [f"--pipeline={self.pipeline}", "--env=sample", f"--params={chosen}"]
        return subprocess.Popen(
            [sys.executable, "-m", "seqloom", "run", *options],
            cwd=self.folder,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size_limit, size_limit)),
        )

    def result(self):
        if self.pipeline == "augmentation":
            return file_sha256(self.data / "05_model_input/augmentation/augmented.parquet")
        latest = versions(self.data / "06_models" / self.pipeline)[-1]
        seqloom.load(latest)
        return file_sha256(latest / "weights.safetensors")

    def inspect(self, fault, log):
        self.faults[fault] += 1
        reports = self.data / "08_reporting" / self.pipeline
        metrics, report = (reports / name for name in ("metrics.json", "report.html"))
        stored = [folder.name for folder in versions(self.data / "06_models" / self.pipeline)]
        described = json.loads(metrics.read_bytes()) if metrics.exists() else {}
        page = report.read_text("utf-8") if report.exists() else ""
        problems = {
            "a traceback": "Traceback" in log,
            "an unknown model": self.result() not in self.expected,
            "stale metrics": stored and described and described["version"] != stored[-1],
            "a stale report": page and f"eed {described.get('seed')}." not in page,
        }
        self.harm += [
            f"{self.pipeline}, {fault}: {name}" for name, found in problems.items() if found
        ]

    def finish(self, seed):
        log = (run := self.start(f"seed={seed}")).communicate()[1]
        self.resumed += "Resuming" in log
        if run.returncode or self.result() != self.expected[seed] or [*self.data.glob("*/*/.*")]:
            self.harm.append(f"{self.pipeline}: the next run failed, differed or left files\n{log}")

    def campaign(self, kills):
        self.expected, rng = [], random.Random(self.pipeline)
        for seed in (0, 1):
            started = time.monotonic()
            self.start(f"seed={seed}").communicate()
            seconds = time.monotonic() - started
            self.expected.append(self.result())
        for batch, first in enumerate(range(0, kills, KILLS_IN_A_ROW)):
            left = min(KILLS_IN_A_ROW, kills - first)
            while left:
                run, wait = self.start(f"seed={batch % 2}"), rng.uniform(0.5, seconds)
                try:
                    run.communicate(timeout=wait)
                    seconds = (seconds + wait) / 2  # it finished first
                except subprocess.TimeoutExpired:
                    run.kill()
                    self.inspect("kills", run.communicate()[1])
                    left -= 1
            self.finish(batch % 2)
        for limit in SIZE_LIMITS:
            log = (run := self.start("seed=1", size_limit=limit)).communicate()[1]
            if run.returncode:
                self.inspect("full disks", log)
        if self.pipeline != "augmentation":
            self.inspect("losses of NaN", self.start("train.learning_rate=1e30").communicate()[1])
        for run in [self.start("seed=0"), self.start("seed=1")]:
            log = run.communicate()[1]
            if run.returncode and "Another run" not in log:
                self.harm.append(f"{self.pipeline}, two at once: {log}")
        self.inspect("pairs of runs at once", "")
        self.finish(0)
        return self


def bad_downloads(folder):
    """A cut file and a corrupt one where the download is kept. The mirror has the right one."""
    whole = Path(os.environ["SEQLOOM_MIRROR"], "data.zip").read_bytes()
    (raw := folder / "data/01_raw").mkdir(parents=True)
    harm, run = [], [sys.executable, "-m", "seqloom", "run", "--nodes=names.download"]
    for name in ("data.zip", "data.zip.part"):
        for content in (whole[: len(whole) // 2], whole[:-9] + b"corrupted"):
            (raw / "data.zip").unlink(missing_ok=True)
            (raw / name).write_bytes(content)
            failed = subprocess.run(run, cwd=folder, capture_output=True).returncode
            harm += [f"a bad {name}"] * bool(failed or (raw / "data.zip").read_bytes() != whole)
    return harm


def main(kills):
    root = Path(tempfile.mkdtemp())
    shares = Counter(PIPELINES[-1 - n % len(PIPELINES)] for n in range(kills))

    def campaign(pipeline):
        (root / pipeline).mkdir()
        return Project(root / pipeline, pipeline).campaign(shares[pipeline])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        done = list(pool.map(campaign, PIPELINES))
    harm = [each for project in done for each in project.harm] + bad_downloads(root)
    counts = sum((project.faults for project in done), Counter())
    print_table([{"fault": name, "times": count} for name, count in counts.items()])
    print(f"Finishing runs that resumed: {sum(project.resumed for project in done)}")
    print(*harm, sep="\n")
    shutil.rmtree(root)
    return check([("faults that did harm", len(harm), "at most", 0)])


if __name__ == "__main__":
    sys.exit(main(int(*sys.argv[1:] or [100])))
