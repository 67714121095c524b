import pytest

from seqloom.errors import SeqloomError
from seqloom.pipelines.config import ProjectConfig

pytestmark = pytest.mark.filterwarnings("ignore:.*register_new_resolver")


def load(folder, env=None, **runtime_params):
    options = {"base_env": "base", "default_run_env": "local", "runtime_params": runtime_params}
    return ProjectConfig(str(folder), env, **options)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def test_each_layer_changes_only_what_it_names(tmp_path):
    write(tmp_path / "base/parameters.yml", "names: {name: a, seed: 1, train: {epochs: 1}}")
    write(tmp_path / "local/parameters.yml", "names: {seed: 2, train: {epochs: 2}}")
    config = load(tmp_path, names={"train": {"epochs": 3}})
    names = config["parameters"]["names"]
    assert (names["name"], names["seed"], names["train"]["epochs"]) == ("a", 2, 3)
    assert names["train"]["batch_size"] == 128
    assert config["catalog"]["names.model"]["filepath"] == "data/06_models/a"


def test_the_sample_has_its_own_source_and_folder(tmp_path):
    write(tmp_path / "base/parameters.yml", "names: {source: mine.csv}")
    catalog = load(tmp_path, "sample")["catalog"]
    assert catalog["names.source"]["own"]["filepath"].endswith("names")
    paths = [entry.get("folder") or entry.get("filepath") for entry in catalog.values()]
    paths.remove(catalog["augmentation.pairs"]["filepath"])  # a bundled input
    assert {path[:12] for path in paths if path} == {"data/sample/"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"names": {"train": {"epoch": 3}}}, "names.train.epoch: .* Did you mean 'epochs'"),
        ({"name": {"train": {"epochs": 3}}}, "name.train.epochs: .* Did you mean 'names'"),
        ({"names": {"train": {"epochs": 0}}}, "names.train.epochs: "),
        ({"names": {"seed": False}}, "names.seed: "),
        ({"names": {"model": {"cell": "cnn"}}}, "names.model.cell: "),
        ({"names": {"name": "../elsewhere"}}, "names.name: "),
        ({"names": {"encoding": "klingon"}}, "names.encoding: "),
        ({"names": {"split": {"test": 95}}}, "names.split: "),
        ({"env": "nowhere"}, "no environment 'nowhere'"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, given, message):
    with pytest.raises(SeqloomError, match=message):
        load(tmp_path, **given)


def test_broken_yaml_names_its_file(tmp_path):
    write(tmp_path / "local/parameters.yml", 'names:\n  source: "C:\\Users"')
    with pytest.raises(SeqloomError, match=r"parameters\.yml, line 2: .*hexa?decimal"):
        load(tmp_path)
