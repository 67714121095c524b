"""Where things are, for the pipelines and the commands alike."""

import os
import tomllib
from pathlib import Path

from seqloom.errors import SeqloomError

SAMPLE_ENV = "sample"
REPRODUCING = "_reproducing"  # the name of a model that exists only to be compared


def packaged_conf() -> Path:
    """The configuration that ships with seqloom: inside a wheel, or at the top of a checkout."""
    package = Path(__file__).resolve().parent
    return package / "conf" if (package / "conf").is_dir() else package.parents[1] / "conf"


def find_project() -> Path | None:
    """The nearest seqloom project folder at or above the current one."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        try:
            settings = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8"))
        except (OSError, ValueError):
            continue
        if settings.get("tool", {}).get("kedro", {}).get("package_name") == "seqloom":
            return folder
    return None


def data_folder(env: str | None) -> str:
    """Relative to the project. Sample runs have their own, so they never hide a real run."""
    return "data/sample" if (env or os.environ.get("KEDRO_ENV")) == SAMPLE_ENV else "data"


def models_folder(env: str | None) -> Path:
    project = find_project() or Path.cwd()
    if env and env not in (SAMPLE_ENV, "base", "local") and not (project / "conf" / env).is_dir():
        raise SeqloomError(f"There is no environment {env!r} in {project / 'conf'}.")
    return project / data_folder(env) / "06_models"
