"""The classifier of `reviews`, trained with and without the variants."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from seqloom.inference.classifier import TextClassifier
from seqloom.metrics.gain import paired_gain
from seqloom.parameters import AugmentationParameters, ClassificationParameters
from seqloom.pipelines.analysis.nodes import normalised_entries
from seqloom.pipelines.augmentation.nodes import variant_settings
from seqloom.pipelines.checks import scoring_device
from seqloom.pipelines.classification.nodes import train_at_once
from seqloom.pipelines.lineage import lineage
from seqloom.text.analysis import covering_length
from seqloom.text.corpus import training_sample
from seqloom.text.segmenting.tags import Entry
from seqloom.text.split import TEST, TRAIN, VALIDATION
from seqloom.text.variants import kept, with_variants

logger = logging.getLogger(__name__)


def try_classifiers(
    variants: pd.DataFrame,
    rows: pd.DataFrame,
    userdict: list[Entry],
    settings: ClassificationParameters,
    parameters: AugmentationParameters,
) -> dict[str, Any]:
    """The scores at each training size, the last of which has every row."""
    note = lineage(variants, rows, **variant_settings(parameters))
    fit, entries = kept(variants), normalised_entries(userdict, settings)
    train, held_out = rows[rows["part"] == TRAIN], rows[rows["part"] != TRAIN]
    labels = pd.Index(sorted(set(rows["label"])))
    truth = labels.get_indexer(pd.Index(held_out["label"]))
    least = 2 * train["label"].nunique()
    sizes = sorted({size for size in parameters.trial.sizes if least <= size < len(train)})
    seeds = range(parameters.seed, parameters.seed + parameters.trial.seeds)

    def answers(sample: pd.DataFrame, added: pd.DataFrame, seed: int) -> np.ndarray[Any, Any]:
        table = with_variants(pd.concat([sample, held_out]), added)
        length = covering_length(sample, settings.length_coverage)
        with _quietly():
            bundle = train_at_once(
                table, settings.model_copy(update={"seed": seed}), length, entries
            )
        classifier = TextClassifier.from_bundle(bundle, scoring_device(bundle))
        chances = classifier.probabilities(held_out["text"].tolist())
        best = labels.get_indexer(pd.Index(classifier.labels))[chances.argmax(axis=1)]
        return np.where(chances.any(axis=1), best, len(labels))

    results = []
    for size in [*sizes, len(train)] if len(fit) and seeds else []:
        samples = [training_sample(train, size, seed) for seed in seeds]
        added = [fit[fit["origin"].isin(sample["text"])] for sample in samples]
        found = np.empty((2, len(seeds), len(held_out)), np.int64)
        for place, arm in product(range(len(seeds)), range(2)):
            found[arm, place] = answers(
                samples[place], added[place] if arm else fit[:0], seeds[place]
            )
            accuracy = (found[arm, place] == truth)[held_out["part"] == VALIDATION].mean()
            logger.info(
                "  %s rows, seed %d, %s variants: validation accuracy %.3f",
                *(f"{size:,}", seeds[place], "with" if arm else "without", accuracy),
            )
        result: dict[str, Any] = {"rows": size, "variants": sum(map(len, added)) // len(added)}
        for part in (TEST, VALIDATION):
            chosen = (held_out["part"] == part).to_numpy()
            without, helped = found[:, :, chosen]
            result[part] = paired_gain(truth[chosen], without, helped, len(labels))
        results.append(result)
    return note | {"sizes": results}


@contextmanager
def _quietly() -> Iterator[None]:
    """Dozens of trainings would each log their rows and epochs."""
    package = logging.getLogger("seqloom")
    level = package.level
    package.setLevel(logging.ERROR)
    try:
        yield
    finally:
        package.setLevel(level)
