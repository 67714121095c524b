import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parameters

from seqloom.text.normalise import normalise, normalise_or_refuse
from seqloom.text.spelling import VIEWS

awkward_text = st.text(st.characters() | st.sampled_from("İıΣςẞßŉǅ´ʼ’ \u0301\u0345\u200b"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" Weiß\t", "weiß"),
        ("MARSZAŁEK", "marszałek"),
        ("Mu\u0308ller", "müller"),
        ("Ｋｉｍ", "kim"),
        ("van\u00a0 der\u200b Berg", "van der berg"),
        ("Au–Yong", "au-yong"),
        *((f"O{mark}Neill", "o'neill") for mark in "'’‘ʼ`´′＇"),
    ],
)
def test_typing_goes_and_spelling_stays(typed, expected):
    assert normalise(typed) == expected


@given(awkward_text)
def test_case_form_and_outer_spaces_change_nothing(text):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC", "NFKD")]
    for variant in (text.lower(), *forms):
        assert normalise(variant) == normalise(text)
    assert normalise(f"\t a{text} ") == normalise(f"a{text}")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("NA", ("na", "")),
        (" " * 9000 + "Li", ("li", "")),
        (" ", ("", "empty")),
        ("42!", ("", "no letters")),
        ("a" * 201, ("", "longer than 200 characters")),
        ("a" + "\u0301\u0323" * 400_000, ("", "longer than 200 characters")),
    ],
    ids=range(6),
)
def test_refusals(text, expected):
    assert normalise_or_refuse(text, parameters().normalise) == expected


def test_views_see_the_letter_under_an_accent():
    assert "łéđ".translate(VIEWS["letters"]) == "l\u0335e\u0301d\u0335"
    assert "dvořák-yıl".translate(VIEWS["shape"]) == "bbobab-yib"
