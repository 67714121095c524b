import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqloom.text.lexicon import Lexicon
from seqloom.text.normalise import tidy
from seqloom.text.pieces import MAX_CHARACTERS, cut

LEXICON = Lexicon.fit(["Mr. Li came.", "Ask Mr. Li."])


@pytest.mark.parametrize(
    ("text", "max_bytes", "sources"),
    [
        ("房间很小，床太硬！！还来吗？不来了", 200, ["房间很小，床太硬！", "还来吗？", "不来了"]),
        ("房间很小，床太硬，早餐不错。", 30, ["房间很小，床太硬", "早餐不错。"]),
        ("Mr. Li paid 3.50, twice. Why?", 200, ["Mr. Li paid 3.50, twice.", "Why?"]),
        ("好。\n\n123 :)", 200, ["好。"]),
    ],
)
def test_sentences_and_then_clauses(text, max_bytes, sources):
    assert [piece.source for piece in cut(text, LEXICON, max_bytes) if piece.source] == sources


def test_the_originals_marks_come_back():
    first, second = cut("床太硬，不来了！！", LEXICON, 1)
    assert first.around("床很硬。") + second.around(" 不再来.") == "床很硬，不再来！！"


@given(
    st.text('好床ab Z1.,!?。，！？、…)（"\n🎂\u200b', max_size=60),
    st.integers(1, 50),
    st.integers(1, 12),
)
def test_nothing_is_lost(text, max_bytes, times):
    pieces = cut(text * times, LEXICON, max_bytes)
    again = "".join(piece.around(piece.source) for piece in pieces)
    assert again == "\n".join(map(tidy, (text * times).splitlines()))
    assert all(len(piece.source) <= MAX_CHARACTERS + 2 for piece in pieces)
