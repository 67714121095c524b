"""Words in text that is written without spaces."""

import math

import regex

from seqloom.text.lexicon import UNSPACED

# Chinese, with the plain ASCII words in it (T恤). The bound keeps an endless run's memory small.
_IN_WORD = r"[\p{Latin}0-9'.&_#@+-]"
_RUN = regex.compile(rf"((?:\p{{Han}}|(?<!{_IN_WORD})[A-Za-z0-9]++(?!{_IN_WORD})){{1,1000}})")
_UNSPACED_RUN = regex.compile(rf"{UNSPACED}+")
_HAN = regex.compile(r"\p{Han}")
_SAMPLES, _SAMPLE_LENGTH = 128, 128
_NO_ASCII = b" " * 128 + bytes(range(128, 256))
# Below both this share and this many characters, a script is only quoted in a text. Above the last,
# the mean characters between spaces or punctuation cannot be single words.
_THRESHOLDS = {"chinese": (0.02, 1000, 2.6), "other": (0.3, math.inf, 8)}


def unspaced_script(text: str) -> str | None:
    """Whether the text lacks spaces between words: "chinese", "other" or None."""
    if text.isascii():
        return None
    others = b" ".join(text.encode(errors="replace").translate(_NO_ASCII).split()).decode()
    stride = max(_SAMPLE_LENGTH, len(others) // _SAMPLES)
    pieces = [others[at : at + _SAMPLE_LENGTH] for at in range(0, len(others), stride)]
    runs = _UNSPACED_RUN.findall(" ".join(pieces))
    characters = "".join(runs)
    script = "chinese" if len(_HAN.findall(characters)) > 0.8 * len(characters) else "other"
    share, enough, longest = _THRESHOLDS[script]
    in_all = len(characters) * stride / _SAMPLE_LENGTH
    is_used = in_all > min(share * len(text), enough)
    return script if is_used and len(characters) > longest * len(runs) else None


def space_out(text: str) -> str:
    """Put spaces around jieba's words. Other scripts stay as they are."""
    from seqloom.text.segmenting.segmenter import (
        plain_segmenter,  # only Chinese text pays for numba
    )

    pieces = _RUN.split(text)
    runs = pieces[1::2]
    for place, (run, words) in enumerate(zip(runs, plain_segmenter().words(runs), strict=True)):
        if not run.isascii():
            pieces[2 * place + 1] = f" {' '.join(words)} "
    return "".join(pieces)
