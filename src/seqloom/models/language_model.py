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

    # The tables are large, so the steps below work in place.
    counts = torch.zeros(len(index), label_count)
    position_labels = torch.from_numpy(np.repeat(labels, tokens.lengths))
    for level in torch.from_numpy(found):
        counts.index_put_((level, position_labels), torch.ones(()), accumulate=True)
    start = int(found[0, np.argmax(tokens.values == START)])
    # Where a longer n-gram exists, what counts is after how many different tokens this one occurs.
    scratch = counts.sign()
    totals = torch.zeros_like(counts).index_add_(0, suffixes, scratch)
    torch.where(totals > 0, totals, counts, out=counts)
    counts[[0, start]] = 0  # neither is ever predicted

    totals.zero_().index_add_(0, prefixes, counts)
    backoff = torch.zeros_like(counts).index_add_(0, prefixes, torch.sign(counts, out=scratch))
    backoff.mul_(DISCOUNT).div_(totals).nan_to_num_(1.0)  # an unseen context passes everything on

    probability = counts.sub_(DISCOUNT).clamp_(min=0)
    probability /= torch.index_select(totals.clamp_(min=1), 0, prefixes, out=scratch)
    probability[0] = 1 / (index.radix - 2)  # uniform over all ids but PAD and START
    advance = totals.zero_()
    for first, last in pairwise(index.level_starts):
        grams = slice(first, last)
        probability[grams] += backoff[prefixes[grams]].mul_(probability[suffixes[grams]])
        advance[grams] = backoff[grams].log().add_(advance[suffixes[grams]])
    probability[0] *= backoff[0]  # an unseen token
    probability[start] = 1
    refund = torch.index_select(advance, 0, prefixes, out=scratch)
    return probability.log_().add_(advance).sub_(refund)


def log_likelihood(table: Tensor, longest: Ragged) -> Tensor:
    """[rows, labels]: log P(text | label), from `NgramIndex.longest`."""
    ids, starts = torch.from_numpy(longest.values), torch.from_numpy(longest.starts)
    return functional.embedding_bag(ids, table, starts, mode="sum")
