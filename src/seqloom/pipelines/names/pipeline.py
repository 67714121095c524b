"""The `names` pipeline, and `names_cells`, which compares the three recurrent cells."""

from functools import partial, update_wrapper
from typing import get_args

from kedro.pipeline import Node, Pipeline

from seqloom.parameters import Cell
from seqloom.pipelines.classification.pipeline import modelling, reporting
from seqloom.pipelines.labelled.pipeline import reading
from seqloom.pipelines.names import nodes

PARAMETERS = "params:names"


def create_pipeline() -> Pipeline:
    return _in_namespace(reading(PARAMETERS) + modelling(PARAMETERS, "start_model") + reporting())


def create_cells_pipeline() -> Pipeline:
    cells = get_args(Cell)
    comparison = Pipeline(
        [
            Node(nodes.collect_runs, {cell: cell for cell in cells}, "metrics", name="collect"),
            Node(nodes.write_comparison, "metrics", "report", name="write_report"),
        ],
        namespace="names.cells",
        inputs={cell: f"names.{cell}.metrics" for cell in cells},
    )
    return Pipeline([_in_namespace(reading(PARAMETERS)), *map(_one_cell, cells), comparison])


def _in_namespace(stages: Pipeline) -> Pipeline:
    return Pipeline(stages, namespace="names", parameters=PARAMETERS)


def _one_cell(cell: Cell) -> Pipeline:
    choose = update_wrapper(partial(nodes.only_cell, cell=cell), nodes.only_cell)
    return Pipeline(
        [Node(choose, PARAMETERS, "settings", name="choose_cell"), modelling("settings")],
        namespace=f"names.{cell}",
        inputs={name: f"names.{name}" for name in ("split_rows", "dropped_rows")},
        parameters=PARAMETERS,
    )
