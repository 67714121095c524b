import json
import os
import shutil

import numpy as np
import pytest
from support import FIXTURES, read_json

import seqloom
from seqloom.errors import SeqloomError
from seqloom.storage.atomic import write_atomically
from seqloom.storage.bundle import Bundle, find_bundle, read_bundle, write_bundle

BUNDLE = Bundle({"kind": "test"}, {"labels": ["é"]}, {"w": np.arange(6).reshape(2, 3).T})
FORMAT_1 = FIXTURES / "classifier_format_1"


def test_a_bundle_of_format_1_gives_the_answers_it_always_did():
    expected = read_json(FIXTURES / "classifier_format_1_answers.json")
    probabilities = seqloom.load(FORMAT_1).probabilities(list(expected))
    np.testing.assert_allclose(probabilities, list(expected.values()), atol=1e-4)


def test_a_failed_save_leaves_the_last_good_files(tmp_path, monkeypatch):
    write_bundle(tmp_path / "m/1", BUNDLE)
    write_atomically(tmp_path / "file", b"old")

    def disk_full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError):
        write_bundle(tmp_path / "m/2", BUNDLE)
    with pytest.raises(OSError):
        write_atomically(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"old"
    assert os.listdir(tmp_path / "m") == ["1"]  # noqa: PTH208
    stored = read_bundle(find_bundle("m", tmp_path, "names"))
    assert (stored.model, stored.weights["w"].tolist()) == (BUNDLE.model, [[0, 3], [1, 4], [2, 5]])


def test_a_name_means_its_latest_finished_version(tmp_path):
    for version in ("2026-01", "2026-03", "2026-02", ".2026-04.tmp"):
        write_bundle(tmp_path / "m" / version, BUNDLE)
    assert find_bundle("m", tmp_path, "names").name == "2026-03"
    assert find_bundle(str(tmp_path / "m/2026-01"), tmp_path, "names").name == "2026-01"
    with pytest.raises(SeqloomError, match=r"(?s)has: m\..*seqloom run"):
        find_bundle("other", tmp_path, "names")


@pytest.mark.parametrize("name", ["manifest.json", "model.json", "weights.safetensors"])
def test_a_damaged_bundle_is_refused_by_name(tmp_path, name):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:-3] + b"\1\2\3")
    with pytest.raises(SeqloomError, match="copy is damaged"):
        seqloom.load(copy)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(SeqloomError, match="Upgrade"):
        read_bundle(tmp_path)
