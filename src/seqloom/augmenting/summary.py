"""What back-translation yielded, as plain data."""

from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from seqloom.text.split import TRAIN
from seqloom.text.variants import COPY, FAR, count_dropped, kept, overlap, tokens

_LENGTH_GROUPS = 5


def summarise(variants: pd.DataFrame, rows: pd.DataFrame) -> dict[str, Any]:
    train, fit = rows[rows["part"] == TRAIN], kept(variants)
    before, added = train["label"].value_counts(), fit["label"].value_counts()
    return {
        "variants": _shares(variants)
        | {
            "dropped": count_dropped(variants),
            "texts_with_a_variant": int(train["text"].isin(fit["origin"]).sum()),
        },
        "pivots": {str(pivot): _shares(group) for pivot, group in variants.groupby("pivot")},
        "lengths": _by_length(variants),
        "labels": {
            str(label): {"rows": count, "variants": int(added.get(label, 0))}
            for label, count in before.items()
        },
        "diversity": _diversity(fit, train) if len(fit) else None,
    }


def _shares(variants: pd.DataFrame) -> dict[str, Any]:
    reasons, made = variants["reason"], len(variants)
    named = {"share_kept": "", "share_copied": COPY, "share_too_far": FAR}
    return {"made": made, "kept": len(kept(variants))} | {
        name: int((reasons == reason).sum()) / max(1, made) for name, reason in named.items()
    }


def _by_length(variants: pd.DataFrame) -> dict[str, Any]:
    """By the characters of the original."""
    lengths = variants["origin"].str.len()
    groups = np.ceil(lengths.rank(method="max", pct=True) * _LENGTH_GROUPS)
    return {
        f"{lengths[group.index].min()}–{lengths[group.index].max()}": _shares(group)
        for _, group in variants.groupby(groups)
    }


def _diversity(fit: pd.DataFrame, train: pd.DataFrame) -> dict[str, float | None]:
    originals = dict(zip(train["text"], map(tokens, train["normalised"]), strict=True))
    known = {pair for words in originals.values() for pair in pairwise(words)}
    families: dict[str, list[list[str]]] = {}
    for origin, text in zip(fit["origin"], fit["normalised"], strict=True):
        families.setdefault(origin, []).append(tokens(text))
    changed, new = [], set()
    for origin, family in families.items():
        own = set(pairwise(originals[origin]))
        for pairs in (set(pairwise(words)) for words in family):
            changed.append(len(pairs - own) / len(pairs) if pairs else 1.0)
            new |= pairs - known
    siblings = [overlap(*two) for family in families.values() for two in pairwise(family)]
    return {
        "similarity_to_original": float(fit["similarity"].mean()),
        "similarity_between_variants": fmean(siblings) if siblings else None,
        "bigrams_not_in_original": fmean(changed),
        "growth_of_bigrams": len(new) / max(1, len(known)),
    }
