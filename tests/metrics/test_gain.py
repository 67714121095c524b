import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score

from seqloom.metrics import gain


def answers(rng, truth, chances):
    return np.where(rng.random(chances.shape) < chances, truth, (truth + 1) % 3)


def test_the_scores_are_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=300)
    worse, better = (answers(rng, truth, np.full((3, 300), chance)) for chance in (0.6, 0.8))
    found = gain.paired_gain(truth, worse, better, 3)
    f1 = [np.mean([f1_score(truth, x, average="macro") for x in arm]) for arm in (worse, better)]
    assert found["macro_f1"]["gain"]["mean"] == pytest.approx(f1[1] - f1[0])
    assert found["accuracy"]["with"]["seeds"] == [accuracy_score(truth, x) for x in better]
    assert found["accuracy"]["verdict"] == "helped"
    assert gain.paired_gain(truth, better, worse, 3)["accuracy"]["verdict"] == "hurt"
    assert gain.paired_gain(truth, worse, worse, 3)["accuracy"]["verdict"] == "no clear effect"


@pytest.mark.parametrize("luck", [(3, 1), (1, 200)], ids=["of seeds", "of rows"])
def test_luck_is_seldom_taken_for_a_gain(luck, monkeypatch):
    monkeypatch.setattr(gain, "_RESAMPLES", 30)
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(100):
        truth = rng.integers(3, size=200)
        draws = [
            rng.random(luck) < 0.7 if luck[0] == 1 else rng.uniform(0.5, 0.9, luck) for _ in "ab"
        ]
        arms = [answers(rng, truth, np.broadcast_to(each, (3, 200))) for each in draws]
        verdicts.append(gain.paired_gain(truth, *arms, 3)["accuracy"]["verdict"])
    assert verdicts.count("no clear effect") >= 90
