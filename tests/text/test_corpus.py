import hashlib
import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parameters, sample_names

from seqloom.errors import SeqloomError
from seqloom.text.corpus import assign_parts, clean_rows, require_learnable, texts_and_labels
from seqloom.text.split import bucket

DEFAULTS = parameters()


def clean(pairs):
    return clean_rows(pd.DataFrame(pairs, columns=["text", "label"]), DEFAULTS.normalise)


@given(st.text())
def test_bucket_follows_the_documented_rule(text):
    key = "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())
    assert bucket(text) == int(hashlib.sha256((key or text).encode()).hexdigest()[:16], 16) % 100


def test_every_row_is_kept_or_dropped_with_its_reason():
    kept, dropped = clean(
        [("Kim", "a"), ("kim ", "a"), ("Kim", "b"), ("", "a"), ("7", "a"), ("Li", ""), ("NA", "a")]
    )
    assert kept[["normalised", "label"]].values.tolist() == [
        ["kim", "a"],
        ["na", "a"],
        ["kim", "b"],
    ]
    assert dropped["reason"].tolist() == [
        "repeats a text and its label",
        "empty",
        "no letters",
        "no label",
    ]


def test_a_label_typed_in_another_case_is_the_same_label():
    kept, _ = clean([("a", "french"), ("b", "French"), ("c", "French"), ("d", "01"), ("e", "1")])
    assert kept["label"].tolist() == ["01", "1", "French", "French", "French"]


def test_no_text_is_in_two_parts_and_row_order_does_not_matter():
    pairs = sample_names()
    pairs += [(name.upper().replace("'", "ʼ"), "Other") for name, _ in pairs]
    rows = assign_parts(clean(pairs)[0], DEFAULTS.split)
    assert rows.groupby("normalised")["part"].nunique().max() == 1
    assert (rows["part"] == "train").mean() == pytest.approx(0.8, abs=0.04)
    assert rows.equals(assign_parts(clean(pairs[::-1])[0], DEFAULTS.split))


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (sample_names()[::200], "Too little data"),
        ([("42", "a")], "No row can be used"),
        ([(name, "a") for name, _ in sample_names()], "from 2 to"),
    ],
)
def test_data_that_cannot_give_a_meaningful_score_is_refused(pairs, message):
    with pytest.raises(SeqloomError, match=message):
        require_learnable(assign_parts(clean(pairs)[0], DEFAULTS.split))


def test_only_training_gains_unaccented_spellings():
    texts = ["garcía", "müller", "muller", "małek", "núñez"]
    rows = pd.DataFrame({"normalised": texts, "label": "a", "part": ["train"] * 4 + ["test"]})
    assert texts_and_labels(rows, "train")[0] == [*texts[:4], "garcia"]
    assert texts_and_labels(rows, "test")[0] == ["núñez"]
