"""Skip-gram and CBOW with negative sampling. Threads run these on shared weights, with no lock.

Only one row is kept in a variable at a time, and the others wait in scratch memory: two would
not fit in AVX2's registers. Indexes are unsigned where that spares a test for negative ones.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy import float32, uint64
from numpy.typing import NDArray

from seqloom.compiling import cached_kernel
from seqloom.vectors.rows import add_to, dot, load, plus, prefetch, store, zeros
from seqloom.vectors.vocabulary import LINE_END

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]

MOST_CONTEXTS = 10  # in one step: a wider window takes several, or it would overshoot
NEGATIVE_WEIGHT = 1.5  # about how many of word2vec's draws each shared negative stands for
NEGATIVE_REUSE = 8  # steps that a skip-gram negative serves, while it is in the nearest cache
_NEGATIVES_AHEAD, _WORDS_AHEAD = 48, 7  # how early rows are fetched

# No reference counting: its atomic operations on shared arrays would stall the threads.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": True, "_nrt": False}
_INLINE: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_inlined = njit(**_INLINE, **_OPTIONS)
_kernel = cached_kernel(**_OPTIONS)
# numba's cache watches only this file. A test compares this, so that a change there shows here.
ROWS_SHA256 = "88e8c0524ddf375f"


class Model(NamedTuple):
    inputs: Floats  # [rows, dimensions]
    outputs: Floats  # [words, dimensions]
    starts: Ints  # [words + 1]: word w has the entries from starts[w] to starts[w + 1]
    rows: Ints  # [entries]: of `inputs`
    shares: Floats  # [entries]: the row's part in the word's vector
    input_steps: Floats  # [entries]: multiplies the learning rate
    output_steps: Floats  # [words]
    noise: Ints  # [a power of two]: negatives, in the order of their use
    copies: Floats  # [frequent words, dimensions]: see copies.py
    settled: Floats  # the same when each last settled with its rows
    copy_steps: Floats  # [frequent words]: how far a gradient would move the word through its rows


class Windows(NamedTuple):
    words: Ints  # [places]
    first: Ints  # [places]: the context is from first to before last, less the place itself
    last: Ints
    settles: Ints  # [places]: 1 if the word's rows are updated here; always, if it has no copy


class Scratch(NamedTuple):
    """One thread's working memory."""

    targets: Ints  # the words to predict, then the negatives
    errors: Floats  # one for each target
    rows: Floats  # [hidden and gradient, dimensions]
    recent: Floats  # [a power of two, dimensions]: the vectors of CBOW's window as it trains them
    entered: Floats  # the same when they entered it

    @classmethod
    def allocate(cls, dimensions: int, window: int, negatives: int) -> "Scratch":
        targets = MOST_CONTEXTS * (1 + negatives) + 8
        slots = 1 << (2 * window + 1).bit_length()
        rows = (np.zeros((count, dimensions), float32) for count in (2, slots, slots))
        return cls(np.zeros(targets, np.int32), np.zeros(targets, float32), *rows)


@_kernel
def draw_windows(
    words: Ints, keep: Floats, settle: Floats, chances: Floats, window: int, out: Windows
) -> int:
    """Subsample, then give each word a reach within its line. Returns the number of places.

    `words` ends with LINE_END, and `chances` has two uniform numbers for each. `keep` and `settle`
    are each word's probabilities.
    """
    places = line_start = 0
    for index in range(len(words)):
        word = words[index]
        if word >= 0:
            out.words[places] = word
            out.settles[places] = chances[index] < keep[word] * settle[word]
            places += chances[index] < keep[word]
        elif word == LINE_END:
            for place in range(line_start, places):
                reach = 1 + int(chances[len(words) + place] * window)
                out.first[place] = max(line_start, place - reach)
                out.last[place] = min(places, place + reach + 1)
            line_start = places
    return places


