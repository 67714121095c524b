"""Cleaning and splitting a table of labelled texts."""

import logging
from collections import Counter

import numpy as np
import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.parameters import NormaliseParameters, SplitParameters
from seqloom.text.normalise import normalise, normalise_or_refuse
from seqloom.text.seen import likeness
from seqloom.text.spelling import without_accents
from seqloom.text.split import PARTS, TEST, TRAIN, VALIDATION, part_of

logger = logging.getLogger(__name__)

MAX_LABELS = 2_000
MIN_ROWS_IN_PART = 5
REPEATS = "repeats a text"
_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")


def clean_rows(
    raw: pd.DataFrame, settings: NormaliseParameters
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to use, with their `normalised` text, and all the others, with the `reason`."""
    checked = [normalise_or_refuse(text, settings) for text in raw["text"].tolist()]
    rows = raw.assign(
        label=_one_spelling(raw["label"].mask(raw["label"].isin(_SPREADSHEET_ERRORS), "")),
        normalised=[text for text, _ in checked],
        reason=[reason for _, reason in checked],
    )
    if (rows["label"] != "").any():  # a corpus with no labels can still be analysed
        rows.loc[(rows["reason"] == "") & (rows["label"] == ""), "reason"] = "no label"
        for part, own in rows.groupby("given_part") if "given_part" in rows else ():
            if (own["label"] == "").all():
                raise SeqloomError(f"{own['file'].iloc[0]} has no labels, and is given for {part}.")
    kept, dropped = keep_and_drop(rows, "label")
    if kept.empty:
        reasons = ", ".join(f"{why} ({n:,})" for why, n in dropped["reason"].value_counts().items())
        raise SeqloomError(f"No row can be used: {reasons}. Check the text column.")
    return kept, dropped


def keep_and_drop(
    rows: pd.DataFrame, answer: str, keep_test_whole: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Set apart the rows that have a `reason`, and those that repeat a text and its `answer`.

    A text that the user gives in several parts stays in training, unless `keep_test_whole`.
    """
    if "given_part" in rows and keep_test_whole:
        _mark_overlap(rows, rows["normalised"], [TEST, VALIDATION, TRAIN])
    elif "given_part" in rows:
        _mark_overlap(rows, rows["normalised"].map(likeness), [TRAIN, TEST, VALIDATION])
    # Sorted, so that the order of the user's rows does not change the model.
    rows = rows.sort_values([answer, "normalised", "text"], kind="stable")
    repeated = rows.duplicated(["normalised", answer, "reason"])
    rows.loc[(rows["reason"] == "") & repeated, "reason"] = f"{REPEATS} and its {answer}"
    kept = rows["reason"] == ""
    for reason, count in rows.loc[~kept, "reason"].value_counts().items():
        logger.info("  left out, %s: %s", reason, f"{count:,}")
    return (
        rows[kept].drop(columns="reason").reset_index(drop=True),
        rows[~kept].drop(columns="normalised").sort_index().reset_index(drop=True),
    )


def _mark_overlap(rows: pd.DataFrame, keys: "pd.Series[str]", priority: list[str]) -> None:
    for place, part in enumerate(priority):
        is_usable = rows["reason"] == ""
        taken = keys[is_usable & (rows["given_part"] == part)]
        is_later = is_usable & rows["given_part"].isin(priority[place + 1 :])
        if count := (overlaps := is_later & keys.isin(taken)).sum():
            rows.loc[overlaps, "reason"] = f"also in the {part} file"
            logger.warning("Leaving out %s rows that the %s file has too.", f"{count:,}", part)


def assign_parts(rows: pd.DataFrame, shares: SplitParameters) -> pd.DataFrame:
    """Add each row's `part`: the one that its file gives, or else by its content."""
    parts = first_typed(rows).map(lambda text: part_of(text, shares))
    if "given_part" not in rows:
        return rows.assign(part=parts)
    given = rows["given_part"]
    # The training file supplies only a part that no other file does.
    is_free = (given == TRAIN) & ~parts.isin(rows.attrs.get("given_parts", given.unique()))
    return rows.drop(columns="given_part").assign(part=given.mask(is_free, parts))


def first_typed(rows: pd.DataFrame) -> "pd.Series[str]":
    """Two ways to type one normalised text can have different keys: ʼ is a letter, ' is not."""
    typed = rows.sort_values("text").groupby("normalised")["text"].transform("first")
    return typed.loc[rows.index]


def require_rows(rows: pd.DataFrame) -> None:
    sizes = {part: int((rows["part"] == part).sum()) for part in PARTS}
    summary = ", ".join(f"{size:,} {part}" for part, size in sizes.items())
    if min(sizes.values()) < MIN_ROWS_IN_PART:
        raise SeqloomError(
            f"Too little data: the distinct usable rows split into {summary}, and each part needs "
            f"{MIN_ROWS_IN_PART}. Add rows, or raise split.test and split.validation (for "
            "augmentation, those of reviews). A text that training has too does not count in a "
            "validation or test file."
        )
    logger.info("  rows: %s", summary)


def require_learnable(rows: pd.DataFrame) -> None:
    """Check that a split table has enough rows and labels for a classifier."""
    require_rows(rows)
    trained = set(rows.loc[rows["part"] == TRAIN, "label"].unique())
    if not 2 <= len(trained) <= MAX_LABELS:
        raise SeqloomError(
            f"A classifier needs from 2 to {MAX_LABELS:,} labels, and the training rows have "
            f"{len(trained):,}, such as {min(trained)!r}. Check the label column."
        )
    for part in (TEST, VALIDATION):
        require_known_labels(rows.loc[rows["part"] == part, "label"], trained, part)
    logger.info("  labels: %d", len(trained))


def require_known_labels(labels: "pd.Series[str]", trained: set[str], part: str) -> None:
    untrained = labels[~labels.isin(trained)]
    problem = f"No training rows have the labels {sorted(set(untrained))[:10]}"
    if 2 * len(untrained) > len(labels):
        raise SeqloomError(
            f"{problem}, which {len(untrained):,} of the {len(labels):,} {part} rows have, so a "
            f"score would mean nothing. Training has {sorted(trained)[:10]}."
        )
    if len(untrained):
        logger.warning("%s. Their %s rows (%d) count as mistakes.", problem, part, len(untrained))


def texts_and_labels(rows: pd.DataFrame, part: str) -> tuple[list[str], list[str]]:
    """One part's rows. Training also sees each accented text without its accents."""
    chosen = rows[rows["part"] == part]
    pairs = list(zip(chosen["normalised"].tolist(), chosen["label"].tolist(), strict=True))
    if part == TRAIN:
        pairs += [(without_accents(text), label) for text, label in pairs if not text.isascii()]
    distinct = dict.fromkeys(pairs)
    return [text for text, _ in distinct], [label for _, label in distinct]


def training_sample(rows: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """`size` rows at random, with every label at about its share. A larger sample has these too."""
    labels = rows["label"].sample(frac=1, random_state=np.random.default_rng(seed))
    groups = labels.groupby(labels)
    places = groups.cumcount() / groups.transform("size")
    return rows.loc[places.sort_values(kind="stable").index[:size]].sort_index()


def _one_spelling(labels: "pd.Series[str]") -> "pd.Series[str]":
    """Labels that differ only as typing does, such as French and french, get the commonest form."""
    commonest: dict[str, str] = {}
    spellings = {}
    for label, _ in Counter(sorted(labels.tolist())).most_common():
        spellings[label] = commonest.setdefault(normalise(label), label)
        if spellings[label] != label:
            logger.warning("Reading the label %r as %r.", label, spellings[label])
    return labels.map(spellings)
