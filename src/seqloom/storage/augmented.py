"""The file of variants that `augmentation` writes."""

from pathlib import Path

import pandas as pd
import pyarrow

from seqloom.errors import SeqloomError
from seqloom.storage.places import local_copy, place

COLUMNS = ["text", "label", "origin", "pivot"]
FILE_NAME = "augmented.parquet"


def find_augmented(run: str, folder: Path) -> Path:
    """`run` is the name of a run under `folder`, or a path."""
    for path in [folder / run / FILE_NAME] * (Path(run).name == run) + [place(run)]:
        if path.is_file():
            return path
    if Path(run).name != run or run.endswith(".parquet"):
        raise SeqloomError(f"Cannot read {run}: No such file.")
    naming = "" if run == "augmentation" else f" --params augmentation.name={run}"
    raise SeqloomError(
        f"There is no {folder / run / FILE_NAME}. "
        f"Make it with `seqloom run --pipeline=augmentation{naming}`."
    )


def read_augmented(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_parquet(local_copy(path))
    except (pyarrow.ArrowException, OSError) as error:
        raise SeqloomError(f"Cannot read {path} as Parquet: {error}") from error
    if missing := [column for column in COLUMNS if column not in table]:
        raise SeqloomError(f"{path} has no column {missing[0]!r}. It needs {', '.join(COLUMNS)}.")
    return table[COLUMNS].astype(str).fillna("").reset_index(drop=True)
