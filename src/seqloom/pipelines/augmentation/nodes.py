"""Each node adapts catalog datasets to one call into the package."""

import logging
import time
from typing import Any

import pandas as pd

from seqloom.augmenting.batches import CachedLegs
from seqloom.augmenting.legs import BundleLeg, Leg
from seqloom.augmenting.opening import require_named
from seqloom.augmenting.round_trips import back_translate
from seqloom.augmenting.summary import summarise
from seqloom.errors import SeqloomError
from seqloom.parameters import AugmentationParameters, ClassificationParameters, Seq2SeqParameters
from seqloom.pipelines.checks import count_rows
from seqloom.pipelines.labelled.nodes import settings_of
from seqloom.pipelines.lineage import SOURCE_KEYS, lineage
from seqloom.pipelines.seq2seq.nodes import train_at_once
from seqloom.storage.arrays import Arrays, under
from seqloom.storage.augmented import COLUMNS
from seqloom.storage.bundle import Bundle
from seqloom.storage.translation_cache import TranslationCache
from seqloom.text.corpus import require_learnable
from seqloom.text.variants import count_dropped, kept
from seqloom.training.cores import keep_freed_memory
from seqloom.training.provenance import describe_source

logger = logging.getLogger(__name__)


def choose_classifier(
    parameters: AugmentationParameters, reviews: ClassificationParameters
) -> ClassificationParameters:
    return parameters.classifier(reviews)


def train_translators(
    pairs: pd.DataFrame | None, parameters: AugmentationParameters, usual: Seq2SeqParameters
) -> Arrays:
    """Their bundles, as one file. It is empty unless `pairs` is set."""
    if parameters.legs_to_train:
        require_named(parameters)
    trained = Arrays({}, {})
    for leg in parameters.legs_to_train:
        assert pairs is not None
        train = usual.train.model_copy(update={"epochs": parameters.pairs_epochs})
        own = {
            "name": "trained in this run",
            "source": parameters.pairs,
            "reverse": leg.endswith(f"-{parameters.language}"),
            "seed": parameters.seed,
            "train": train,
        }
        bundle = train_at_once(pairs, usual.model_copy(update=own))
        trained.document[leg] = {"manifest": bundle.manifest, "model": bundle.model}
        trained.arrays.update({f"{leg}.{name}": array for name, array in bundle.weights.items()})
    return trained


def augment(
    rows: pd.DataFrame,
    named: dict[str, Leg],
    trained: Arrays,
    cache: TranslationCache,
    settings: ClassificationParameters,
    parameters: AugmentationParameters,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The variants to train on, and all that were made."""
    started = time.perf_counter()
    note = lineage(rows, **settings_of(settings, "source"), **variant_settings(parameters))
    if not set(parameters.legs_to_train) <= set(trained.document):
        raise SeqloomError("The translators are not trained yet. Run the whole pipeline.")
    if (rows["label"] == "").all():
        raise SeqloomError(
            f"{parameters.source} has no labels. If it has a column of them, name that with "
            "augmentation.label_column."
        )
    require_learnable(rows)
    legs = named | {
        leg: BundleLeg(
            Bundle(**trained.document[leg], weights=under(f"{leg}.", trained.arrays)),
            parameters.device,
        )
        for leg in parameters.legs_to_train
    }
    keep_freed_memory()
    cached = CachedLegs(legs, cache, parameters.batch_size)
    variants = back_translate(rows, cached, parameters, settings.normalise)
    augmented = kept(variants).sort_values(["label", "origin", "pivot", "rank"])[COLUMNS]
    logger.info("  kept %s of %s variants", f"{len(augmented):,}", f"{len(variants):,}")
    for reason, count in count_dropped(variants).items():
        logger.info("  dropped, %s: %s", reason, f"{count:,}")
    work = {
        "translators": {leg: legs[leg].name for leg in parameters.legs},
        "pieces_translated": cached.translated,
        "pieces_from_cache": cached.reused,
        "translating_seconds": round(cached.seconds, 2),
        "step_seconds": round(time.perf_counter() - started, 2),
    }
    identities = {leg: legs[leg].identity for leg in parameters.legs}
    variants.attrs = lineage(Arrays(note, {}), translators=identities) | {"work": work}
    return augmented, variants


def variant_settings(parameters: AugmentationParameters) -> dict[str, Any]:
    idle = {"name", "trial", "model", "train", "device", "batch_size"}
    return {"augmentation parameters": parameters.model_dump(exclude=idle)}


def evaluate(
    trial: dict[str, Any],
    variants: pd.DataFrame,
    rows: pd.DataFrame,
    dropped: pd.DataFrame,
    parameters: AugmentationParameters,
) -> dict[str, Any]:
    lineage(Arrays(trial, {}), variants, rows, **variant_settings(parameters))
    # Balancing is meant to help the rare labels, which accuracy hides.
    score = "macro_f1" if parameters.balance else "accuracy"
    whole = trial["sizes"][-1]["test"][score] if trial["sizes"] else {"verdict": "not tried"}
    logger.info("  verdict: %s", whole["verdict"])
    return {
        "model": parameters.name,
        "seed": parameters.seed,
        "data": describe_source(parameters.source),
        "resumed_from_step": 0,
        "verdict": whole["verdict"],
        "judged_by": score,
        "rows": count_rows(rows, dropped),
        **summarise(variants, rows),
        "trial": trial["sizes"],
        "work": variants.attrs["work"],
        "parameters": parameters.model_dump(exclude={*SOURCE_KEYS, "pairs", "translators"}),
    }


def write_report(metrics: dict[str, Any], variants: pd.DataFrame, dropped: pd.DataFrame) -> str:
    from seqloom.reports.augmentation import augmentation_report  # the plots' libraries are slow

    return augmentation_report(metrics, variants, dropped)
