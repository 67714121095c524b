"""BLEU, chrF and exact match, with 95% confidence intervals."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from seqloom.metrics.classification import wilson_interval
from seqloom.text.ragged import Ids

_RESAMPLES = 1000


def bleu_tokeniser(references: Sequence[Sequence[str]]) -> str:
    """sacreBLEU's default, unless the references are in a script that has no spaces."""
    text = "".join([alternatives[0] for alternatives in references])
    han, other = (
        len(regex.findall(script, text))
        for script in (r"\p{Han}", r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
    )
    if 2 * (han + other) <= sum(map(str.isalpha, text)):
        return "13a"
    return "zh" if han > 10 * other else "char"


def exact_matches(
    translations: Iterable[str], references: Iterable[Sequence[str]]
) -> NDArray[np.bool_]:
    return np.array([text in among for text, among in zip(translations, references, strict=True)])


class Scorer:
    """Counts each sentence's matches once, to score any subset of the sentences from them."""

    def __init__(
        self, translations: Sequence[str], references: Sequence[Sequence[str]], tokeniser: str
    ) -> None:
        columns: Any = list(zip_longest(*references))  # None where a sentence has fewer
        self._metrics: dict[str, Any] = {
            "bleu": BLEU(tokenize=tokeniser, force=True),
            "chrf": CHRF(),
        }
        # sacreBLEU's public calls would count the matches again for each subset.
        self._counts = {
            name: np.array(metric._extract_corpus_statistics(translations, columns))
            for name, metric in self._metrics.items()
        }
        self._exact = exact_matches(translations, references)

    @property
    def signatures(self) -> dict[str, str]:
        return {name: str(metric.get_signature()) for name, metric in self._metrics.items()}

    def scores(self, rows: Ids) -> dict[str, Any]:
        scores = {name: self._score(name, c[rows].sum(axis=0)) for name, c in self._counts.items()}
        return {"rows": len(rows)} | scores | {"exact_match": float(self._exact[rows].mean())}

    def scores_with_intervals(self) -> dict[str, Any]:
        count = len(self._exact)
        rng = np.random.default_rng(0)
        resampled: dict[str, list[float]] = {name: [] for name in self._counts}
        floats = {name: counts.astype(float) for name, counts in self._counts.items()}
        for _ in range(_RESAMPLES):
            times = np.bincount(rng.integers(count, size=count), minlength=count).astype(float)
            for name, counts in floats.items():
                resampled[name].append(self._score(name, np.einsum("r,rc->c", times, counts)))
        intervals = {name: np.quantile(s, [0.025, 0.975]).tolist() for name, s in resampled.items()}
        intervals["exact_match"] = wilson_interval(int(self._exact.sum()), count)
        return self.scores(np.arange(count)) | {"intervals": intervals}

    def _score(self, name: str, counts: Any) -> float:
        score = self._metrics[name]._compute_score_from_stats(counts.astype(int).tolist()).score
        return min(100.0, float(score))
