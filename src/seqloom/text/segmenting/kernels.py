"""The searches that give jieba's tokens, over code points.

jieba's ties are settled by rounding, so the order of each sum matters, and there is no fastmath.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from seqloom.compiling import cached_kernel

Points = NDArray[np.int32]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bytes = NDArray[np.uint8]


def _constants(*values: int) -> list[Any]:
    """numba compiles a function anew for each plain constant that it is given."""
    return list(np.array(values, np.int64))


# Kinds of character, as bits. jieba looks for words in runs of IN_WORD; its tagger omits SIGN.
HAN, LETTER, DIGIT, POINT, JOINER, PERCENT, HYPHEN, SPACE = _constants(1, 2, 4, 8, 16, 32, 64, 128)
ALPHANUMERIC, SIGN = LETTER | DIGIT, PERCENT | HYPHEN
IN_WORD = HAN | ALPHANUMERIC | POINT | JOINER | SIGN
OTHER, NUMBER, FOREIGN = _constants(0, 1, 2)  # the first tags
ORDINARY, WHOLE, BANNED = range(3)  # what a user's entry asks for
AUTOMATIC = -1  # a frequency
START, END, TAG = range(3)  # the columns of a table of tokens

_kernel = cached_kernel(nogil=True, error_model="numpy")
_INNER: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
_inner = njit(error_model="numpy", **_INNER)
_ROOT, _MISSING = _constants(0, 1)  # slots that stay empty
(_LISTED,) = _constants(-1)
_AMONG, _OUTSIDE = np.True_, np.False_


class Trie(NamedTuple):
    """A hash table, in which a prefix's slot is also its id."""

    keys: Ints  # [a power of two]: the shorter prefix's slot and the last character; 0 if free
    frequencies: Ints  # 0 for a mere prefix
    tags: NDArray[np.int16]
    wishes: Bytes


class Hmm(NamedTuple):
    """A hidden Markov model of unlisted words. Of states with equal scores, the last wins."""

    rows: NDArray[np.int16]  # [code points up to U+FFFF]: 0 if the model lacks the character
    emissions: Floats  # [rows, states]
    allowed: NDArray[np.bool_]  # [rows, states]
    first: Floats  # [states]
    transitions: Floats  # [to, from]
    may_be_last: NDArray[np.bool_]  # [states]
    ends_word: NDArray[np.bool_]
    tags: NDArray[np.int16]


class Work(NamedTuple):
    """The texts, and room for the searches. All places count from the first text's start."""

    points: Points
    kinds: Bytes
    tokens: Ints  # [room, 3]
    found: Ints  # [1]: of tokens, with those that had no room
    scores: Floats  # [points + 1]: of the best words from here to the run's end
    ends: Ints  # [points]: of the first of those words
    back: Bytes  # [longest text, states]: the HMM's best previous state
    paths: Floats  # [2, states]: its scores at one character and at the next
    alive: Ints  # [states]


@_kernel
def add_words(trie: Trie, work: Work, entries: Ints, total: int) -> int:
    """`entries` has rows of start, end, frequency, tag or -1, and wish. Returns the new total."""
    for row in range(len(entries)):
        start, end, frequency = entries[row, 0], entries[row, 1], entries[row, 2]
        node = _ROOT
        for place in range(start, end):
            key = _key(node, work.points[place])
            node = _slot(trie, key)
            trie.keys[node] = key
        if frequency == AUTOMATIC:  # just enough to beat its own parts
            _route(trie, work, start, end, math.log(total))
            frequency = max(int(math.exp(work.scores[start]) * total) + 1, trie.frequencies[node])
        trie.frequencies[node], trie.wishes[node] = frequency, entries[row, 4]
        if entries[row, 3] >= 0:
            trie.tags[node] = entries[row, 3]
        total += frequency
    return total


@_kernel
def cut(
    trie: Trie,
    hmm: Hmm,
    work: Work,
    bounds: Ints,
    counts: Ints,
    log_total: float,
    style: tuple[bool, bool, bool, bool],
) -> None:
    """Text i lies between bounds[i] and bounds[i + 1]; counts[i] gets the tokens up to its end.

    `style` is whether to tag, to give all words, to add their parts, and to look for WHOLE entries.
    """
    tagging, full, search, has_whole = style
    wanted = IN_WORD & ~SIGN if tagging else IN_WORD
    for text in range(len(counts)):
        place, last = bounds[text], bounds[text + 1]
        while place < last:
            stop, resume = (last, last)
            if has_whole:
                stop, resume = _next_whole(trie, work, place, bounds[text], last)
            while place < stop:
                inside = work.kinds[place] & wanted != 0
                end = _run_end(work, place, stop, wanted, inside)
                if not inside:
                    _between_words(work, place, end, full)
                elif full:
                    _all_words(trie, work, place, end)
                else:
                    _route(trie, work, place, end, log_total)
                    _best_words(trie, hmm, work, place, end, tagging, search)
                place = end
            if stop < resume:
                _put_word(trie, work, stop, resume, _LISTED, search or full)
            place = resume
        counts[text] = work.found[0]


