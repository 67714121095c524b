"""The nodes that only the comparison of cells needs."""

from typing import Any

from seqloom.parameters import Cell, ClassificationParameters
from seqloom.pipelines.checks import comparison_summary


def only_cell(parameters: ClassificationParameters, cell: Cell) -> ClassificationParameters:
    """The same run with one recurrent encoder alone: other members would hide its differences."""
    alone = {
        "cell": cell,
        "encoder": "recurrent",
        "language_models": False,
        "remember_texts": False,
    }
    model = parameters.model.model_copy(update=alone)
    name = f"{parameters.name}_cells_{cell}"
    return parameters.model_copy(update={"name": name, "model": model, "start_from": None})


def collect_runs(**runs: dict[str, Any]) -> dict[str, Any]:
    return comparison_summary({cell.upper(): run for cell, run in runs.items()})


def write_comparison(metrics: dict[str, Any]) -> str:
    from seqloom.reports.classification import comparison_report  # as late as in `write_report`

    return comparison_report(metrics)
