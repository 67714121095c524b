import numpy as np
import pytest
import sacrebleu
from support import sample_pairs

from seqloom.metrics.translation import Scorer, bleu_tokeniser

TARGETS = [target for _, target in sample_pairs()]
TRANSLATIONS = TARGETS[:600:3]
REFERENCES = [TARGETS[3 * row + row % 2 : 3 * row + 2] for row in range(200)]


def test_scores_of_any_rows_equal_sacrebleus():
    scorer = Scorer(TRANSLATIONS, REFERENCES, "13a")
    # Repeating a reference changes neither score.
    columns = [[references[place] for references in REFERENCES[50:]] for place in (0, -1)]
    assert scorer.scores(np.arange(50, 200)) == {
        "rows": 150,
        "bleu": pytest.approx(sacrebleu.corpus_bleu(TRANSLATIONS[50:], columns).score),
        "chrf": pytest.approx(sacrebleu.corpus_chrf(TRANSLATIONS[50:], columns).score),
        "exact_match": 0.5,
    }


def test_the_interval_is_as_wide_as_sacrebleus_own():
    firsts = [references[0] for references in REFERENCES]
    ours = Scorer(TRANSLATIONS, [[first] for first in firsts], "13a").scores_with_intervals()
    low, high = ours["intervals"]["bleu"]
    reference = sacrebleu.BLEU().corpus_score(TRANSLATIONS, [firsts], n_bootstrap=1000)
    assert low < ours["bleu"] < high
    assert (high - low) / 2 == pytest.approx(reference._ci, rel=0.15)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Il écrit 好.", "13a"),
        ("Tom 今天不在家。", "zh"),
        ("私はここにいます。", "char"),
        ("12", "13a"),
    ],
)
def test_the_tokeniser_follows_the_script(text, expected):
    assert bleu_tokeniser([[text]]) == expected