@_kernel
def listed_tags(trie: Trie, work: Work, tokens: Ints) -> None:
    """Give each token that is in the dictionary its tag from there."""
    for row in range(len(tokens)):
        node = _find(trie, work, tokens[row, START], tokens[row, END])
        if trie.frequencies[node]:
            tokens[row, TAG] = trie.tags[node]


@_inner
def _route(trie: Trie, work: Work, start: int, end: int, log_total: float) -> None:
    """The likeliest way to cover a run with listed words, from each of its places."""
    work.scores[end] = 0.0
    for place in range(end - 1, start - 1, -1):
        best, best_end, node = -np.inf, place + 1, _ROOT
        for after in range(place + 1, end + 1):
            node = _child(trie, node, work.points[after - 1])
            if node == _MISSING:
                break
            if trie.frequencies[node]:
                score = math.log(trie.frequencies[node]) - log_total + work.scores[after]
                if score >= best:
                    best, best_end = score, after
        work.scores[place] = best if best > -np.inf else work.scores[place + 1] - log_total
        work.ends[place] = best_end


@_inner
def _best_words(
    trie: Trie, hmm: Hmm, work: Work, place: int, end: int, tagging: bool, search: bool
) -> None:
    """Follow the route. A stretch of single characters may hide unlisted words."""
    while place < end:
        after = place
        while after < end and work.ends[after] == after + 1:
            after += 1
        if after - place > 1 and not trie.frequencies[_find(trie, work, place, after)]:
            _unlisted_words(trie, hmm, work, place, after, tagging, search)
            place = after
            continue
        stop = max(after, place + 1)
        while place < stop:
            _put_word(trie, work, place, work.ends[place], _LISTED, search)
            place = work.ends[place]


@_inner
def _unlisted_words(
    trie: Trie, hmm: Hmm, work: Work, place: int, end: int, tagging: bool, search: bool
) -> None:
    kinds = work.kinds
    opening = ALPHANUMERIC | POINT if tagging else ALPHANUMERIC
    while place < end:
        if kinds[place] & HAN:
            after = _run_end(work, place, end, HAN, _AMONG)
            _guess_words(trie, hmm, work, place, after, search)
            place = after
            continue
        if not kinds[place] & opening:
            after, tag = _run_end(work, place, end, opening | HAN, _OUTSIDE), OTHER
        elif tagging and not kinds[place] & LETTER:
            after, tag = _run_end(work, place, end, DIGIT | POINT, _AMONG), NUMBER
        else:
            after, tag = _run_end(work, place, end, ALPHANUMERIC, _AMONG), FOREIGN
            if not tagging:  # 3.5%
                if after + 1 < end and kinds[after] & POINT and kinds[after + 1] & DIGIT:
                    after = _run_end(work, after + 1, end, DIGIT, _AMONG)
                after += after < end and kinds[after] & PERCENT != 0
        _put_word(trie, work, place, after, tag, search)
        place = after


@_inner
def _guess_words(trie: Trie, hmm: Hmm, work: Work, start: int, end: int, search: bool) -> None:
    """Viterbi's search. It leaves each character's state in `work.ends`."""
    before, now, states = work.paths[0], work.paths[1], len(hmm.first)
    alive = 0
    for place in range(start, end):
        row, reached, any_state = hmm.rows[work.points[place]], False, False
        while True:
            for state in range(states):
                best, origin, emission = -np.inf, work.alive[0], hmm.emissions[row, state]
                if any_state or hmm.allowed[row, state]:
                    for index in range(alive):
                        other = work.alive[index]
                        score = before[other] + hmm.transitions[state, other] + emission
                        if score >= best:
                            best, origin = score, other
                    if not alive:
                        best = hmm.first[state] + emission
                    work.back[place - start, state] = origin
                now[state] = best
                reached |= best > -np.inf
            if reached:
                break
            if any_state:  # a dead end, at which jieba itself fails: begin afresh
                alive = 0
            any_state = True
        alive = 0
        for state in range(states):
            before[state], work.alive[alive] = now[state], state
            alive += now[state] > -np.inf
    best, state = -np.inf, 0
    for other in range(states):
        if hmm.may_be_last[other] and before[other] >= best:
            best, state = before[other], other
    for place in range(end - 1, start - 1, -1):
        work.ends[place], state = state, work.back[place - start, state]
    for place in range(start, end):
        closes = hmm.ends_word[work.ends[place]]
        if closes or place == end - 1:
            tag = np.int64(hmm.tags[work.ends[place if closes else start]])
            if trie.wishes[_find(trie, work, start, place + 1)] == BANNED:
                for single in range(start, place + 1):
                    _put_word(trie, work, single, single + 1, _LISTED, search)
            else:
                _put_word(trie, work, start, place + 1, tag, search)
            start = place + 1


