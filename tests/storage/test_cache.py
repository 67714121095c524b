from unittest.mock import Mock

import numpy as np

from seqloom.storage import cache


def test_arrays_are_computed_again_only_if_a_source_or_the_file_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda _: tmp_path / "cache")
    source, compute = tmp_path / "source", Mock(return_value={"a": np.arange(3)})
    kept = tmp_path / "cache/name.safetensors"

    def computations():
        assert cache.cached_arrays("name", [source], compute)["a"].tolist() == [0, 1, 2]
        return compute.call_count

    source.write_text("one")
    assert (computations(), computations()) == (1, 1)
    source.write_text("two")
    assert (computations(), computations()) == (2, 2)
    kept.write_bytes(kept.read_bytes()[:-1] + b"\x01")
    assert (computations(), computations()) == (3, 3)
    monkeypatch.setattr(cache, "user_cache_path", lambda _: source / "not a folder")
    assert computations() == 4
