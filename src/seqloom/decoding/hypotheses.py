"""What the searches share: the step interface, the score, and growing a batch of prefixes."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import torch
from torch import Tensor

from seqloom.models.seq2seq import State
from seqloom.text.alphabet import END, START

# Hypotheses that are spelled alike count as one, with the best of their scores.
Spell = Callable[[tuple[int, ...]], Hashable]


class Stepper(Protocol):
    def step(self, state: State, tokens: Tensor) -> tuple[Tensor, State]:
        """Read [hypotheses] tokens. Gives the next one's log-probability, [hypotheses, outputs]."""


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]  # without END
    score: float  # the log-probability, over the number of tokens to the power `length_penalty`
    truncated: bool  # by the length limit


class Results:
    """The complete hypotheses of each sentence, and from them a bound on what is worth growing."""

    def __init__(
        self, limits: Tensor, n_best: int, length_penalty: float, spells: Sequence[Spell] = ()
    ) -> None:
        self.limits, self.n_best, self._penalty = limits, n_best, length_penalty
        self._spells = spells if spells and n_best > 1 else [tuple] * len(limits)
        self._found: list[dict[Hashable, Hypothesis]] = [{} for _ in limits]
        # A prefix only loses probability as it grows, and is divided by no more than at the
        # limit. So one whose log-probability is at or under this can never enter the n best.
        self.floors = torch.full((len(limits),), -torch.inf)

    def add(self, sentences: Tensor, prefixes: Tensor, log_probabilities: Tensor) -> None:
        scores = log_probabilities / prefixes.shape[1] ** self._penalty
        owners = sentences.tolist()
        for sentence, tokens, score in zip(owners, prefixes.tolist(), scores.tolist(), strict=True):
            truncated = tokens[-1] != END
            new = Hypothesis(tuple(tokens if truncated else tokens[:-1]), score, truncated)
            found, key = self._found[sentence], self._spells[sentence](new.tokens)
            if key not in found or (found[key].tokens != new.tokens and found[key].score < score):
                found[key] = new
        if full := [row for row in set(owners) if len(self._found[row]) >= self.n_best]:
            worst = torch.tensor([self.best(row)[-1].score for row in full])
            self.floors[full] = worst * self.limits[full] ** self._penalty

    def best(self, sentence: int) -> list[Hypothesis]:
        found = self._found[sentence].values()
        return sorted(found, key=lambda each: (-each.score, each.tokens))[: self.n_best]


@dataclass(frozen=True)
class Frontier:
    """Unfinished hypotheses of equal length, in the order of their sentences."""

    state: State
    sentences: Tensor  # [hypotheses]: places in the whole batch
    prefixes: Tensor  # [hypotheses, length]
    log_probabilities: Tensor  # [hypotheses]

    @classmethod
    def empty_prefixes(cls, state: State) -> Self:
        count = state.sentences
        prefixes = torch.empty(count, 0, dtype=torch.int64)
        return cls(state, torch.arange(count), prefixes, torch.zeros(count))

    def __len__(self) -> int:
        return len(self.sentences)

    def look_ahead(self, model: Stepper) -> tuple[Tensor, State]:
        last = self.prefixes[:, -1] if self.state.length else torch.full((len(self),), START)
        return model.step(self.state, last)

    def extend(
        self, state: State, parents: Tensor, tokens: Tensor, totals: Tensor, results: Results
    ) -> tuple[Self, Tensor]:
        """Add each token to its parent. Gives the open hypotheses, and which ones ended."""
        sentences = self.sentences[parents]
        prefixes = torch.cat([self.prefixes[parents], tokens[:, None]], dim=1)
        ended = (tokens == END) | (results.limits[sentences] == prefixes.shape[1])
        if ended.any():
            results.add(sentences[ended], prefixes[ended], totals[ended])
        going = (~ended & (totals > results.floors[sentences])).nonzero()[:, 0]
        grown = state.select(parents[going]), sentences[going], prefixes[going], totals[going]
        return type(self)(*grown), ended