@_inner
def _all_words(trie: Trie, work: Work, start: int, end: int) -> None:
    """Every listed word of two or more characters, and the characters that none of them covers."""
    covered = held_start = held_end = start  # Latin letters and digits are held back, and joined
    for place in range(start, end):
        found, after, node = 0, place + 1, _ROOT
        for other in range(place, end):
            node = _child(trie, node, work.points[other])
            if node == _MISSING:
                break
            if trie.frequencies[node]:
                work.ends[place + found], found, after = other + 1, found + 1, other + 1
        is_alone, is_latin = found <= 1 and place >= covered, work.kinds[place] & ALPHANUMERIC
        if held_start < held_end and (not is_latin or (is_alone and held_end != place)):
            _put(work, held_start, held_end, OTHER)
            held_start = held_end
        if is_alone and is_latin:
            held_start, held_end = held_start if held_start < held_end else place, after
        elif is_alone:
            _put(work, place, after, OTHER)
        else:
            for index in range(place, place + found):
                if work.ends[index] > place + 1:
                    _put(work, place, work.ends[index], OTHER)
        if is_alone or after > place + 1:
            covered = after
    if held_start < held_end:
        _put(work, held_start, held_end, OTHER)


@_inner
def _between_words(work: Work, place: int, end: int, full: bool) -> None:
    """Single characters. Full mode gives all that lies between two spaces, even if it is empty."""
    while place < end or full:
        if full:
            after = _run_end(work, place, end, SPACE, _OUTSIDE)
            _put(work, place, after, OTHER)
            if (place := after) == end:
                return
        is_crlf = place + 1 < end and work.points[place] == 13 and work.points[place + 1] == 10
        _put(work, place, place + 1 + is_crlf, OTHER)
        place += 1 + is_crlf


@_inner
def _next_whole(trie: Trie, work: Work, start: int, first: int, last: int) -> tuple[int, int]:
    """The first and longest WHOLE entry from `start` that cuts no Latin word or number."""
    for place in range(start, last):
        found, node = place, _ROOT
        for after in range(place + 1, last + 1):
            node = _child(trie, node, work.points[after - 1])
            if node == _MISSING:
                break
            if trie.wishes[node] == WHOLE and (after == last or _may_cut(work, after)):
                found = after
        if found > place and (place == first or _may_cut(work, place)):
            return place, found
    return last, last


@_inner
def _may_cut(work: Work, place: int) -> bool:
    return not (work.kinds[place - 1] & ALPHANUMERIC and work.kinds[place] & ALPHANUMERIC)


@_inner
def _put_word(trie: Trie, work: Work, start: int, end: int, tag: int, with_parts: bool) -> None:
    """A _LISTED tag is looked up. The parts are the listed words of 2 or 3 characters inside."""
    for size in range(2, min(4, end - start) if with_parts else 0):
        for place in range(start, end - size + 1):
            if trie.frequencies[_find(trie, work, place, place + size)]:
                _put(work, place, place + size, OTHER)
    _put(work, start, end, tag if tag >= 0 else trie.tags[_find(trie, work, start, end)])


@_inner
def _put(work: Work, start: int, end: int, tag: int) -> None:
    row = work.found[0]
    if row < len(work.tokens):
        work.tokens[row, START], work.tokens[row, END], work.tokens[row, TAG] = start, end, tag
    work.found[0] += 1


@_inner
def _run_end(work: Work, place: int, end: int, kinds: int, are_wanted: bool) -> int:
    while place < end and (work.kinds[place] & kinds != 0) == are_wanted:
        place += 1
    return place


@_inner
def _find(trie: Trie, work: Work, start: int, end: int) -> int:
    node = _ROOT
    while start < end and node != _MISSING:
        node, start = _child(trie, node, work.points[start]), start + 1
    return int(node)


@_inner
def _child(trie: Trie, node: int, point: int) -> int:
    slot = _slot(trie, _key(node, point))
    return int(slot if trie.keys[slot] else _MISSING)


@_inner
def _key(node: int, point: int) -> int:
    return (node << 21) + point + 1


@_inner
def _slot(trie: Trie, key: int) -> int:
    mask = len(trie.keys) - 1
    slot = (key * 0x2545F4914F6CDD1D >> 32) & mask
    while slot <= _MISSING or (trie.keys[slot] and trie.keys[slot] != key):
        slot = (slot + 1) & mask
    return slot
