"""One n-gram language model for each label, by interpolated Kneser-Ney smoothing.

Counting learns from a label's few dozen names what a network cannot, and takes no account of how
many names the other labels have.
"""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from seqloom.text.alphabet import START
from seqloom.text.ngrams import NgramIndex
from seqloom.text.ragged import Ids, Ragged

DISCOUNT = 0.8


def fit_language_models(index: NgramIndex, longest: Ragged, labels: Ids) -> Tensor:
    """[n-grams, labels]: a table whose rows `log_likelihood` has only to add up.

    `longest` is `index.longest` of the texts that the index was fitted on. The row of an n-gram
    has the log-probability of its last token. It also pays in advance for backing off from all its
    contexts at the next position, and refunds what the position before paid for those that matched.
    """
    label_count = int(labels.max()) + 1
    tokens = Ragged(index.keys[longest.values - 1] % index.radix, longest.lengths)
    found = index.find(tokens)  # [order, positions]
    prefixes = torch.from_numpy(index.prefixes)
    suffixes = torch.zeros(len(index), dtype=torch.int64)  # each n-gram without its first token
    suffixes.numpy()[found[1:]] = found[:-1]
    suffixes[0] = 0

    cells = found * label_count + np.repeat(labels, tokens.lengths)
    counts = torch.from_numpy(np.bincount(cells.ravel(), minlength=len(index) * label_count))
    counts = counts.view(-1, label_count).float()
    start = int(found[0, np.argmax(tokens.values == START)])
    # Where a longer n-gram exists, what counts is after how many different tokens this one occurs.
    continuations = _sum_by(suffixes, counts.sign())
    counts = torch.where(continuations > 0, continuations, counts)
    counts[[0, start]] = 0  # neither is ever predicted

    totals = _sum_by(prefixes, counts)
    backoff = torch.where(totals > 0, DISCOUNT * _sum_by(prefixes, counts.sign()) / totals, 1.0)

    probability = (counts - DISCOUNT).clamp(min=0) / totals.clamp(min=1)[prefixes]
    probability[0] = 1 / (index.radix - 2)  # uniform over all ids but PAD and START
    advance = torch.zeros_like(probability)
    for first, last in pairwise(index.level_starts):
        level = slice(first, last)
        probability[level] += backoff[prefixes[level]] * probability[suffixes[level]]
        advance[level] = backoff[level].log() + advance[suffixes[level]]
    probability[0] *= backoff[0]  # an unseen token
    probability[start] = 1
    return probability.log() + advance - advance[prefixes]


def log_likelihood(table: Tensor, longest: Ragged) -> Tensor:
    """[rows, labels]: log P(text | label), from `NgramIndex.longest`."""
    ids, starts = torch.from_numpy(longest.values), torch.from_numpy(longest.starts)
    return functional.embedding_bag(ids, table, starts, mode="sum")


def _sum_by(groups: Tensor, rows: Tensor) -> Tensor:
    return torch.zeros_like(rows).index_add_(0, groups, rows)
