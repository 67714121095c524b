from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from support import FIXTURES, read_json, sample_pairs

import seqloom
from seqloom import SeqloomError

SOURCES = [source for source, _ in sample_pairs()[::45]] + ["Colourless ideas sleep", "Why?"]


def limited(translator, tokens):
    habits = replace(translator.codec.habits, ratio=0.0, slack=tokens)
    return replace(translator, codec=replace(translator.codec, habits=habits))


def best(results):
    return [result["translations"][0]["text"] for result in results]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Where is the church?", "Où est l'église ?"),
        ("I don’t see my car.", "Je ne vois pas ma voiture."),
        ("“Where is the cat?”", '"Où est le chat ?"'),
        ("Zbigniew Żółć sees the cat.", "Zbigniew Żółć voit le chat."),
        ("My car costs 12,345.60 euros.", "Ma voiture coûte 12,345.60 euros."),
        ("- Mr. Xu is here.  We want the cake! 🎂", None),
        ("I see the cat. We want the cake.", "Je vois le chat. Nous voulons le gâteau."),
        ("I see the cat.\n\nWe want the cake.", "Je vois le chat.\n\nNous voulons le gâteau."),
        ("", ""),
        (" \t\u200b", ""),
        ("... 42", "... 42"),
    ],
)
def test_it_takes_what_people_type(translator, typed, expected):
    result = translator.translate(typed)
    (text,) = best([result])
    assert result["text"] == typed
    if expected is None:
        assert text.startswith("- M. Xu est ici. Nous voulons le gâteau") and text.endswith(" 🎂")
    else:
        assert text == expected


def test_an_unseen_script_is_kept_and_reported(translator):
    result = translator.translate("你好")
    assert (best([result]), result["unknown"]) == (["你好"], "你好")


@pytest.mark.parametrize("search", ["greedy", "beam", "exhaustive"])
def test_the_text_depends_on_neither_batch_size_nor_order(translator, search):
    together = best(translator.translate(SOURCES, search))
    assert best(translator.translate(SOURCES, search, batch_size=1)) == together
    assert best(translator.translate(SOURCES[::-1], search, batch_size=7))[::-1] == together


def test_beam_1_is_greedy_and_no_search_beats_exhaustive(translator):
    greedy = translator.translate(SOURCES, "greedy")
    assert translator.translate(SOURCES, "beam", beam=1) == greedy
    exact = translator.translate(SOURCES, "exhaustive")
    for results in (greedy, translator.translate(SOURCES)):
        for found, proved in zip(results, exact, strict=True):
            if "budget_exceeded" not in proved:
                assert (
                    found["translations"][0]["score"] <= proved["translations"][0]["score"] + 1e-4
                )
    assert sum("budget_exceeded" in result for result in exact) <= 2


def test_a_beam_wider_than_the_vocabulary_gives_distinct_ranked_texts(translator):
    beam = translator.codec.tokenizer.outputs + 50
    found = translator.translate("I see the cat.", beam=beam, n_best=30)["translations"]
    assert len({each["text"] for each in found}) == 30
    assert found == sorted(found, key=lambda each: -each["score"])
    assert found[0]["text"] == "Je vois le chat."


def test_the_n_best_of_a_line_are_the_best_combinations_of_its_sentences(translator):
    sentences = ["I see the cat.", "We want it.", "Where is he?"]
    apart = [result["translations"] for result in translator.translate(sentences, n_best=5)]
    combined = sorted(product(*apart), key=lambda parts: -sum(part["score"] for part in parts))
    whole = translator.translate(" ".join(sentences), n_best=5)["translations"]
    assert [each["text"] for each in whole] == [
        " ".join(part["text"] for part in parts) for parts in combined[:5]
    ]


def test_a_translation_cut_at_the_limit_is_whole_and_marked(translator):
    (cut,) = limited(translator, 3).translate("I see the cat.")["translations"]
    tokenizer = translator.codec.tokenizer
    assert cut["truncated"]
    assert cut["text"] == tokenizer.decode(tokenizer.encode_one("Je vois le chat.")[:3])


def test_a_name_that_is_left_out_is_reported(translator):
    (cut,) = limited(translator, 1).translate("Hello, Zbigniew!")["translations"]
    assert cut["omitted"] == ["Zbigniew"]


def test_a_series_with_missing_values(translator):
    assert best(translator.translate(pd.Series(["I see the cat.", None]))) == [
        "Je vois le chat.",
        "",
    ]


@pytest.mark.parametrize(
    "options",
    [{"search": "best"}, {"beam": 0}, {"n_best": 10**6}, {"search": "greedy", "n_best": 2}],
)
def test_bad_options(translator, options):
    with pytest.raises(SeqloomError):
        translator.translate("Hello.", **options)


def test_attention_has_a_row_for_each_written_token(translator):
    first, _ = translator.attention("Hello, Zbigniew! I see the cat.")
    assert "Zbigniew" in first["source"] and "Zbigniew" in first["target"]
    assert [sum(row) for row in first["weights"]] == pytest.approx([1] * len(first["target"]), 1e-2)


@pytest.mark.parametrize("name", ["transformer_format_1", "recurrent_format_1"])
def test_bundles_of_format_1_answer_as_they_did(name):
    expected = read_json(FIXTURES / f"{name}_answers.json")
    results = seqloom.load(FIXTURES / name).translate([each["text"] for each in expected])
    assert best(results) == best(expected)
    assert [each["translations"][0]["score"] for each in results] == pytest.approx(
        [each["translations"][0]["score"] for each in expected], abs=1e-3
    )


def test_attention_takes_several_texts(translator):
    assert translator.attention(["Hello.", None]) == [translator.attention("Hello."), []]
