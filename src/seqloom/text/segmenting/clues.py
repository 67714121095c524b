"""What the segmenter knows of each character, as numbers for a tagger."""

from collections.abc import Sequence

import numpy as np

from seqloom.text.segmenting.kernels import Ints
from seqloom.text.segmenting.segmenter import Segmenter, Tokens

_LONGEST = 5  # longer listed words count as this long
CLUES = ("place and tag", "plain place", "begins", "ends", "inside")


def clues(segmenter: Segmenter, texts: Sequence[str]) -> tuple[list[Ints], Tokens]:
    """An array [characters] for each of CLUES, and the tagged tokens.

    The last three describe the longest listed word that begins at the character, ends at it or runs
    through it, whether or not the segmenter chose that word. They are 0 where there is none.
    """
    tagged, plain = segmenter.cut(texts, tagging=True), segmenter.cut(texts)
    lengths = tagged.ends - tagged.starts
    columns = [4 * np.repeat(tagged.tags, lengths) + _places(tagged), _places(plain)]
    starts, ends, tags = segmenter.listed_words(texts)
    begins, finishes, inside = np.zeros((3, lengths.sum()), np.int64)
    for length in np.unique(ends - starts).tolist():  # longer words overwrite shorter ones
        chosen = ends - starts == length
        first, value = starts[chosen], _LONGEST * tags[chosen] + min(length, _LONGEST)
        begins[first] = finishes[first + length - 1] = value
        for step in range(1, length - 1):
            inside[first + step] = value
    return [*columns, begins, finishes, inside], tagged


def _places(tokens: Tokens) -> Ints:
    """[characters]: 0 in the middle of a token, 1 at its start, 2 at its end, 3 for both."""
    places = np.zeros((tokens.ends - tokens.starts).sum(), np.int64)
    places[tokens.starts] += 1
    places[tokens.ends - 1] += 2
    return places
