"""jieba's dictionary and hidden Markov models, as arrays. Its code is never imported."""

from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import numpy as np

from seqloom.text.character_map import code_points
from seqloom.text.segmenting import kernels
from seqloom.text.segmenting.tags import TAGS

_NEVER = -3.14e100  # jieba's log-probability of what it has not seen


def dictionary_file() -> Path:
    return _folder() / "dict.txt"


def dictionary() -> tuple[kernels.Points, kernels.Ints]:
    """The characters and entries for `add_words`. A line is a word, its frequency and its tag."""
    points = code_points(dictionary_file().read_text("utf-8").rstrip() + "\n")
    word_ends, number_ends, line_ends = np.flatnonzero(points <= ord(" ")).reshape(-1, 3).T
    entries = np.zeros((len(line_ends), 5), np.int64)
    entries[1:, 0], entries[:, 1] = line_ends[:-1] + 1, word_ends
    entries[:, 2] = _numbers(points, word_ends + 1, number_ends, "0", 10)
    names = _numbers(points, number_ends + 1, line_ends, "`", 27)
    ends = np.cumsum([len(tag) for tag in TAGS])
    known = _numbers(code_points("".join(TAGS)), np.append(0, ends[:-1]), ends, "`", 27)
    order = np.argsort(known)
    entries[:, 3] = order[np.searchsorted(known, names, sorter=order)]
    return points, entries


def _numbers(
    points: kernels.Points, starts: kernels.Ints, ends: kernels.Ints, zero: str, base: int
) -> kernels.Ints:
    """Read all these fields at once, a digit at a time."""
    values, rows, places = np.zeros(len(starts), np.int64), np.arange(len(starts)), starts
    while len(rows):
        values[rows] = values[rows] * base + points[places] - ord(zero)
        going = places + 1 < ends[rows]
        rows, places = rows[going], places[going] + 1
    return values


@cache
def hidden_markov_model(tagging: bool) -> kernels.Hmm:
    """A state is B, M, E or S (a word's beginning, middle, end or whole), with or without a tag."""
    package = "posseg" if tagging else "finalseg"
    first, moves, emitted = (_table(package, f"prob_{name}") for name in ("start", "trans", "emit"))
    states = {state: index for index, state in enumerate(sorted(moves))}
    transitions = np.full((len(states), len(states)), -np.inf)
    for origin, targets in moves.items():
        transitions[[states[target] for target in targets], states[origin]] = [*targets.values()]

    usual = _table(package, "char_state_tab") if tagging else {}
    seen = {state: code_points("".join(emitted[state])) for state in states}
    characters = np.unique(np.concatenate([code_points("".join(usual)), *seen.values()]))
    rows = np.zeros(1 << 16, np.int16)
    rows[characters] = np.arange(1, len(characters) + 1)
    emissions = np.full((len(characters) + 1, len(states)), _NEVER)
    for state, index in states.items():
        emissions[rows[seen[state]], index] = list(emitted[state].values())
    allowed = np.ones(emissions.shape, bool)
    limited = np.repeat(rows[code_points("".join(usual))], [len(each) for each in usual.values()])
    allowed[limited] = False
    allowed[limited, [states[state] for each in usual.values() for state in each]] = True

    ends_word = np.array([state[0] in "ES" for state in states])
    return kernels.Hmm(
        rows,
        emissions,
        allowed,
        np.array([first[state] for state in states]),
        transitions,
        ends_word | tagging,
        ends_word,
        np.array([TAGS.index(state[1]) if tagging else 0 for state in states], np.int16),
    )


def _table(package: str, name: str) -> Any:
    """Importing it by name would first build jieba's own tagger, which takes half a second."""
    spec: Any = spec_from_file_location(name, _folder() / package / f"{name}.py")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.P


def _folder() -> Path:
    spec: Any = find_spec("jieba")
    return Path(spec.origin).parent
