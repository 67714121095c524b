import ast
from graphlib import TopologicalSorter

from support import ROOT

PACKAGE = ROOT / "src/seqloom"
LAYERS = [
    {"compiling", "errors", "layout", "parameters", "threads", "validation"},
    {"models", "text", "storage", "metrics"},
    {"training", "decoding", "vectors"},
    {"augmenting", "datasets", "features", "inference", "reports"},
    {"pipelines", "serving"},
    {"commands", "cli", "settings", "pipeline_registry", "__init__", "__main__"},
]
MAY_IMPORT_KEDRO = {"pipelines", "datasets", "commands", "cli", "pipeline_registry"}


def test_imports_point_one_way():
    uses = {}
    depth = {name: index for index, layer in enumerate(LAYERS) for name in layer}
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                package, *inner = node.module.split(".")
                if package == "seqloom" and inner:
                    assert depth[inner[0]] <= depth[part], file
                    uses.setdefault(part, set()).update({inner[0]} - {part})
                assert package != "kedro" or part in MAY_IMPORT_KEDRO, file
    uses["commands"] |= uses.pop("cli") - {"commands"}  # Kedro looks for one command in cli.py
    TopologicalSorter(uses).prepare()  # raises on a cycle
