"""Scoring a stored model on a labelled file, without the rows that it has learned from."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.inference import classifier_evaluation, tagger_evaluation, translator_evaluation
from seqloom.inference.classifier import TextClassifier
from seqloom.inference.tagger import EntityTagger
from seqloom.inference.translator import Translator
from seqloom.storage.bundle import Bundle
from seqloom.storage.labelled import ReadOptions, read_labelled
from seqloom.storage.pairs import PairOptions, read_pairs
from seqloom.storage.sources import SourceOptions
from seqloom.storage.tables import NoHeaderError
from seqloom.storage.tagged import read_tagged
from seqloom.text.annotated import clean_sentences
from seqloom.text.corpus import clean_rows, require_known_labels
from seqloom.text.normalise import normalise
from seqloom.text.parallel import clean_pairs
from seqloom.text.seen import SEEN, WAS_SEEN, was_seen

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Columns:
    """`answer` has the labels or the targets."""

    text: str | None = None
    answer: str | None = None


def evaluate_file(
    bundle: Bundle, path: Path, encoding: str | None, columns: Columns
) -> dict[str, Any]:
    kind, trained = bundle.manifest["kind"], bundle.manifest.get("parameters", {})
    if kind == "translator":
        raw = read_pairs(path, PairOptions(encoding, None, None, *asdict(columns).values()))
        if trained.get("reverse"):  # the file is laid out as the model's source was
            raw = raw.assign(text=raw["target"], target=raw["text"])
        rows, counts = _unseen(*clean_pairs(_as_one_part(raw)), bundle, path)
        return counts | translator_evaluation.score_rows(Translator.from_bundle(bundle), rows)
    if kind == "tagger":
        raw = read_tagged(path, SourceOptions(encoding))
        rows, counts = _unseen(*clean_sentences(_as_one_part(raw)), bundle, path)
        return counts | tagger_evaluation.score_rows(EntityTagger.from_bundle(bundle), rows)

    classifier = TextClassifier.from_bundle(bundle)
    raw = _labelled(path, encoding, columns, trained, classifier.reads_prose)
    spellings = {normalise(label): label for label in classifier.labels}
    known = {label: spellings.get(normalise(label), label) for label in raw["label"].unique()}
    raw = _as_one_part(raw).assign(label=raw["label"].map(known))
    rows, counts = _unseen(*clean_rows(raw, classifier.normalisation), bundle, path)
    require_known_labels(rows["label"], set(classifier.labels), "scored")
    return counts | classifier_evaluation.score_rows(classifier, rows)


def _labelled(
    path: Path, encoding: str | None, columns: Columns, trained: dict[str, Any], is_prose: bool
) -> pd.DataFrame:
    """By the columns that are asked for, else by those that training read, else the usual ones."""

    def read(text: str | None, label: str | None) -> pd.DataFrame:
        options = ReadOptions(encoding, None, None, text, label, is_prose)
        return read_labelled(path, options)

    try:
        return read(
            columns.text or trained.get("text_column"),
            columns.answer or trained.get("label_column"),
        )
    except NoHeaderError:
        return read(columns.text, columns.answer)


def _as_one_part(raw: pd.DataFrame) -> pd.DataFrame:
    return raw.drop(columns="given_part", errors="ignore")


def _unseen(
    rows: pd.DataFrame, dropped: pd.DataFrame, bundle: Bundle, path: Path
) -> tuple[pd.DataFrame, dict[str, Any]]:
    if SEEN not in bundle.weights:
        logger.warning("This bundle has no record of its training texts, so none is left out.")
    is_seen = was_seen(rows, bundle.weights.get(SEEN))
    reasons = dropped["reason"].value_counts().to_dict()
    if is_seen.any():
        reasons[WAS_SEEN] = int(is_seen.sum())
    if is_seen.all():
        counted = ", ".join(f"{reason} ({count:,})" for reason, count in reasons.items())
        raise SeqloomError(f"No row of {path} is left to score: {counted}.")
    counts = {"read": len(rows) + len(dropped), "scored": int((~is_seen).sum()), "dropped": reasons}
    return rows[~is_seen], {"rows": counts}
