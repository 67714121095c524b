import json

import pytest
from support import ROOT, command

# What each one's prose says of its results.
CLAIMS = {
    "names": """
assert table.loc["Nakashima"].eq("Japanese").all() and table.loc["42"].eq("no letters").all()
assert training["rnn"]["weights"] < training["gru"]["weights"] < training["lstm"]["weights"]
""",
    "chinese": """
assert tokens.set_index("text").loc["星河书屋", "tag"] == "nz"
assert features.similarity(*reviews[:2], 1) > 0.999 > features.similarity(*reviews[:2], 2)
""",
    "vectors": """
assert "queen" in dict(answers) and nearest.loc["kingg", 0] == "king"
""",
    "translation": """
assert dates.translate(date)["translations"][0]["text"] == "26/Apr/1999"
assert searches["score"].max() < searches["score"].iloc[2] + 1e-4
""",
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_from_its_own_folder(path, project):
    notebook = json.loads(path.read_bytes())
    assert not any(cell.get("outputs") for cell in notebook["cells"])
    checks = {"cell_type": "code", "source": [CLAIMS[path.stem], "print('all held')"]}
    cells = [c for c in [*notebook["cells"], checks] if c["cell_type"] == "code"]
    (folder := project / "notebooks").mkdir()
    (folder / "cells.ipy").write_text("\n".join("".join(c["source"]) for c in cells), "utf-8")
    result = command(folder, "IPython", f"--ipython-dir={folder}", "cells.ipy")
    assert result.stdout.endswith("all held\n")
    assert not (folder / "data").exists()
