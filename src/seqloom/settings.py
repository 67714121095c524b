"""Kedro's settings. It loads this file before any plugin."""

import os
import warnings

from seqloom.pipelines.config import ProjectConfig
from seqloom.pipelines.hooks import RunHooks

os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"
# Kedro and kedro-viz use things that omegaconf and FastAPI deprecate; users cannot help that.
warnings.filterwarnings("ignore", message=".*register_new_resolver")
# The viewer is a new process, which warns before it reads this file.
os.environ.setdefault("PYTHONWARNINGS", "ignore:ORJSONResponse is deprecated")

CONFIG_LOADER_CLASS = ProjectConfig
CONFIG_LOADER_ARGS = {"base_env": "base", "default_run_env": "local"}
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
HOOKS = (RunHooks(),)
