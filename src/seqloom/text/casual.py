"""Training pairs as people type in haste, so that a model copes with fragments."""

from collections.abc import Sequence

import numpy as np
import regex

from seqloom.text.copying import Pair
from seqloom.text.lexicon import WORD

_FINAL_MARKS = regex.compile(r"(?r)(?<=\w) ?[\p{STerm}.]+$")


def make_some_casual(pairs: Sequence[Pair], share: float, rng: np.random.Generator) -> list[Pair]:
    """A share of the pairs lose their final mark on both sides. Half of those lose capitals too."""
    draws = rng.random(len(pairs))
    if not (draws < share).any():
        return list(pairs)
    chunks = {chunk for _, target in pairs for chunk in target.split()}
    target_words = set(WORD.findall(" ".join(chunks)))

    def casual(source: str, target: str, lower: bool) -> Pair:
        if _FINAL_MARKS.search(source) and _FINAL_MARKS.search(target):
            source, target = _FINAL_MARKS.sub("", source), _FINAL_MARKS.sub("", target)
        first = WORD.match(target)
        if lower and source != source.lower() and first and first[0].lower() in target_words:
            source, target = source.lower(), first[0].lower() + target[first.end() :]
        return source, target

    return [
        casual(*pair, lower=draw < share / 2) if draw < share else pair
        for pair, draw in zip(pairs, draws, strict=True)
    ]
