"""What every model accepts from Python: a string, or a list or Series of them."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from seqloom.errors import SeqloomError

_TEXTS_AT_ONCE = 16_384


def is_one_text(texts: object) -> bool:
    if getattr(texts, "ndim", 1) > 1:  # looping over a DataFrame gives its columns' names
        raise SeqloomError("Pass one column of texts, not a whole table.")
    return isinstance(texts, str | bytes) or not isinstance(texts, Iterable)


def chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, _TEXTS_AT_ONCE)):
        yield [text if isinstance(text, str) else _missing_value(text) for text in chunk]


@contextmanager
def building_results() -> Iterator[None]:
    """Python would walk the growing results again and again, for cycles that they do not have."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _missing_value(value: object) -> str:
    """None, NaN and pandas' NA are blank cells. They must not be read as the names None and Nan."""
    if str(value) in ("None", "nan", "<NA>"):
        return ""
    raise SeqloomError(f"Texts must be strings, not {type(value).__name__}: {value!r}.")