@_kernel
def skipgram(
    dimensions: int,
    model: Model,
    windows: Windows,
    scratch: Scratch,
    rate: float,
    negatives: int,
    noise_start: int,
) -> None:
    """A word predicts its whole window in one step, against negatives that the window shares."""
    zero, words = zeros(dimensions), windows.words
    hidden, gradient = _address(scratch.rows, 0), _address(scratch.rows, 1)
    drawn, fetched = 0, noise_start
    for place in range(len(words)):
        first, last = windows.first[place], windows.last[place]
        prefetch(_address(model.outputs, _ahead(words, place, _WORDS_AHEAD)), zero)
        for start in range(first, last - 1, MOST_CONTEXTS):
            contexts = min(MOST_CONTEXTS, last - 1 - start)
            for index in range(contexts):
                scratch.targets[index] = words[uint64(start + index + (start + index >= place))]
            count = int(np.ceil(contexts * negatives / NEGATIVE_WEIGHT - 1e-6))
            at = noise_start + drawn // NEGATIVE_REUSE
            drawn += count
            store(hidden, _vector(model, words[place], zero))
            weight = contexts * negatives / count
            noise, coming = (at, count, weight, fetched), _coming(model, windows, place, zero)
            fetched = _predict(model, scratch, contexts, noise, rate, coming, zero)
            _update(model, words[place], windows.settles[place], gradient, zero)


@_kernel
def cbow(
    dimensions: int,
    model: Model,
    windows: Windows,
    scratch: Scratch,
    rate: float,
    negatives: int,
    noise_start: int,
) -> None:
    """The mean of a window predicts its word.

    A word's rows are summed once as it comes within reach, and updated once as it leaves.
    """
    zero, words, mask = zeros(dimensions), windows.words, len(scratch.recent) - 1
    hidden, gradient = _address(scratch.rows, 0), _address(scratch.rows, 1)
    reach = 0
    for place in range(len(words)):
        reach = max(reach, place - windows.first[place], windows.last[place] - 1 - place)
    at = fetched = noise_start
    for entering in range(len(words) + 2 * reach):
        if entering < len(words):
            vector = _vector(model, words[entering], zero)
            store(_address(scratch.recent, entering & mask), vector)
            store(_address(scratch.entered, entering & mask), vector)
            prefetch(_address(model.outputs, words[entering]), zero)
        place, leaving = entering - reach, entering - 2 * reach
        if 0 <= place < len(words) and windows.last[place] - windows.first[place] > 1:
            first, contexts = windows.first[place], windows.last[place] - windows.first[place] - 1
            mean, share = zero, float32(1) / float32(contexts)
            for other in range(first, first + contexts):
                slot = (other + (other >= place)) & mask
                mean = plus(mean, share, load(_address(scratch.recent, slot), zero))
            store(hidden, mean)
            scratch.targets[0] = words[place]
            noise, coming = (at, negatives, 1.0, fetched), _coming(model, windows, entering, zero)
            fetched = _predict(model, scratch, 1, noise, rate, coming, zero)
            at += negatives
            change = load(gradient, zero)
            for other in range(first, first + contexts):
                add_to(_address(scratch.recent, (other + (other >= place)) & mask), 1.0, change)
        if leaving >= 0:
            total = _address(scratch.recent, leaving & mask)
            add_to(total, -1.0, load(_address(scratch.entered, leaving & mask), zero))
            _update(model, words[leaving], windows.settles[leaving], total, zero)


