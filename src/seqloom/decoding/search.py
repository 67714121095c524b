"""The three searches behind one call."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from seqloom.decoding.beam import beam_search
from seqloom.decoding.exhaustive import exhaustive_search
from seqloom.decoding.hypotheses import Hypothesis, Results, Spell, Stepper
from seqloom.models.seq2seq import State
from seqloom.parameters import SearchParameters


class Outcome(NamedTuple):
    hypotheses: list[Hypothesis]  # best first
    budget_exceeded: bool  # by exhaustive search, so that a better hypothesis may exist


def search(
    model: Stepper,
    start: State,
    limits: Tensor,
    settings: SearchParameters,
    n_best: int = 1,
    spells: Sequence[Spell] = (),
) -> list[Outcome]:
    """Up to `n_best` hypotheses for each sentence, of at most `limits` tokens with their END."""
    results = Results(limits, n_best, settings.length_penalty, spells)
    beam_search(model, start, results, beam_width(settings, n_best))
    given_up = torch.zeros(len(limits), dtype=torch.bool)
    if settings.method == "exhaustive":
        given_up = exhaustive_search(model, start, results, settings.budget)
    return [Outcome(results.best(row), flag) for row, flag in enumerate(given_up.tolist())]


def beam_width(settings: SearchParameters, n_best: int) -> int:
    # Until it has n distinct texts exhaustive search can prune nothing, so it asks for spare ones.
    least = 2 * n_best - 1 if settings.method == "exhaustive" else n_best
    return 1 if settings.method == "greedy" else max(settings.beam, least)
