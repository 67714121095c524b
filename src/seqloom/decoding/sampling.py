"""Seeded sampling. A sentence's draws do not depend on what else is in its batch."""

from collections.abc import Iterable
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor

from seqloom.decoding.beam import largest
from seqloom.decoding.hypotheses import Frontier, Results, Stepper
from seqloom.decoding.search import Outcome
from seqloom.models.seq2seq import State


class Sampling(NamedTuple):
    seed: str
    temperature: float
    top_k: int


class Sampler:
    def __init__(self, sampling: Sampling, sources: Iterable[object]) -> None:
        self._sampling = sampling
        self._randoms = [Random(f"{sampling.seed} {source}") for source in sources]

    def pick(self, scores: Tensor, sentences: Iterable[int]) -> Tensor:
        """A token for each row of [sentences, outputs] log-probabilities."""
        best, tokens = largest(scores, self._sampling.top_k)
        bounds = (best.cpu().double() / self._sampling.temperature).softmax(dim=1).cumsum(dim=1)
        draws = torch.tensor([self._randoms[row].random() for row in sentences], dtype=bounds.dtype)
        places = (bounds < draws[:, None] * bounds[:, -1:]).sum(dim=1, keepdim=True)
        return tokens.gather(1, places.to(tokens.device))[:, 0]


def sample(model: Stepper, start: State, limits: Tensor, sampler: Sampler) -> list[Outcome]:
    """One hypothesis for each sentence, scored by its log-probability."""
    results = Results(limits, n_best=1, length_penalty=0)
    frontier = Frontier.empty_prefixes(start)
    while len(frontier):
        scores, state = frontier.look_ahead(model)
        tokens = sampler.pick(scores, frontier.sentences.tolist())
        totals = frontier.log_probabilities + scores.gather(1, tokens[:, None])[:, 0].cpu()
        rows = torch.arange(len(frontier))
        frontier, _ = frontier.extend(state, rows, tokens.cpu(), totals, results)
    return [Outcome(results.best(row), False) for row in range(len(limits))]
