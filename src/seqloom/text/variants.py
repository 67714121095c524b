"""Which variants of the training texts are fit to train on."""

from collections.abc import Sequence
from functools import cache

import pandas as pd
import regex

from seqloom.parameters import NormaliseParameters
from seqloom.text.lexicon import LETTER, UNSPACED
from seqloom.text.normalise import normalise_or_refuse
from seqloom.text.split import TRAIN, content_key

STRANGER = "its origin is not a training row with that label"
COPY = "copy of the original"
HELD_OUT = "equals a validation or test text"
FAR = "too far from the original"
REPEAT = "repeats another text"
AMBIGUOUS = "came from several labels"

_TOKEN = regex.compile(rf"{UNSPACED}|{LETTER}+|\d+")


def tokens(normalised: str) -> list[str]:
    """Words, or the characters of a script that has no spaces."""
    return _TOKEN.findall(normalised)


def overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """The share of both sides' tokens that lie in their longest common subsequence.

    Without the order, any two long texts would be alike.
    """
    places: dict[str, int] = {}
    for place, token in enumerate(first):
        places[token] = places.get(token, 0) | 1 << place
    unmatched = whole = (1 << len(first)) - 1
    for token in second:  # a row of the usual table, as bits
        matched = unmatched & places.get(token, 0)
        unmatched = (unmatched + matched | unmatched - matched) & whole
    return 2 * (len(first) - unmatched.bit_count()) / max(1, len(first) + len(second))


def judged(
    variants: pd.DataFrame,
    rows: pd.DataFrame,
    settings: NormaliseParameters,
    min_similarity: float = 0,
) -> pd.DataFrame:
    """Add each variant's `normalised` text, `similarity`, and `reason` to drop it, if any.

    `rows` is the split corpus. Of variants that repeat each other, the first is kept.
    """
    checked = cache(lambda text: normalise_or_refuse(text, settings))
    trained: dict[str, set[str]] = {}
    held_out = set()
    for text, label, part in zip(
        *(rows[c].tolist() for c in ("normalised", "label", "part")), strict=True
    ):
        if part == TRAIN:
            trained.setdefault(content_key(text), set()).add(label)
        else:
            held_out.add(content_key(text))

    def judge(text: str, label: str, origin: str) -> tuple[str, str, float, str]:
        (normalised, refusal), (original, _) = checked(text), checked(origin)
        key, original_key = content_key(normalised), content_key(original)
        similarity = overlap(tokens(normalised), tokens(original))
        reasons = {
            STRANGER: label not in trained.get(original_key, ()),
            refusal: bool(refusal),
            COPY: key == original_key,
            HELD_OUT: key in held_out,
            FAR: similarity < min_similarity,
            REPEAT: key in trained,
        }
        return normalised, key, similarity, next(filter(reasons.get, reasons), "")

    found = pd.DataFrame(
        map(judge, *(variants[column].tolist() for column in ("text", "label", "origin"))),
        index=variants.index,
        columns=["normalised", "key", "similarity", "reason"],
    )
    table = variants.join(found.astype(str).assign(similarity=found["similarity"].astype(float)))
    fit = table[table["reason"] == ""]
    table.loc[fit.index[fit.duplicated("key")], "reason"] = REPEAT
    labels = fit.groupby("key")["label"].transform("nunique")
    table.loc[fit.index[labels > 1], "reason"] = AMBIGUOUS
    return table.drop(columns="key")


def kept(variants: pd.DataFrame) -> pd.DataFrame:
    return variants[variants["reason"] == ""]


def count_dropped(variants: pd.DataFrame) -> dict[str, int]:
    """By reason, commonest first."""
    counts = variants.loc[variants["reason"] != "", "reason"].value_counts()
    return {str(reason): int(count) for reason, count in counts.items()}


def with_variants(rows: pd.DataFrame, variants: pd.DataFrame) -> pd.DataFrame:
    """Judged variants join the training part, whichever part their own text would go to."""
    added = kept(variants)[["text", "label", "normalised"]].sort_values(["label", "normalised"])
    real = rows[["text", "label", "normalised", "part"]].assign(is_variant=False)
    return pd.concat([real, added.assign(part=TRAIN, is_variant=True)], ignore_index=True)
