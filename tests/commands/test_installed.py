import zipfile

from support import ROOT, command


def test_a_wheel_runs_the_pipeline_outside_the_checkout(tmp_path):
    command(ROOT, "hatchling", "build", "--target=wheel", f"--directory={tmp_path}")
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert not [name for name in wheel.namelist() if "conf/local" in name]
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    run = ["seqloom", "run", "--pipelines=names", "--env=sample", "--params=names.train.epochs=1"]
    command(tmp_path, *run, **installed)
    answer = command(tmp_path, "seqloom", "classify", "--env=sample", "Nakashima", **installed)
    assert answer.stdout.startswith("Nakashima\tJapanese")
    manifest = next(tmp_path.glob("data/sample/06_models/names/*/manifest.json"))
    assert "site/seqloom/conf/sample" in manifest.read_text("utf-8")


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "pyproject.toml").write_text("# mine")
    assert "already has" in command(tmp_path, "seqloom", "init", ".", check=False).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["# mine"]
