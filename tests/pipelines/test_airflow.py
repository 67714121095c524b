"""The exported DAGs. `make benchmark-airflow_dags` runs one under Airflow itself."""

import ast
import sys
from concurrent.futures import ThreadPoolExecutor
from graphlib import TopologicalSorter

import pytest
from support import command

import seqloom
from seqloom.pipeline_registry import register_pipelines


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The project, and the constants of each pipeline's DAG."""
    folder = tmp_path_factory.mktemp("an 'odd' & folder")
    command(folder, "seqloom", "init", ".")
    options = ["--all", "--env=sample", "--jinja-file=conf/airflow_dag.j2", "--group-by=memory"]
    command(folder, "kedro", "airflow", "create", *options)
    return folder, {
        name: {
            line.targets[0].id: ast.literal_eval(line.value)
            for line in ast.parse(file.read_bytes()).body
            if isinstance(line, ast.Assign)
        }
        for name in register_pipelines()
        for file in folder.glob(f"airflow_dags/seqloom_sample_{name}_dag.py")
    }


def test_every_node_is_a_task_as_none_passes_data_in_memory(exported):
    folder, dags = exported
    for name, pipeline in register_pipelines().items():
        if name != "__default__":
            assert (dags[name]["PYTHON"], dags[name]["PROJECT"]) == (sys.executable, str(folder))
            tasks = {nodes[0]: set(earlier) for nodes, earlier in dags[name]["TASKS"].values()}
            graph = pipeline.node_dependencies.items()
            assert tasks == {node.name: {each.name for each in before} for node, before in graph}


def test_tasks_side_by_side_give_the_model_of_a_whole_run(exported, classifier):
    folder, dags = exported
    options, tasks = dags["names"]["OPTIONS"], dags["names"]["TASKS"]
    order = TopologicalSorter({name: earlier for name, (_, earlier) in tasks.items()})
    order.prepare()
    with ThreadPoolExecutor() as pool:
        while ready := order.get_ready():
            lines = [["seqloom", "run", *options, f"--nodes={name}"] for name in ready]
            list(pool.map(lambda line: command(folder, *line), lines))
            order.done(*ready)
    model = seqloom.load(folder / "data/sample/06_models/names")
    assert model.manifest["sha256"] == classifier.manifest["sha256"]
