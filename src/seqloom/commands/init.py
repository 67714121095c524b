"""`seqloom init`."""

from pathlib import Path

import click

from seqloom.commands.errors import plain_errors
from seqloom.errors import SeqloomError
from seqloom.layout import packaged_conf

_FILES = {
    "pyproject.toml": """\
# There is no code here. This lets `kedro package` pack conf/.
[project]
name = "seqloom-project"
version = "0.1.0"

[tool.setuptools]
packages = []

[tool.kedro]
package_name = "seqloom"
project_name = "seqloom"
kedro_init_version = "1.7.0"
source_dir = "."
""",
    ".gitignore": "/data/\n/conf/local/\n/.viz/\n/build/\n/dist/\n/*.egg-info/\n",
    "conf/local/parameters.yml": "# Parameters for this machine alone, laid over conf/base.\n",
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a project folder, where `seqloom run` and Kedro's commands work."""
    conf = packaged_conf()
    # The catalog stays in the package, where it always matches the pipelines.
    copied = [
        conf / "logging.yml",
        conf / "airflow_dag.j2",
        *conf.glob("base/parameters*"),
        *conf.glob("gpu/parameters*"),
        *conf.glob("sample/parameters*"),
    ]
    files = _FILES | {
        f"conf/{p.relative_to(conf).as_posix()}": p.read_text("utf-8") for p in copied
    }
    with plain_errors():
        if (folder / ".gitignore").exists():
            del files[".gitignore"]
        if taken := [name for name in files if (folder / name).exists()]:
            raise SeqloomError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")
        (folder / "data").mkdir(exist_ok=True)
    click.echo(
        f"Made {folder.resolve()}. In it, try: seqloom run --pipeline=names --env=sample", err=True
    )
