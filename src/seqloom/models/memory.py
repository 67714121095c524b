"""What the training rows say of the very name that is asked about."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from seqloom.text.ragged import Ids
from seqloom.text.split import content_key

Memory = dict[str, list[int]]  # from a text's key to the labels that list it

# The split keeps every listed name out of validation, so these two cannot be fitted there. They
# were chosen on the bundled sample. A short list names only its label's commonest names, so a
# place on it says more.
_BONUS, _SHORT_LIST_BONUS = 1.0, 0.3


def remember(texts: Sequence[str], labels: Ids) -> Memory:
    listed: dict[str, set[int]] = {}
    for text, label in zip(texts, labels.tolist(), strict=True):
        listed.setdefault(content_key(text), set()).add(label)
    return {key: sorted(found) for key, found in listed.items()}


def favour_listed(scores: Tensor, texts: Sequence[str], memory: Memory, log_shares: Tensor) -> None:
    """Raise, in place, the score of each label that lists the text. `scores` is [texts, labels]."""
    listed = [
        (row, label)
        for row, text in enumerate(texts)
        for label in memory.get(content_key(text), ())
    ]
    if listed:
        rows, labels = np.array(listed).T
        scores[rows, labels] += _BONUS - _SHORT_LIST_BONUS * log_shares[labels]
