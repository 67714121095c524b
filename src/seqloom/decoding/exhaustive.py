"""Exact search, by branch and bound."""

import torch
from torch import Tensor

from seqloom.decoding.hypotheses import Frontier, Results, Stepper
from seqloom.models.seq2seq import State

_MAX_SLOTS = 2048  # sentences x hypotheses in one step, unless one sentence alone has more


def exhaustive_search(model: Stepper, start: State, results: Results, budget: int) -> Tensor:
    """Grow every prefix that could still beat `results`, which a beam should have seeded.

    A sentence is given up when that takes more than `budget` prefixes. Returns which ones were.
    """
    spent = torch.zeros(start.sentences, dtype=torch.int64)
    waiting = [Frontier.empty_prefixes(start)]
    while waiting:
        frontier = waiting.pop()
        owners, count = frontier.state.owners, frontier.state.sentences
        if count > 1 and count * int(owners.bincount().max()) > _MAX_SLOTS:
            first_half = owners < count // 2
            waiting += [frontier.take(half.nonzero()[:, 0]) for half in (first_half, ~first_half)]
            continue
        totals, state = frontier.look_ahead(model)
        totals += frontier.log_probabilities[:, None]
        promising = totals > results.floors[frontier.sentences, None]
        spent.index_add_(0, frontier.sentences, promising.sum(dim=1))
        promising[spent[frontier.sentences] > budget] = False
        parents, tokens = promising.nonzero().T
        grown, _ = frontier.extend(state, parents, tokens, totals[parents, tokens], results)
        if len(grown):
            waiting.append(grown)
    return spent > budget
