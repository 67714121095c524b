"""Through translators that are tables, so that what must come back is known."""

import re
from functools import cache

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parameters

from seqloom import SeqloomError
from seqloom.augmenting.batches import CachedLegs
from seqloom.augmenting.round_trips import SURPLUS, back_translate
from seqloom.augmenting.summary import summarise
from seqloom.storage.translation_cache import TranslationCache
from seqloom.text import variants as reasons
from seqloom.text.normalise import normalise_as_set

NORMALISE = parameters(task="reviews").normalise


class Table:
    name, block_bytes, shares_cores = "table", 10_000, False

    def __init__(self, options=lambda text: [text], identity="", fails_after=None):
        self.options, self.identity, self.fails_after, self.blocks = (
            options,
            identity,
            fails_after,
            [],
        )

    def best(self, texts, count, beam):
        if len(self.blocks) == self.fails_after:
            raise KeyboardInterrupt
        self.blocks.append(texts)
        return [self.options(text)[:count] for text in texts]

    def sample(self, texts, sampling):
        return [f"{text} {sampling.seed}" for text in texts]


def corpus(*rows):
    table = pd.DataFrame([(*row, "train")[:3] for row in rows], columns=["text", "label", "part"])
    return table.assign(normalised=[normalise_as_set(text, NORMALISE) for text in table["text"]])


def run(folder, rows, back, out=None, more=None, **changes):
    legs = {"zh-en": out or Table(identity="out"), "en-zh": back} | (more or {})
    settings = parameters(task="augmentation", **changes)
    cached = CachedLegs(legs, TranslationCache(folder / "cache"), settings.batch_size)
    return back_translate(rows, cached, settings, NORMALISE)


def test_each_reason_to_drop(tmp_path):
    cases = [
        ("房间很干净", "a", "房间十分干净", ""),
        ("Wi-Fi 很快", "a", "WIFI，很快", reasons.COPY),
        ("这里很安静", "a", "這裡很安靜", reasons.COPY),
        ("房间非常干净", "a", "房间 十分干净", reasons.REPEAT),
        ("房间挺干净", "a", "房间很干净", reasons.REPEAT),
        ("早餐很好吃", "a", "我不知道他是谁", reasons.FAR),
        ("早餐不好吃", "b", "早餐、难吃", reasons.HELD_OUT),
        ("床太软", "b", "床很软", reasons.HELD_OUT),
        ("价格还好", "a", "价格一般", reasons.AMBIGUOUS),
        ("价格不好", "b", "价格一般", reasons.AMBIGUOUS),
        ("太好了", "a", "", "empty"),
    ]
    back, out = {text: [variant] for text, _, variant, _ in cases}, Table(identity="out")
    rows = corpus(
        *[case[:2] for case in cases], ("早餐难吃！", "b", "test"), ("床很软", "a", "validation")
    )
    found = run(tmp_path, rows, Table(back.get), out)
    assert found[["origin", "label", "text", "reason"]].values.tolist() == [*map(list, cases)]
    assert sorted(out.blocks[0]) == sorted(back)  # no held-out text was translated
    summary = summarise(found, rows)
    assert summary["variants"]["kept"] + sum(summary["variants"]["dropped"].values()) == len(cases)
    # 房间十分干净 shares 4 of 5 + 6 characters, and 2 of its 5 bigrams.
    assert summary["diversity"]["similarity_to_original"] == pytest.approx(8 / 11)
    assert summary["diversity"]["bigrams_not_in_original"] == pytest.approx(3 / 5)


def test_a_short_text_gets_a_variant_that_differs_in_more_than_marks(tmp_path):
    back = Table(lambda _: ["很好。", "很好！", "很好", "挺好。", "真好"])
    found = run(tmp_path, corpus((" 很好！ ", "a")), back)
    assert reasons.kept(found)[["text", "origin"]].values.tolist() == [["挺好！", " 很好！ "]]


@given(st.text("abc", max_size=12), st.text("abc", max_size=12))
def test_similarity_is_by_the_longest_common_subsequence(first, second):
    @cache
    def longest(a, b):
        if not (a and b):
            return 0
        return (
            1 + longest(a[1:], b[1:]) if a[0] == b[0] else max(longest(a[1:], b), longest(a, b[1:]))
        )

    assert reasons.overlap(first, second) == 2 * longest(first, second) / max(
        1, len(first + second)
    )


def test_pivots_and_chains(tmp_path):
    def tagging(tag):
        return Table(lambda text: [f"{text.rstrip('.')} {tag}."], identity=tag)

    more = {"en-fr": tagging("ef"), "fr-zh": tagging("fz")}
    rows, options = corpus(("one two three. Four five six!", "a")), {"pivots": "en en-fr"}
    found = run(tmp_path, rows, tagging("ez"), tagging("ze"), more, **options).set_index("pivot")
    assert found.loc["en-fr", "text"].startswith("one two three ze ef fz. Four five six")
    assert found.loc["en", "text"].startswith("one two three ze ez. Four")


def test_a_common_last_word_still_ends_its_sentence(tmp_path):
    rows, out = corpus(*[(f"Room {n} was dirty. Mr. Li left.", "a") for n in range(3)]), Table()
    run(tmp_path, rows, Table(identity="back"), out)
    assert sorted(out.blocks[0]) == ["Mr. Li left.", *(f"Room {n} was dirty." for n in range(3))]


def test_each_draw_and_seed_is_sampled_apart(tmp_path):
    rows = corpus(("one two three", "a"))
    found = [run(tmp_path, rows, Table(), method="sample", seed=seed)["text"] for seed in (0, 1)]
    assert pd.concat(found).nunique() == 4


def test_a_stopped_run_goes_on_with_the_same_batches(tmp_path):
    rows = corpus(*[(f"room {'very ' * (n % 7)}{n}", "a") for n in range(50)])
    whole, first, second = (Table(lambda t: [f"{t} too"], fails_after=n) for n in (None, 4, None))
    expected = run(tmp_path / "unbroken", rows, whole, batch_size=8)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, rows, first, batch_size=8)
    pd.testing.assert_frame_equal(run(tmp_path, rows, second, batch_size=8), expected)
    assert first.blocks + second.blocks == whole.blocks and len(second.blocks) == 3

    retrained = Table(lambda text: [f"{text} also"], identity="new")
    assert run(tmp_path, rows, retrained)["text"].str.endswith("also").all()


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "cache").write_text("not a database" * 100)
    with pytest.raises(SeqloomError, match=re.escape(f"{tmp_path / 'cache'}: ") + ".* Delete it"):
        run(tmp_path, corpus(("好", "a")), Table())


def test_balancing_tops_up_the_smaller_labels(tmp_path):
    sizes = {"big": 60, "near": 57, "small": 9, "lost": 2}
    rows = corpus(
        *[(f"{label} room {n}", label) for label, size in sizes.items() for n in range(size)]
    )

    def options(text):  # every other one is too far
        return [
            f"{text} v{n}" if n % 2 and "lost" not in text else "x" * (n + 1) for n in range(40)
        ]

    found = run(tmp_path, rows, Table(options), balance=True)
    fit = reasons.kept(found)
    assert fit["label"].value_counts().to_dict() == {"small": 51, "near": 3}
    assert fit.query("label == 'small'")["origin"].value_counts().isin([5, 6]).all()
    assert SURPLUS in set(found["reason"]) and "big" not in set(found["label"])


def test_balanced_labels_need_nothing(tmp_path):
    rows = corpus(("好", "a"), ("差", "b"))
    found = run(tmp_path, rows, Table(), balance=True)
    assert found.empty and summarise(found, rows)["variants"]["made"] == 0
