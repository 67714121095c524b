"""Beam search. Greedy search is a beam of one."""

import math

import torch
from torch import Tensor

from seqloom.decoding.hypotheses import Frontier, Results, Stepper
from seqloom.models.seq2seq import State

_BLOCK = 32


def beam_search(model: Stepper, start: State, results: Results, beam: int) -> None:
    """Each step keeps a sentence's likeliest extensions. One that ends takes its place with it."""
    frontier = Frontier.empty_prefixes(start)
    places = torch.full((start.sentences,), beam)
    # Where only the best is wanted, a prefix `beam`² times less likely than the leader is dropped.
    margin = math.log(beam**2) if results.n_best == 1 else math.inf
    while len(frontier):
        scores, state = frontier.look_ahead(model)
        scores, tokens = (t.cpu() for t in largest(scores, beam))  # [hypotheses, at most beam]
        totals = state.spread(scores + frontier.log_probabilities[:, None], -torch.inf).flatten(1)
        totals, chosen = totals.topk(min(beam, totals.shape[1]))  # [sentences, at most beam]

        firsts = torch.searchsorted(state.owners, torch.arange(state.sentences))
        has_place = torch.arange(totals.shape[1]) < places[frontier.sentences[firsts], None]
        kept = has_place & totals.isfinite() & (totals >= totals[:, :1] - margin)
        parents = (firsts[:, None] + chosen // tokens.shape[1])[kept]
        tokens = tokens[parents, chosen[kept] % tokens.shape[1]]
        sentences = frontier.sentences[parents]
        frontier, ended = frontier.extend(state, parents, tokens, totals[kept], results)
        places -= torch.bincount(sentences[ended], minlength=len(places))


def largest(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`topk` of each row, which is slow. The largest lie in the blocks with the largest maxima."""
    rows, size = scores.shape
    blocks = size // _BLOCK
    if blocks <= 4 * count:
        return scores.topk(min(count, size))
    # A block is every `blocks`-th column, so that the maximum runs over whole vectors at once.
    maxima = scores[:, : blocks * _BLOCK].view(rows, _BLOCK, blocks).amax(dim=1)
    steps = blocks * torch.arange(_BLOCK, device=scores.device)
    columns = maxima.topk(count, sorted=False).indices[:, :, None] + steps
    rest = torch.arange(blocks * _BLOCK, size, device=scores.device).expand(rows, -1)
    candidates = torch.cat([columns.flatten(1), rest], dim=1)
    values, chosen = scores.gather(1, candidates).topk(count)
    return values, candidates.gather(1, chosen)
