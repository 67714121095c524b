"""Words in text that is written without spaces."""

import warnings
from functools import cache
from typing import Any

import regex

from seqloom.text.lexicon import UNSPACED

# Chinese, with the ASCII words in it (T恤). jieba takes quadratic time on an endless run.
_RUN = regex.compile(r"(?:\p{Han}|(?<![\p{Latin}0-9])[A-Za-z0-9]++(?!\p{Latin})){1,1000}")
_UNSPACED_RUN = regex.compile(rf"{UNSPACED}+")
_HAN = regex.compile(r"\p{Han}")
_SAMPLES, _SAMPLE_LENGTH = 64, 1024
_LEAST_SHARE = 0.02  # of a text, below which these scripts are only quoted in it
# Mean characters between spaces or punctuation, above which they cannot be words.
_LONGEST_CHINESE_WORDS, _LONGEST_OTHER_WORDS = 2.6, 8


def spacing(text: str) -> str | None:
    """ "spaced", "chinese" or "other" for a text in scripts that need no spaces, and else None."""
    stride = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    sample = " ".join(text[at : at + _SAMPLE_LENGTH] for at in range(0, len(text), stride))
    runs = _UNSPACED_RUN.findall(sample)
    characters = "".join(runs)
    if len(characters) <= _LEAST_SHARE * len(sample):
        return None
    is_chinese = len(_HAN.findall(characters)) > 0.8 * len(characters)
    longest = _LONGEST_CHINESE_WORDS if is_chinese else _LONGEST_OTHER_WORDS
    if len(characters) / len(runs) <= longest:
        return "spaced"
    return "chinese" if is_chinese else "other"


def space_out(text: str) -> str:
    """Put spaces around jieba's words. Other scripts stay as they are."""
    cut = _tokenizer().cut
    return _RUN.sub(lambda run: run[0] if run[0].isascii() else f" {' '.join(cut(run[0]))} ", text)


@cache
def _tokenizer() -> Any:
    with warnings.catch_warnings(action="ignore"):
        import jieba
    tokenizer = jieba.Tokenizer()
    # Left to itself, it would load this from a file in the shared temporary folder.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
