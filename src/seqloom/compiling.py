"""numba's compiler, with its cache on disk."""

from collections.abc import Callable
from typing import Any

from numba import njit


def cached_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """The cache watches only the kernel's own file, and not those of the functions it calls."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # no folder can be written, as in some containers
            return njit(**options)(function)

    return decorate
