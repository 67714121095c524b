import dataclasses
import random
import string
import unicodedata

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqloom.errors import SeqloomError
from seqloom.inference.classifier import TextClassifier


def best(classifier, text, **options):
    return classifier.classify(text, **options)["labels"][0]["label"]


def test_the_demo_is_sensible(classifier):
    names = ["Nakashima", "Kowalewski", "O'Hagan", "Papadakos", "Schäffler"]
    assert [best(classifier, n) for n in names] == [
        "Japanese",
        "Polish",
        "Irish",
        "Greek",
        "German",
    ]
    assert not {"nakashima", "kowalewski", "ohagan", "papadakos"} & set(classifier.memory)


def test_how_a_name_is_typed_changes_nothing_and_its_spelling_does(classifier):
    def answer(text):
        return classifier.classify(text)["labels"]

    for typed in ("D'ANGÈLE", " d’angèle\t", unicodedata.normalize("NFD", "D´Angèle"), "D'Angèle."):
        assert answer(typed) == answer("D'Angèle")
    assert answer("Weiß") != answer("Weiss")
    assert answer("Marszałek") != answer("Marszalek")


def test_no_label_where_none_is_honest(classifier):
    results = classifier.classify(
        pd.Series(["42", "Иванов", "山田", "", None, "a" * 999, "NA", "Null"])
    )
    assert [result.get("reason") for result in results] == [
        "no letters",
        *["letters that the model never saw"] * 2,
        *["empty"] * 2,
        "longer than 200 characters",
        *[None] * 2,
    ]
    assert [len(result["labels"]) for result in results] == [0] * 6 + [3] * 2


def test_values_that_are_not_texts(classifier):
    assert classifier.classify(float("nan"))["reason"] == "empty"
    for wrong in (pd.DataFrame({"surname": ["Li"]}), 42, b"Li", [42]):
        with pytest.raises(SeqloomError):
            classifier.classify(wrong)


@given(texts=st.lists(st.text() | st.text(string.ascii_letters + "éł' "), max_size=5))
def test_any_text_gets_ranked_probabilities_or_a_reason(classifier, texts):
    results = classifier.classify(texts, top=99)
    assert [result["text"] for result in results] == texts
    for result, row in zip(results, classifier.probabilities(texts), strict=True):
        values = [entry["probability"] for entry in result["labels"]]
        assert sum(values) == pytest.approx(0 if "reason" in result else 1, abs=1e-4)
        assert values == pytest.approx(sorted(row, reverse=True)[: len(values)], abs=1e-5)


def test_priors_follow_bayes_rule(classifier):
    uniform = classifier.probabilities(["Martin"], "uniform")[0]
    weights = np.array([{"French": 5, "Czech": 0}.get(label, 1) for label in classifier.labels])
    expected = uniform * weights / (uniform * weights).sum()
    for priors in (
        {"French": 5, "Czech": 0, "*": 1},
        "French=5, Czech=0,*=1",
        pd.Series(weights, classifier.labels),
    ):
        np.testing.assert_allclose(classifier.probabilities(["Martin"], priors)[0], expected, 1e-4)
    only = classifier.classify("Martin", priors={"Greek": 0.2})["labels"]
    assert only == [{"label": "Greek", "probability": 1.0}]


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ("Frnch=1", "Did you mean 'French'"),
        ("French=-1", "0 or more"),
        ("French=nan", "0 or more"),
        ("French=0", "at least one"),
        ("French=1,French=2", "twice"),
        ([1] * 18, "each label"),
        ("even", "cannot read"),
    ],
)
def test_bad_priors(classifier, priors, message):
    with pytest.raises(SeqloomError, match=message):
        classifier.classify("Martin", priors=priors)


def test_a_large_label_sways_ordinary_names_but_not_unfamiliar_ones(classifier):
    def with_prior_strength(strength):
        copy = TextClassifier.from_bundle(classifier.to_bundle())
        copy.ensemble.log_shares = torch.tensor([0.5 / 17] * 17 + [0.5]).log().roll(-3)  # Russian
        copy.ensemble.prior_strength = strength
        return copy.probabilities(["Marin", "qzxwqjxqvzxq"])

    ordinary, unfamiliar = np.abs(with_prior_strength(1.0) - with_prior_strength(0.0)).max(axis=1)
    assert ordinary > 0.01
    assert unfamiliar == 0


def test_a_listed_name_favours_the_labels_that_list_it(classifier):
    keys = random.Random(0).sample([k for k, ids in classifier.memory.items() if len(ids) == 1], 50)
    listed = np.arange(50), [classifier.memory[key][0] for key in keys]
    forgetful = dataclasses.replace(classifier, memory={})
    doubt, doubt_before = (
        1 - model.probabilities(keys)[listed] for model in (classifier, forgetful)
    )
    assert (doubt <= doubt_before).all()
    assert doubt.sum() < doubt_before.sum() / 2
