"""The searches, on a toy model whose every sequence can be listed."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqloom.decoding import exhaustive
from seqloom.decoding.beam import largest
from seqloom.decoding.search import search
from seqloom.models.seq2seq import State
from seqloom.parameters import SearchParameters
from seqloom.text.alphabet import END

OUTPUTS = END + 4


@cache
def next_token(source, prefix):
    """Log-probabilities that depend on the whole prefix, so that a mixed-up cache shows."""
    shares = np.random.default_rng([source, *prefix]).dirichlet(np.full(OUTPUTS - END, 0.7))
    return [-np.inf] * END + np.log(shares + 1e-9).tolist()


class Toy:
    def step(self, state, tokens):
        history = torch.cat([state.cache[0], tokens[:, None]], dim=1)
        rows = zip(state.memory[0][state.owners].tolist(), history[:, 1:].tolist(), strict=True)
        scores = torch.tensor([next_token(source, tuple(prefix)) for source, prefix in rows])
        return scores, replace(state, cache=(history,), length=state.length + 1)


def run(sources, limits, method, n_best=1, beam=2, penalty=0.0, budget=10_000):
    rows = torch.arange(len(sources))
    start = State((torch.tensor(sources),), (torch.empty(len(sources), 0, dtype=int),), rows)
    settings = SearchParameters(method=method, beam=beam, length_penalty=penalty, budget=budget)
    return search(Toy(), start, torch.tensor(limits), settings, n_best)


def brute_force(source, limit, penalty):
    def complete(prefix, total):
        for token in range(END, OUTPUTS):
            grown, length = total + next_token(source, prefix)[token], len(prefix) + 1
            if token == END:
                yield prefix, grown / length**penalty, False
            elif length == limit:
                yield (*prefix, token), grown / length**penalty, True
            else:
                yield from complete((*prefix, token), grown)

    return sorted(complete((), 0.0), key=lambda found: -found[1])


def assert_same(hypotheses, expected):
    assert [(h[0], h[2]) for h in hypotheses] == [(e[0], e[2]) for e in expected]
    assert [h[1] for h in hypotheses] == pytest.approx([e[1] for e in expected], abs=1e-4)


batches = st.lists(st.tuples(st.integers(0, 500), st.integers(1, 5)), min_size=1, max_size=5)
penalties = st.sampled_from([0.0, 0.6, 1.0])


@given(batches, penalties, st.integers(1, 4))
def test_exhaustive_equals_brute_force(batch, penalty, n_best):
    outcomes = run(*zip(*batch, strict=True), "exhaustive", n_best, beam=1, penalty=penalty)
    for (source, limit), outcome in zip(batch, outcomes, strict=True):
        assert not outcome.budget_exceeded
        assert_same(outcome.hypotheses, brute_force(source, limit, penalty)[:n_best])


def test_the_toy_is_hard_enough_that_greedy_and_beam_miss():
    best = {
        method: [
            outcome.hypotheses[0].tokens for outcome in run(range(99), [5] * 99, method, penalty=1)
        ]
        for method in ("greedy", "beam", "exhaustive")
    }
    greedy, beam = (
        sum(a != b for a, b in zip(best[method], best["exhaustive"], strict=True))
        for method in ("greedy", "beam")
    )
    assert greedy > beam > 0


def test_exhaustive_gives_the_same_when_it_must_split_a_batch(monkeypatch):
    whole = run(range(9), [5] * 9, "exhaustive", 3, penalty=1.0)
    monkeypatch.setattr(exhaustive, "_MAX_SLOTS", 4)
    assert run(range(9), [5] * 9, "exhaustive", 3, penalty=1.0) == whole
    # Nor does where it gives up depend on the other sentences.
    together = run(range(9), [7] * 9, "exhaustive", penalty=1.0, budget=40)
    assert together == [run([n], [7], "exhaustive", penalty=1.0, budget=40)[0] for n in range(9)]
    assert {outcome.budget_exceeded for outcome in together} == {True, False}


def test_exhaustive_says_when_it_hits_its_budget_and_still_answers():
    long, short = run([1, 1], [12, 1], "exhaustive", penalty=1.0, budget=5)
    assert (long.budget_exceeded, short.budget_exceeded) == (True, False)
    assert long.hypotheses[0].score >= run([1], [12], "beam", penalty=1.0)[0].hypotheses[0].score


@given(batches, penalties)
def test_beam_1_and_greedy_follow_the_likeliest_token(batch, penalty):
    greedy = run(*zip(*batch, strict=True), "greedy", penalty=penalty)
    assert run(*zip(*batch, strict=True), "beam", beam=1, penalty=penalty) == greedy
    for (source, limit), outcome in zip(batch, greedy, strict=True):
        path = ()
        while len(path) < limit and (token := int(np.argmax(next_token(source, path)))) != END:
            path += (token,)
        (found,) = outcome.hypotheses
        assert (found.tokens, found.truncated) == (path, len(path) == limit)


@given(batches, penalties, st.integers(1, 6))
def test_beam_equals_a_plain_one_that_takes_a_sentence_at_a_time(batch, penalty, beam):
    outcomes = run(*zip(*batch, strict=True), "beam", beam, beam=beam, penalty=penalty)
    for (source, limit), outcome in zip(batch, outcomes, strict=True):
        alive, done = [(0.0, ())], []
        while alive:
            grown = [
                (total + next_token(source, prefix)[token], (*prefix, token))
                for total, prefix in alive
                for token in range(END, OUTPUTS)
            ]
            alive = []
            for total, path in sorted(grown, reverse=True)[: beam - len(done)]:
                cut = path[-1] != END
                if cut and len(path) < limit:
                    alive.append((total, path))
                else:
                    done.append((path if cut else path[:-1], total / len(path) ** penalty, cut))
        assert_same(outcome.hypotheses, sorted(done, key=lambda found: -found[1]))


def test_a_beam_wider_than_everything_lists_each_sequence_once():
    (outcome,) = run([7], [3], "beam", n_best=500, beam=500)
    assert_same(outcome.hypotheses, brute_force(7, 3, 0.0))


@pytest.mark.parametrize("size", [5, 700, 3200, 3231])
def test_largest_equals_topk(size):
    scores = torch.randn(40, size, generator=torch.Generator().manual_seed(size))
    scores[0, -1] = 9
    for ours, reference in zip(largest(scores, 5), scores.topk(5), strict=True):
        assert torch.equal(ours, reference)
