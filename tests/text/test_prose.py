"""Tokens, sentences and placeholders: all that lies between typed text and ids."""

import time
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parameters, sample_pairs

from seqloom.text.alphabet import UNKNOWN
from seqloom.text.casual import make_some_casual
from seqloom.text.copying import mask_pairs
from seqloom.text.dates import date_pairs
from seqloom.text.lexicon import Lexicon
from seqloom.text.normalise import plain_source, tidy
from seqloom.text.parallel import clean_pairs, split_pairs
from seqloom.text.sentences import halve, peel, split_sentences
from seqloom.text.split import bucket
from seqloom.text.tokens import Tokenizer
from seqloom.training.pairs import prepare

DEFAULTS = parameters(task="translation")
PAIRS = sample_pairs()
CODEC, _ = prepare(PAIRS, PAIRS[:9], DEFAULTS.text, DEFAULTS.vocabulary)


def echo(text):
    """What a model that only copies would make of a text."""
    segments = CODEC.segments(text)
    return "".join(s.kept or CODEC.text_of(s, s.ids[:-1]) for s in segments)


@given(st.text().map(tidy))
def test_subwords_spell_any_text(text):
    ids = CODEC.tokenizer.encode_one(text)
    assert UNKNOWN not in ids
    assert CODEC.tokenizer.decode(ids[:-1]) == text


@pytest.mark.parametrize("unit", ["subwords", "words", "characters"])
def test_targets_survive_and_need_only_the_output_pieces(unit):
    targets = ["Où est l'Été ? « Là-bas », 3,5 %.", "J’ai 20 ans…", "他说：“你好！”"]
    settings = DEFAULTS.vocabulary.model_copy(update={"unit": unit})
    fitted = Tokenizer.fit(["Why? Zoo"], targets, settings)
    tokenizer = Tokenizer.from_stored(*fitted.to_stored())
    assert [tokenizer.decode(tokenizer.encode_one(text)[:-1]) for text in targets] == targets
    assert (
        tokenizer.encode(targets).values.max()
        < tokenizer.outputs
        <= max(tokenizer.encode_one("Zoo"))
    )


def test_only_sources_lose_their_typography():
    typed = " “L’ﬁn”\u202f！\u200b e\u0301 "
    assert (plain_source(typed), tidy(typed)) == ('"L\'fin" ! é', "“L’ﬁn” ！ é")


@pytest.mark.parametrize(
    "marked",
    [
        "I see my car.|Where is it?|Thank you!",
        "i see my car.|where is it?",
        "Mr. Green is here.|J. Quux is not.",
        "It costs 3.50 at 5 p.m. in town.|We like it.",
        "It was at 5 p.m.|We left in 2020.|They saw Bob.|He left.",
        '"Why?" he asked.|"No."|She left... slowly.',
        "Il dit : « Non. »|Elle part.",
        "See www.example.com/a.b?c=d now.",
        "I like it! 😀|Do you?",
        "1.|Buy the cake.",
        "I can't.|Call my cat.|It's Tom's.|Leave it.",
    ],
)
def test_sentences(marked):
    assert list(split_sentences(marked.replace("|", " "), CODEC.lexicon)) == marked.split("|")


def test_sentences_without_spaces():
    line = plain_source("你好。他说：“走！”我不走？好")
    assert len(list(split_sentences(line, CODEC.lexicon))) == 4


@given(
    st.lists(
        st.sampled_from([*'.?!,;"() \n😀。好', " the", " Qwz", "17", " Mr.", "é"]), max_size=200
    )
)
def test_no_character_is_lost_or_moved_on_the_way_through(parts):
    text = "".join(parts)
    assert "".join(echo(text).lower().split()) == "".join(plain_source(text).lower().split())


def test_unseen_names_numbers_and_addresses_become_placeholders():
    (segment,) = CODEC.segments("I see Jean-Luc Żółć, 1,234.5 cars and a@b.org.")
    assert [text for _, text in segment.originals] == ["Jean-Luc Żółć", "1,234.5", "a@b.org"]
    assert segment.unknown == ""


def test_names_are_not_copied_where_the_corpus_does_not_copy_them():
    spelled_anew = [(source, target.upper()) for source, target in PAIRS]
    assert mask_pairs(spelled_anew, np.random.default_rng(0))[1] == ["number"]


