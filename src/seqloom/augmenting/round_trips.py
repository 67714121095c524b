"""From training rows to their judged variants."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from seqloom.augmenting.batches import CachedLegs
from seqloom.decoding.sampling import Sampling
from seqloom.parameters import MAX_VARIANTS, AugmentationParameters, NormaliseParameters
from seqloom.storage.augmented import COLUMNS
from seqloom.storage.translation_cache import Translations
from seqloom.text.lexicon import Lexicon
from seqloom.text.normalise import normalise, plain_source, tidy
from seqloom.text.pieces import cut
from seqloom.text.split import TRAIN, content_key
from seqloom.text.traditional import simplified
from seqloom.text.variants import judged, kept

SURPLUS = "not needed for balance"
_SPARE = 2  # of an n-best list, since many of its entries differ only in a mark


def back_translate(
    rows: pd.DataFrame,
    legs: CachedLegs,
    parameters: AugmentationParameters,
    settings: NormaliseParameters,
) -> pd.DataFrame:
    """Every variant that was made of a split corpus's training rows, as `judged` gives them."""
    train = rows[rows["part"] == TRAIN]
    trips = RoundTrips(train["text"].tolist(), legs, parameters)

    def attempt(counts: "pd.Series[int]") -> pd.DataFrame:
        """`counts` has the variants to make of each row, through each pivot."""
        made = []
        for count in sorted(set(counts) - {0}):
            chosen = train.loc[counts.index[counts == count]]
            texts, labels = chosen["text"].tolist(), chosen["label"].tolist()
            for pivot, route in parameters.routes.items():
                for origin, label, found in zip(
                    texts, labels, trips.make(texts, route, count), strict=True
                ):
                    made += [(text, label, origin, pivot, rank) for rank, text in enumerate(found)]
        table = pd.DataFrame(made, columns=[*COLUMNS, "rank"]).astype(dict.fromkeys(COLUMNS, str))
        table = table.sort_values("rank", kind="stable", ignore_index=True)
        return judged(table, rows, settings, parameters.min_similarity)

    if not parameters.balance:
        return attempt(pd.Series(parameters.variants, index=train.index))

    labels = train["label"].sample(frac=1, random_state=np.random.default_rng(parameters.seed))
    sizes = labels.value_counts()
    lacking = sizes.max() - sizes
    # Each round asks twice as much for the labels that are still short.
    asked = (lacking / len(parameters.routes)).map(math.ceil)
    while True:
        variants = attempt(_shared_out(asked.to_dict(), labels))
        found = kept(variants)["label"].value_counts().reindex(sizes.index, fill_value=0)
        # A label whose every text has failed twice is not worth more tries.
        is_hopeless = (found == 0) & (asked >= 2 * sizes)
        is_short = (found < lacking) & (asked < MAX_VARIANTS * sizes) & ~is_hopeless
        if not is_short.any():
            break
        asked = asked.mask(is_short, _doubled(asked, sizes))
    fit = kept(variants)  # first variants come before second ones, and so spread over the texts
    is_surplus = fit.groupby("label").cumcount() >= fit["label"].map(lacking).astype(int)
    variants.loc[fit.index[is_surplus], "reason"] = SURPLUS
    return variants


def _doubled(asked: "pd.Series[int]", sizes: "pd.Series[int]") -> "pd.Series[int]":
    return (2 * asked).clip(upper=MAX_VARIANTS * sizes)


def _shared_out(asked: Mapping[object, int], labels: "pd.Series[str]") -> "pd.Series[int]":
    """One variant each of a label's first rows, or if that is too few, as many of all its rows."""
    wanted, groups = labels.map(asked), labels.groupby(labels)
    each = (wanted / groups.transform("size")).map(math.ceil).clip(upper=MAX_VARIANTS)
    return each.where(groups.cumcount() < wanted, 0)


class RoundTrips:
    def __init__(self, corpus: list[str], legs: CachedLegs, parameters: AugmentationParameters):
        self._legs, self._parameters = legs, parameters
        lexicon = Lexicon.fit(map(plain_source, corpus))
        # In texts of several sentences, a word that often ends one looks like an abbreviation too.
        titles = {word for word in lexicon.abbreviations if word.istitle() and len(word) <= 4}
        self._lexicon = replace(lexicon, abbreviations=frozenset(titles))

    def make(self, texts: list[str], route: list[str], count: int) -> list[list[str]]:
        """Up to `count` variants of each text. They part ways on the last leg."""
        cuts = [cut(text, self._lexicon, self._parameters.piece_bytes) for text in texts]
        abroad = {piece.source: piece.source for pieces in cuts for piece in pieces}
        for leg in route[:-1]:
            found = self._legs.best(leg, abroad.values(), 1, self._parameters.beam)
            abroad = {source: tidy(found[text][0]) for source, text in abroad.items()}
        home = self._last_leg(route[-1], set(abroad.values()), count)
        variants = []
        for pieces in cuts:
            choices = [
                [piece.around(text) for text in home[abroad[piece.source]]] for piece in pieces
            ]
            # The n best of a whole text would differ in one word. This varies every piece.
            ranks = range(max(map(len, choices)))
            variants.append(["".join(each[rank % len(each)] for each in choices) for rank in ranks])
        return variants

    def _last_leg(self, leg: str, texts: set[str], count: int) -> Translations:
        wanted = self._parameters
        if wanted.method == "sample":
            seeds = [f"{wanted.seed} {draw}" for draw in range(count)]
            draws = [
                self._legs.sample(leg, texts, Sampling(seed, wanted.temperature, wanted.top_k))
                for seed in seeds
            ]
            return {text: [draw[text][0] for draw in draws] for text in texts}
        found = self._legs.best(leg, texts, count + _SPARE * (count > 1), wanted.beam)
        return {text: _distinct(options)[:count] for text, options in found.items()}


def _distinct(texts: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(content_key(simplified(normalise(text))), text)
    return list(first.values())
