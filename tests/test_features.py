import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from seqloom import SeqloomError, features

TEXTS = st.lists(st.text("我爱你她", max_size=8), min_size=1, max_size=5)


def test_two_sentences_share_two_of_five_features():
    first, second = ["我", "爱", "你"], ["你", "爱", "她"]
    assert features.ngrams(first) == [("我",), ("爱",), ("你",), ("我", "爱"), ("爱", "你")]
    rows = features.Vocabulary([first, second], order=2).multi_hot([first, second]).toarray()
    assert (rows @ rows.T).tolist() == [[5, 2], [2, 5]]
    assert features.similarity(first, second) == 2 / 5
    assert features.similarity(first, second, measure="jaccard") == 2 / 8


@given(known=TEXTS.filter(any), asked=TEXTS, order=st.integers(1, 4), least=st.integers(1, 2))
def test_multi_hot_equals_scikit_learns(known, asked, order, least):
    peer = CountVectorizer(analyzer="char", ngram_range=(1, order)).fit(known)
    totals = zip(peer.get_feature_names_out(), peer.transform(known).toarray().sum(0), strict=True)
    vocabulary = features.Vocabulary(known, order, least)
    names = ["".join(gram) for gram in vocabulary.features]
    assert sorted(names) == [name for name, total in totals if total >= least]
    expected = peer.transform(asked).toarray()[:, [peer.vocabulary_[name] for name in names]] > 0
    assert np.array_equal(vocabulary.multi_hot(asked).toarray(), expected)
    cosine = cosine_similarity(peer.transform(known) > 0)[0, -1]
    assert features.similarity(known[0], known[-1], order) == pytest.approx(cosine)


def test_ids_and_one_hot():
    vocabulary = features.Vocabulary([["房间", "很", "大"]])
    assert vocabulary.ids([["很", "小"], []]) == [[3, features.UNKNOWN], []]
    assert vocabulary.one_hot(["大", "小", "房间"]).tolist() == [[0, 0, 1], [0, 0, 0], [1, 0, 0]]


@given(rows=st.lists(st.lists(st.integers(1, 9), max_size=9)), length=st.integers(1, 7))
def test_padding_and_truncation(rows, length):
    assert features.pad(rows, length).tolist() == [(row + [0] * length)[:length] for row in rows]
    at_start = features.pad(rows, length, side="start", keep="end")
    assert at_start.tolist() == [([0] * length + row)[-length:] for row in rows]


def test_truncation_can_drop_the_middle():
    assert features.pad([[1, 2, 3, 4, 5, 6], [7]], 3, keep="both").tolist() == [
        [1, 2, 6],
        [7, 0, 0],
    ]
    with pytest.raises(SeqloomError, match="start"):
        features.pad([[1]], side="pre")
