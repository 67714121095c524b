"""Where things are, for the pipelines and the commands alike."""

import os
import tomllib
from pathlib import Path

SAMPLE_ENV = "sample"
DATA_VARIABLE = "SEQLOOM_DATA"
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


def project_folder() -> Path:
    return find_project() or Path.cwd()


def data_address(env: str | None) -> str:
    """A folder, which may be relative to the project, or an address such as s3://bucket/data.

    Sample runs have their own, so they never hide a real run.
    """
    root = expanded(os.environ.get(DATA_VARIABLE) or "data").rstrip("/")
    return f"{root}/sample" if (env or os.environ.get("KEDRO_ENV")) == SAMPLE_ENV else root


def expanded(address: str) -> str:
    return address if is_address(address) else str(Path(address).expanduser())


def is_address(place: object) -> bool:
    return "://" in str(place)
