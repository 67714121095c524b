"""Runs the named benchmarks, and puts their tables into docs/benchmarks.md.

A benchmark's part of the page starts at `<!-- NAME -->`. Each table replaces the next one there
with the same first heading, or else is added. ARGS is passed on to each benchmark.
"""

import os
import platform
import re
import shlex
import subprocess
import sys
from pathlib import Path

import torch

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs/benchmarks.md"
TABLE = re.compile(r"^\| (.*?) \|.*\n(?:\|.*\n)+", re.MULTILINE)


def with_tables(page, name, output, machine):
    start, end = re.search(
        rf"<!-- {name} -->\n(.*?)(?=^#+ [^\n]*\n\n<!--|\Z)", page, re.S | re.M
    ).span(1)
    part, fresh = page[start:end], {}
    for table in TABLE.finditer(output):
        fresh.setdefault(table[1], []).append(table[0])
    part = TABLE.sub(lambda old: (fresh.get(old[1]) or [old[0]]).pop(0), part)
    part += "".join(f"{table}\n" for tables in fresh.values() for table in tables)
    page = page[:start] + part + page[end:]
    return re.sub(rf"(?m)^(\| `{name}` \|.*?\|).*", lambda row: f"{row[1]} {machine} |", page)


def machine():
    described = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    found = re.search(r"model name\s*: (.*)", described)
    parts = [f"{os.cpu_count()} cores of {found[1] if found else platform.processor()}"]
    parts.append(torch.backends.cpu.get_cpu_capability())
    parts += ["bf16"] * torch.cpu._is_avx512_bf16_supported()
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join(parts)


def main(*names):
    status = 0
    for name in names:
        line = [sys.executable, FOLDER / f"{name}.py", *shlex.split(os.environ.get("ARGS", ""))]
        result = subprocess.run(line, stdout=subprocess.PIPE, encoding="utf-8")
        print(result.stdout, flush=True)
        if "| figure | measured |" in result.stdout:  # the last table: it ran to its end
            page = with_tables(PAGE.read_text("utf-8"), name, result.stdout, machine())
            PAGE.write_text(page, "utf-8")
        status = status or result.returncode
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
