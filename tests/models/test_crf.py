from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seqloom.decoding.viterbi import best_tags
from seqloom.models.crf import Crf
from seqloom.text.batching import windows
from seqloom.text.spans import to_spans, to_tags
from seqloom.training.optimisers import RowAdagrad

TYPES = ["LOC", "PER"]


def all_span_sets(start, length):
    if start == length:
        yield []
        return
    yield from all_span_sets(start + 1, length)
    for end, kind in product(range(start + 1, length + 1), TYPES):
        yield from ([(start, end, kind), *rest] for rest in all_span_sets(end, length))


def path_score(crf, scores, tags):
    framed = torch.tensor([0, *tags, 0])
    return scores[range(len(tags)), tags].sum() + crf.moves[framed[:-1], framed[1:]].sum()


@pytest.mark.parametrize("seed", range(4))
def test_the_loss_its_gradient_and_the_best_path_equal_enumeration(seed):
    torch.manual_seed(seed)
    crf, lengths = Crf(len(TYPES)), np.array([4, 1, 3])
    torch.nn.init.normal_(crf.moves)
    scores = (3 * torch.randn(4, 3, 9)).requires_grad_()
    truth, expected, best = torch.zeros(4, 3, dtype=torch.long), 0, []
    for row, length in enumerate(lengths):
        choices = list(all_span_sets(0, length))
        paths = [to_tags([spans], lengths[[row]], TYPES).tolist() for spans in choices]
        totals = torch.stack([path_score(crf, scores[:, row], path) for path in paths])
        chosen = int(torch.randint(len(paths), ()))
        truth[:length, row] = torch.tensor(paths[chosen])
        expected += totals.logsumexp(0) - totals[chosen]
        best.append(choices[totals.argmax()])
    loss = crf(scores, truth, torch.from_numpy(lengths))
    torch.testing.assert_close(loss, expected)
    gradients = [torch.autograd.grad(each, [scores, crf.moves]) for each in (loss, expected)]
    torch.testing.assert_close(*gradients)
    flat = torch.cat([scores[:length, row] for row, length in enumerate(lengths)]).detach().numpy()
    tags = best_tags(flat, lengths, crf.transitions().detach().numpy())
    assert to_spans(tags, lengths, TYPES) == best


def test_extreme_scores_on_a_long_text_stay_finite():
    torch.manual_seed(0)
    scores = (1000 * torch.randn(300, 2, 9)).requires_grad_()
    loss = Crf(2)(scores, torch.zeros(300, 2, dtype=torch.long), torch.tensor([300, 5]))
    assert 0 < loss < torch.inf and torch.autograd.grad(loss, scores)[0].isfinite().all()


@given(lengths=st.lists(st.integers(0, 40), max_size=5))
def test_windows_keep_each_place_once_and_cross_no_text(lengths):
    lengths = np.array(lengths, np.int64)
    places, is_kept = windows(lengths, size=10, margin=2)
    assert places.values[is_kept.values > 0].tolist() == list(range(lengths.sum()))
    texts = np.repeat(np.arange(len(lengths)), lengths)
    for start, length in zip(places.starts, places.lengths, strict=True):
        assert length <= 10 and len(set(texts[places.values[start : start + length]])) == 1


def test_row_adagrad_equals_torchs_on_one_column():
    tables = [
        torch.nn.Embedding.from_pretrained(torch.ones(5, 1), False, sparse=s) for s in (True, False)
    ]
    ours = RowAdagrad(tables[0].parameters(), gain=2)
    ours.param_groups[0]["lr"] = 0.05
    for table, optimiser in zip(
        tables, [ours, torch.optim.Adagrad(tables[1].parameters(), 0.1)], strict=True
    ):
        for rows in ([0, 1, 1], [1, 3], [0]):
            optimiser.zero_grad()
            table(torch.tensor(rows)).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(tables[0].weight, tables[1].weight)
