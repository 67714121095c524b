import ast
import subprocess
import sys
from graphlib import TopologicalSorter

from support import ROOT

SOURCE = ROOT / "src"
LAYERS = [
    {"compiling", "errors", "layout", "parameters", "threads", "validation"},
    {"models", "text", "storage", "metrics"},
    {"training", "decoding", "vectors"},
    {"augmenting", "datasets", "features", "inference", "reports"},
    {"pipelines", "serving"},
    {"commands", "cli", "settings", "pipeline_registry", "__init__", "__main__"},
]
MAY_IMPORT = {
    "kedro": {"pipelines", "datasets", "commands", "cli", "pipeline_registry"},
    "kedro_datasets": {"datasets"},
    "fastapi": {"serving"},
    "upath": {"storage"},
}
FILES = {".".join(f.relative_to(SOURCE).with_suffix("").parts): f for f in SOURCE.rglob("*.py")}


def imported_by(module):
    """Anywhere in it, also inside functions."""
    for node in ast.walk(ast.parse(FILES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in FILES else node.module for name in inner)


IMPORTS = {module: set(imported_by(module)) for module in FILES}


def test_imports_point_one_way():
    uses = {}
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for module, imported in IMPORTS.items():
        part = module.split(".")[1]
        for package, *inner in (name.split(".") for name in imported):
            assert part in MAY_IMPORT.get(package, [part]), module
            if package == "seqloom":
                assert inner and depth[inner[0]] <= depth[part], module
                uses.setdefault(part, set()).update({inner[0]} - {part})
    uses["commands"] |= uses.pop("cli") - {"commands"}  # Kedro looks for one command in cli.py
    TopologicalSorter(uses).prepare()  # raises on a cycle
    TopologicalSorter(IMPORTS).prepare()


def test_importing_seqloom_loads_no_heavy_library():
    code = "import seqloom, sys; print({'torch', 'numba', 'pandas', 'kedro'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
