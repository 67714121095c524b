"""Batches of rows of like length, so that little work goes to padding."""

from collections.abc import Iterator

import numpy as np

from seqloom.text.ragged import Ids, Ragged


def training_batches(lengths: Ids, batch_size: int, rng: np.random.Generator) -> list[Ids]:
    """One epoch: every row once, in `ceil(rows / batch_size)` batches, in random order."""
    # Noise lets neighbouring lengths mix; labels often go with length, and pure batches bias steps.
    order = np.argsort(lengths * rng.uniform(0.85, 1.15, len(lengths)), kind="stable")
    batches = np.array_split(order, -(-len(lengths) // batch_size))
    return [batches[index] for index in rng.permutation(len(batches))]


def pair_batches(sources: Ids, targets: Ids, count: int, rng: np.random.Generator) -> list[Ids]:
    """Every row once, given its two lengths, in `count` batches of about equal work."""
    longer = np.maximum(sources, targets)
    # Up and then down, so that a batch across two lengths still has sources of like length.
    order = np.lexsort((np.where(targets % 2, sources, -sources), targets))
    work = np.cumsum(longer[order])
    cuts = np.searchsorted(work, work[-1] * np.arange(1, count) / count)
    # No batch is empty, even where one row is more than a batch's share.
    spare = np.clip(np.maximum.accumulate(cuts - np.arange(1, count)), 0, len(order) - count)
    batches = np.split(order, spare + np.arange(1, count))
    return [batches[index] for index in rng.permutation(count)]


def without_outliers(rows: Ids, lengths: Ids, max_tokens: int) -> list[Ids]:
    """A batch, in parts if padding to one long row would take it past `max_tokens`."""
    own = lengths[rows]
    is_long = 2 * own > own.max()
    if len(rows) * own.max() <= max_tokens or is_long.all():
        return [rows]
    return [rows[is_long], *without_outliers(rows[~is_long], lengths, max_tokens)]


def prediction_batches(lengths: Ids, max_tokens: int, max_rows: int | None = None) -> Iterator[Ids]:
    """Every row once, longest first, in batches of at most `max_tokens` with padding."""
    order = np.argsort(-lengths, kind="stable")
    start = 0
    while start < len(order):
        size = max(1, max_tokens // max(1, int(lengths[order[start]])))
        size = min(size, max_rows or size)
        yield order[start : start + size]
        start += size


def usual_size(size: int) -> int:
    """Rounded up to 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on, for what is compiled for each shape."""
    step: int = 2 ** max(0, int(size).bit_length() - 2)
    return -(-int(size) // step) * step


def windows(lengths: Ids, size: int, margin: int) -> tuple[Ragged, Ragged]:
    """Cover texts that lie end to end with windows of at most `size` places.

    The second result is 1 at the one copy of each place that has `margin` places of context.
    """
    stride = size - 2 * margin
    counts = np.where(lengths <= size, lengths > 0, -(-lengths // stride))
    text = np.repeat(np.arange(len(lengths)), counts)
    first = stride * Ragged.ranges(np.zeros_like(counts), counts).values
    last = np.where(counts[text] == 1, lengths[text], np.minimum(first + stride, lengths[text]))
    starts, ends = np.maximum(first - margin, 0), np.minimum(last + margin, lengths[text])
    local = Ragged.ranges(starts, ends - starts)
    window = np.repeat(np.arange(len(local)), local.lengths)
    is_kept = (first[window] <= local.values) & (local.values < last[window])
    places = local.values + (np.cumsum(lengths) - lengths)[text[window]]
    return Ragged(places, local.lengths), Ragged(is_kept.astype(np.int64), local.lengths)
