"""Exports every pipeline, and runs the names DAG under an Airflow that has no seqloom.

The argument is that Airflow's `airflow` program. By default it is the one that make installs.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from measuring import check, command, in_project, print_table, timed

import seqloom

PIPELINES = 11  # with __default__


def main(folder):
    def airflow(*words):
        line = [Path(*sys.argv[1:2] or ["build/airflow/bin/airflow"]).resolve(), *words]
        return subprocess.check_output(line, env=os.environ | settings, cwd=folder.parent)

    settings = {
        "AIRFLOW_HOME": str(folder / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(folder / "airflow_dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW__LOGGING__LOGGING_LEVEL": "ERROR",
    }
    command(folder, "kedro", "airflow", "create", "--all", "--jinja-file=conf/airflow_dag.j2")
    airflow("db", "migrate")
    airflow("dags", "reserialize")
    dags = json.loads(airflow("dags", "list", "--output=json").splitlines()[-1])
    _, seconds = timed(airflow, "dags", "test", "seqloom_names")
    by_airflow = seqloom.load(folder / "data/06_models/names").manifest["sha256"]
    whole, _ = command(folder, "seqloom", "run", "--pipeline=names")
    differs = by_airflow != seqloom.load(folder / "data/06_models/names").manifest["sha256"]
    print_table(
        [{"run": "Airflow, a process a node", "s": seconds}, {"run": "seqloom run", "s": whole}]
    )
    return check(
        [
            ("DAGs that Airflow loads", len(dags), "at least", PIPELINES),
            ("models that differ from a plain run's", int(differs), "at most", 0),
        ]
    )


if __name__ == "__main__":
    sys.exit(in_project(main))
