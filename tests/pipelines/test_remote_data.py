"""The data folder on an S3-compatible server, on loopback."""

import json
import logging
import uuid
from itertools import product
from unittest.mock import Mock

import fsspec
import numpy as np
import pytest
from moto.server import ThreadedMotoServer
from support import FIXTURES, SAMPLE, command

import seqloom
from seqloom.datasets import CheckpointDataset, source
from seqloom.errors import SeqloomError
from seqloom.storage import atomic
from seqloom.storage.bundle import read_bundle, versions, write_bundle
from seqloom.storage.places import local_copy, place
from seqloom.storage.results import retire_results


@pytest.fixture(scope="module")
def store():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_ACCESS_KEY_ID", "test")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield fsspec.filesystem("s3", use_listings_cache=False)
    server.stop()


@pytest.fixture
def bucket(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store.mkdir(name := uuid.uuid4().hex)
    return f"s3://{name}"


def test_names_trains_there_and_another_machine_uses_it(
    store, bucket, tmp_path, classifier, monkeypatch
):
    store.put(str(SAMPLE), f"{bucket}/own", recursive=True)
    monkeypatch.setenv("SEQLOOM_DATA", f"{bucket}/data")
    command(tmp_path, "seqloom", "run", f"--params=names.source={bucket}/own")
    assert [path.name for path in (tmp_path / "data").iterdir()] == [".copies"]
    assert not store.glob(f"{bucket}/**/.*")

    (other := tmp_path / "other").mkdir()
    command(other, "seqloom", "run", "--tags=report", f"--params=names.source={bucket}/own")
    (listed,) = map(json.loads, command(other, "seqloom", "models", "--json").stdout.splitlines())
    assert listed["path"].startswith(bucket) and listed["scores"]["test"]["accuracy"] > 0.6
    monkeypatch.chdir(other)
    for model in ("names", listed["path"]):
        assert seqloom.load(model).manifest["sha256"] == classifier.manifest["sha256"]


@pytest.mark.parametrize("stop", range(3))
def test_a_bundle_cut_off_at_any_file_is_not_a_version(bucket, monkeypatch, stop):
    bundle, folder = read_bundle(FIXTURES / "classifier_format_1"), place(f"{bucket}/names")
    write_bundle(folder / "1", bundle)
    upload, counted = atomic._upload, iter(range(3))

    def failing(file, remote):
        if next(counted) == stop:
            raise KeyboardInterrupt
        upload(file, remote)

    monkeypatch.setattr(atomic, "_upload", failing)
    with pytest.raises(KeyboardInterrupt):
        write_bundle(folder / "2", bundle)
    (latest,) = versions(folder)
    np.testing.assert_equal(read_bundle(latest).weights, bundle.weights)


def test_a_passing_network_error_loses_no_checkpoint_and_no_report(store, bucket, monkeypatch):
    store.put_file(str(FIXTURES / "checkpoint_format_1.safetensors"), f"{bucket}/checkpoint")
    store.pipe({f"{bucket}/r/metrics.json": b'{"version": "1"}', f"{bucket}/r/report.html": b"<p>"})
    for failing in ("get_file", "info"):
        with monkeypatch.context() as patch:
            patch.setattr(place(bucket).fs, failing, Mock(side_effect=ConnectionError("reset")))
            with pytest.raises(Exception, match="Cannot reach"):
                CheckpointDataset(f"{bucket}/checkpoint", optional=True).load()
            with pytest.raises(SeqloomError, match="Cannot reach"):
                retire_results(place(f"{bucket}/r"))
    retire_results(place(f"{bucket}/r"))
    assert store.cat(f"{bucket}/r/versions/1/report.html") == b"<p>"


def test_a_scoring_set_that_cannot_be_had_is_left_out(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "fetch", Mock(side_effect=SeqloomError("offline")))
    download = {"url": "unused", "sha256": "", "size": 1}
    for folder, wanted in product((bucket, tmp_path), (None, download)):
        assert source.ScoringSetDataset(f"{folder}/set.txt", download=wanted).load() is None


def test_a_copy_follows_its_original(store, bucket):
    store.pipe({f"{bucket}/own/a.txt": b"one", f"{bucket}/own/b/c.txt": b"two"})
    copy = local_copy(place(f"{bucket}/own"))
    assert (copy / "b/c.txt").read_text() == "two"
    store.pipe(f"{bucket}/own/a.txt", b"new")
    store.rm(f"{bucket}/own/b/c.txt")
    local_copy(place(f"{bucket}/own"))
    assert {file.name: file.read_text() for file in copy.rglob("*.txt")} == {"a.txt": "new"}


def test_a_mistyped_address_is_one_error_and_makes_no_bucket(store, bucket, tmp_path, monkeypatch):
    monkeypatch.setenv("SEQLOOM_DATA", "s3://mistyped/data")
    assert "No such bucket" in command(tmp_path, "seqloom", "run", check=False).stderr
    assert not store.exists("mistyped")
    monkeypatch.delenv("SEQLOOM_DATA")
    with pytest.raises(SeqloomError, match="Cannot reach s4://"):
        seqloom.load("s4://bucket/model")
