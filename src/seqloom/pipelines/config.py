"""Kedro's configuration, laid over the defaults that ship with seqloom, and checked."""

import sys
from functools import reduce
from typing import Any

import yaml
from kedro.config import MissingConfigException, OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from seqloom.errors import SeqloomError
from seqloom.layout import data_address, expanded, packaged_conf, project_folder
from seqloom.parameters import validate_parameters


class ProjectConfig(OmegaConfigLoader):
    """Reads, each over the last: packaged base, project base, packaged env, project env, --params.

    So a project folder needs only what it changes, and keeps working when a release adds to the
    catalog or the parameters. In the files, `${data:}` is the data folder, `${bundled:NAME}` a
    sample input, `${param:KEY}` a parameter, and `${path:KEY}` one with its `~` expanded.
    `${python:}` and `${project:}` are this interpreter and this project's folder.
    """

    def __init__(self, conf_source: str, env: str | None = None, **options: Any) -> None:
        layer_envs = (options["base_env"], env or options["default_run_env"])
        patterns = options.setdefault("config_patterns", {"airflow": ["airflow*", "airflow/**"]})
        self._layers = [
            OmegaConfigLoader(
                source, name, options.get("runtime_params"), base_env=name, config_patterns=patterns
            )
            for name in layer_envs
            for source in dict.fromkeys([str(packaged_conf()), str(conf_source)])
        ]
        super().__init__(conf_source, env, **options)
        if env and all(
            self._read(layer, "globals") is None for layer in self._layers if layer.env == env
        ):
            raise SeqloomError(f"There is no environment {env!r} in {conf_source}.")
        resolvers = {
            "data": lambda *_: data_address(env),
            "param": self._parameter,
            "path": lambda key: (path := self._parameter(key)) and expanded(path),
            "python": lambda *_: sys.executable,
            "project": lambda *_: str(project_folder()),
            "bundled": lambda name: (packaged_conf() / "sample" / "inputs" / name).as_posix(),
        }
        for name, resolver in resolvers.items():
            OmegaConf.register_new_resolver(name, resolver, replace=True)
        # Now, so that a mistake stops the run before torch is even imported.
        self["parameters"] = self._layered("parameters")
        validate_parameters(self["parameters"])

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key in self:
            return super().__getitem__(key)
        return self._layered(key)

    def _parameter(self, key: str) -> Any:
        return reduce(dict.__getitem__, key.split("."), self["parameters"])

    def _layered(self, key: str) -> dict[str, Any]:
        config: dict[str, Any] = {}
        for layer in self._layers:
            found = self._read(layer, key) or {}
            # A catalog entry is replaced whole, since its keys depend on its type.
            config = config | found if key == "catalog" else _merged(config, found)
        return config

    @staticmethod
    def _read(layer: OmegaConfigLoader, key: str) -> dict[str, Any] | None:
        """None if the layer's folder does not exist."""
        try:
            return layer[key]
        except MissingConfigException:
            return None
        except (yaml.YAMLError, OmegaConfBaseException, ValueError, TypeError) as error:
            where = f"{layer.conf_source}/{layer.env}"
            if isinstance(cause := error.__cause__, yaml.MarkedYAMLError) and cause.problem_mark:
                # Kedro's own message counts lines from 0, and leaves out the problem.
                file = str(error).partition(", unable")[0]
                line = cause.problem_mark.line + 1
                raise SeqloomError(f"{file}, line {line}: {cause.problem}.") from error
            raise SeqloomError(f"Cannot read the {key} in {where}: {error}") from error


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    return under | {
        key: _merged(under[key], value)
        if isinstance(value, dict) and isinstance(under.get(key), dict)
        else value
        for key, value in over.items()
    }