def test_capitals_are_read_as_usual_case():
    assert echo("WHERE IS THE STATION?") == echo("Where Is The Station?") == "Where is the station?"


def test_a_heading_and_a_shouted_word_are_not_names_but_a_name_may_be_a_word():
    typed = ["Beautiful Cake!", "I LIKE it.", "I Don't Like Oranges", "Hello, Cake!", "See Cake."]
    read = ["beautiful cake!", "I like it.", "I don't like oranges", "Hello, Cake!", "See Cake."]
    assert list(map(CODEC.lexicon.as_in_corpus, typed)) == read


def test_typing_is_fitted_to_a_lower_case_tokenised_corpus():
    lexicon = Lexicon.fit(["where is mr . li ?", "mr . wu , sit ."])
    assert lexicon.as_in_corpus("Where is Mr. Wu, now?") == "where is mr . wu , now ?"
    assert list(split_sentences("ask mr . li ! sit .", lexicon)) == ["ask mr . li !", "sit ."]


def test_an_abbreviation_that_the_corpus_has_once_ends_no_sentence():
    assert len(list(split_sentences("See St. Louis.", Lexicon.fit(["In St. Paul."])))) == 1


def test_forms_that_carry_meaning_stay():
    assert plain_source("1½ × 10² Acme™") == "1½ × 10² Acme™"
    assert peel("यह क्या है") == ("", "यह क्या है", "")
    assert peel("• Yes 👍🏽❤️") == ("• ", "Yes", " 👍🏽❤️")
    assert halve("go to https://example.com/a now") == ("go to", "", "https://example.com/a now")
    assert halve("我来了、你走了") == ("我来了", "、", "你走了")


def test_more_numbers_than_placeholders_are_all_copied():
    numbers = [str(9001 + n) for n in range(11)]
    segments = CODEC.segments(f"I see {' cars, '.join(numbers)} cars.")
    assert [text for segment in segments for _, text in segment.originals] == numbers


def test_sources_with_no_letters_are_translated_if_the_corpus_has_such():
    pairs = list(date_pairs(date(2000, 1, 1), date(2000, 12, 31)))
    codec, _ = prepare(pairs, pairs, DEFAULTS.text, DEFAULTS.vocabulary)
    (segment,) = codec.segments("01-02-03")
    assert codec.text_of(segment, segment.ids[:-1]) == "01-02-03"


def test_casual_pairs_change_on_both_sides():
    pairs = [("Where is it?", "Où est-il ?"), ("I know where.", "Je sais où.")] * 20
    casual = set(make_some_casual(pairs, 0.99, np.random.default_rng(0)))
    assert {("where is it", "où est-il"), ("Where is it", "Où est-il")} < casual


@pytest.mark.parametrize(
    "unit", ["word ", "x", ". ", ".", '"', "😀", "A ", "a\u0301\u0316", "1.", "a@"]
)
def test_a_huge_line_is_cut_into_segments_that_fit_in_linear_time(unit):
    def seconds(count):
        started = time.process_time()
        segments = CODEC.segments("a" + unit * count)
        assert max(len(segment.ids) for segment in segments) <= CODEC.habits.longest_source
        return time.process_time() - started

    assert seconds(16_000) < 64 * max(seconds(1_000), 0.01)  # a square would give 256


def test_dates_match_the_standard_library():
    pairs = list(date_pairs(date(1974, 7, 23), date(2034, 10, 7)))
    assert len(pairs) == 21_991 + 1 and ("31-04-26", "26/Apr/2031") in pairs
    assert all(datetime.strptime(t, "%d/%b/%Y").strftime("%y-%m-%d") == s for s, t in pairs)


def test_pairs_split_by_their_source_and_the_shares_widen_on_a_small_corpus():
    extra = [("A  b", "c"), ("A b", "c"), ("A b", "d"), ("", "e"), ("f", " ")]
    rows, dropped = clean_pairs(pd.DataFrame([*PAIRS, *extra], columns=["text", "target"]))
    assert sorted(dropped["reason"]) == ["no source", "no target", "repeats a text and its target"]
    for widen_to, share in ((0, 2), (100, 5), (10**6, 10)):
        split = split_pairs(rows, DEFAULTS.split.model_copy(update={"widen_to": widen_to}))
        places = split["text"].map(bucket)
        assert ((split["part"] == "test") == (places < share)).all()
        assert ((split["part"] == "train") == (places >= 2 * share)).all()
