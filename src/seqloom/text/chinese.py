"""Words in text that is written without spaces."""

import math
import warnings
from functools import cache
from typing import Any

import regex

from seqloom.text.lexicon import UNSPACED

# Chinese, with the plain ASCII words in it (T恤). jieba takes quadratic time on an endless run.
_IN_WORD = r"[\p{Latin}0-9'.&_#@+-]"
_RUN = regex.compile(rf"(?:\p{{Han}}|(?<!{_IN_WORD})[A-Za-z0-9]++(?!{_IN_WORD})){{1,1000}}")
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
    cut = _tokenizer().cut

    def spaced(run: regex.Match[str]) -> str:
        return run[0] if run[0].isascii() else f" {' '.join(cut(run[0]))} "

    return "\n".join(
        [line if line.isascii() else _RUN.sub(spaced, line) for line in text.split("\n")]
    )


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba
    tokenizer = jieba.Tokenizer()
    # Left to itself, it would load this from a file in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
