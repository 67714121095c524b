import numpy as np
import pytest
from scipy.stats import binomtest, bootstrap
from sklearn import metrics as reference

from seqloom.metrics import classification as ours


def noisy(seed, rows=400, labels=6):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, labels - 1, rows)  # the last label is only ever predicted
    logits = rng.normal(size=(rows, labels)) + 1.5 * np.eye(labels)[truth]
    probabilities = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    top = np.argsort(-probabilities)[:, :3]
    return ours.Predictions(truth, top, probabilities.max(axis=1)), probabilities


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_scikit_learn_and_scipy(seed):
    predictions, probabilities = noisy(seed)
    truth, best = predictions.truth, predictions.top[:, 0]
    scores = ours.score(predictions, 6)
    assert scores["accuracy"] == reference.accuracy_score(truth, best)
    assert scores["macro_f1"] == pytest.approx(reference.f1_score(truth, best, average="macro"))
    top3 = reference.top_k_accuracy_score(truth, probabilities, k=3, labels=range(6))
    assert scores["top3"] == top3
    wilson = binomtest(int((truth == best).sum()), 400).proportion_ci(method="wilson")
    assert scores["intervals"]["accuracy"] == pytest.approx(wilson, abs=1e-6)

    matrix = ours.confusion(predictions, 6)
    assert matrix[:, :6].tolist() == reference.confusion_matrix(truth, best).tolist()
    each = ours.per_class(matrix, "abcdef")
    expected = reference.precision_recall_fscore_support(truth, best, labels=[1])
    assert [each["b"][key] for key in ("precision", "recall", "f1", "rows")] == pytest.approx(
        np.ravel(expected)
    )
    assert each["f"]["recall"] is None


def test_the_macro_f1_interval_is_that_of_resampled_rows():
    predictions, _ = noisy(0)
    expected = bootstrap(
        (predictions.truth, predictions.top[:, 0]),
        lambda truth, best: reference.f1_score(truth, best, average="macro"),
        paired=True,
        n_resamples=600,
        method="percentile",
        rng=0,
    ).confidence_interval
    assert ours.score(predictions, 6)["intervals"]["macro_f1"] == pytest.approx(expected, abs=0.01)


def test_calibration_error_and_an_unanswered_row():
    top = np.array([[0], [0], [1], [2]])  # 2 is no answer
    predictions = ours.Predictions(np.array([0, 1, 1, 1]), top, np.array([0.9, 0.9, 0.6, 0.0]))
    scores = ours.score(predictions, 2)
    assert scores["calibration_error"] == pytest.approx((2 * 0.4 + 0.4) / 4)
    assert scores["accuracy"] == 0.5
    assert scores["macro_f1"] == pytest.approx((2 / 3 + 2 / 4) / 2)


def test_the_baseline_ranks_labels_by_their_training_rows():
    baseline = ours.majority_baseline(np.array([0, 1, 2, 2]), np.array([1, 5, 9, 3]))
    assert baseline.correct.tolist() == [False, False, True, True]
    assert baseline.in_top.tolist() == [False, True, True, True]


def test_a_perfect_score_on_few_rows_is_not_certain():
    truth = np.arange(17) % 2
    intervals = ours.score(ours.Predictions(truth, truth[:, None], np.ones(17)), 2)["intervals"]
    assert intervals["macro_f1"] == intervals["accuracy"] == pytest.approx([0.816, 1], abs=1e-3)