@_inlined
def _predict(
    model: Model,
    scratch: Scratch,
    positives: int,
    noise: tuple[int, int, float, int],
    rate: float,
    coming: tuple[uint64, uint64],
    zero: Any,
) -> int:
    """One step on the targets' output rows, which leaves the hidden row's gradient in scratch.

    `noise` is the negatives' place, count and weight, and how far they have been prefetched, which
    is returned. The `coming` entries' rows are fetched between the arithmetic, to hide the wait.
    """
    at, count, weight, fetched = noise
    targets, errors, mask = scratch.targets, scratch.errors, len(model.noise) - 1
    for index in range(count):
        targets[uint64(positives + index)] = model.noise[uint64((at + index) & mask)]
    row = load(_address(scratch.rows, 0), zero)
    for index in range(positives + count):
        errors[index] = dot(row, load(_address(model.outputs, targets[index]), zero))
        if fetched < at + count + _NEGATIVES_AHEAD:
            prefetch(_address(model.outputs, model.noise[uint64(fetched & mask)]), zero)
            fetched += 1
    pull, push = float32(rate), float32(-rate * weight)
    for index in range((positives + count + 7) // 8 * 8):  # whole registers, with no remainder
        chance = _sigmoid(errors[index])
        is_positive = np.int32(index) < np.int32(positives)
        errors[index] = pull * (float32(1) - chance) if is_positive else push * chance
    entry, end = coming
    row = zero
    for index in range(positives + count):
        entry = _fetch_entry(model, entry, end, zero)  # after the sum, it makes LLVM spill
        row = plus(row, errors[index], load(_address(model.outputs, targets[index]), zero))
    store(_address(scratch.rows, 1), row)
    row = load(_address(scratch.rows, 0), zero)
    for index in range(positives + count):
        step = errors[index] * model.output_steps[uint64(targets[index])]
        add_to(_address(model.outputs, targets[index]), step, row)
        entry = _fetch_entry(model, entry, end, zero)
    while entry < end:
        entry = _fetch_entry(model, entry, end, zero)
    return fetched


@_inlined
def _vector(model: Model, word: int, zero: Any) -> Any:
    if word < len(model.copies):
        return load(_address(model.copies, word), zero)
    return _compose(model, word, zero)


@_inlined
def _update(model: Model, word: int, settles: int, gradient: int, zero: Any) -> None:
    """`gradient` is the address of a scratch row."""
    has_copy = word < len(model.copies)
    copy, settled = _address(model.copies, word), _address(model.settled, word)
    if has_copy:
        step = model.copy_steps[uint64(word)]
        add_to(copy, step, load(gradient, zero))
        if not settles:
            return
        store(gradient, plus(zero, float32(1) / step, load(copy, zero)))
        add_to(gradient, float32(-1) / step, load(settled, zero))
    _spread(model, word, load(gradient, zero))
    if has_copy:
        vector = _compose(model, word, zero)
        store(copy, vector)
        store(settled, vector)


@_inlined
def _coming(model: Model, windows: Windows, place: int, zero: Any) -> tuple[uint64, uint64]:
    """The entries that the next place will need. Its copy, if it has one, is fetched now."""
    word = _ahead(windows.words, place, 1)
    if word < len(model.copies):
        prefetch(_address(model.copies, word), zero)
    start = model.starts[uint64(word)]
    end = model.starts[uint64(word + 1)] if _ahead(windows.settles, place, 1) else start
    return uint64(start), uint64(end)


@_inlined
def _compose(model: Model, word: int, zero: Any) -> Any:
    vector = zero
    for entry in range(uint64(model.starts[word]), uint64(model.starts[word + 1])):
        row = load(_address(model.inputs, model.rows[entry]), zero)
        vector = plus(vector, model.shares[entry], row)
    return vector


@_inlined
def _spread(model: Model, word: int, gradient: Any) -> None:
    """As in fastText, every row of the word gets the whole gradient."""
    for entry in range(uint64(model.starts[word]), uint64(model.starts[word + 1])):
        add_to(_address(model.inputs, model.rows[entry]), model.input_steps[entry], gradient)


@_inlined
def _fetch_entry(model: Model, entry: uint64, end: uint64, zero: Any) -> uint64:
    if entry < end:
        prefetch(_address(model.inputs, model.rows[entry]), zero)
        entry += uint64(1)
    return entry


@_inlined
def _sigmoid(score: float32) -> float32:
    """Within 0.001, by exp(-x) = (1 - x/256)^256: unlike a table, this runs on whole registers."""
    power = float32(1) - min(max(score, float32(-12)), float32(12)) * float32(1 / 256)
    for _ in range(8):
        power *= power
    return float32(1) / (float32(1) + power)


@_inlined
def _ahead(words: Ints, place: int, distance: int) -> int:
    return int(words[uint64(min(place + distance, len(words) - 1))])


@_inlined
def _address(matrix: Floats, row: int) -> int:
    return int(np.intp(matrix.ctypes.data) + matrix.strides[0] * row)
