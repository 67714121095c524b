"""Exact search, by branch and bound."""

from collections.abc import Iterator

import torch
from torch import Tensor

from seqloom.decoding.hypotheses import Frontier, Results, Stepper
from seqloom.models.seq2seq import State

_MAX_SLOTS = 512  # sentences x hypotheses in one step, which bounds the memory


def exhaustive_search(model: Stepper, start: State, results: Results, budget: int) -> Tensor:
    """Grow every prefix that could still beat `results`, which a beam should have seeded.

    A sentence is given up when that takes more than `budget` prefixes. Returns which ones were.
    """
    spent = torch.zeros(start.sentences, dtype=torch.int64)

    def children(frontier: Frontier) -> Iterator[Frontier]:
        """A slice at a time, so that no cache is copied before its turn."""
        scores, state = frontier.look_ahead(model)
        scores = scores.cpu()
        scores += frontier.log_probabilities[:, None]
        promising = scores > results.floors[frontier.sentences, None]
        spent.index_add_(0, frontier.sentences, promising.sum(dim=1))
        promising[spent[frontier.sentences] > budget] = False
        parents, tokens = promising.nonzero().T
        sentences, totals = frontier.sentences[parents], scores[parents, tokens]
        del scores, promising
        for part in _slices(sentences):
            rows = part[spent[sentences[part]] <= budget]
            grown, _ = frontier.extend(state, parents[rows], tokens[rows], totals[rows], results)
            if len(grown):
                yield grown

    stack = [children(Frontier.empty_prefixes(start))]
    while stack:
        if frontier := next(stack[-1], None):
            stack.append(children(frontier))
        else:
            stack.pop()
    return spent > budget


def _slices(sentences: Tensor) -> Iterator[Tensor]:
    """Where one sentence's rows are cut never depends on the others, so nor does its result."""
    group: list[Tensor] = []
    counts = sentences.unique_consecutive(return_counts=True)[1].tolist()
    widest = 0
    for rows in torch.arange(len(sentences)).split(counts):
        if group and (len(group) + 1) * max(widest, len(rows)) > _MAX_SLOTS:
            yield from torch.cat(group).split(_MAX_SLOTS)
            group, widest = [], 0
        group.append(rows)
        widest = max(widest, len(rows))
    if group:
        yield from torch.cat(group).split(_MAX_SLOTS)
