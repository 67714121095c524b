"""How commands fail."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from seqloom.errors import SeqloomError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what a user can fix into one message. A fault of ours keeps its traceback."""
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly on this one
    except Exception as error:
        cause: BaseException | None = error
        # Kedro wraps what datasets raise.
        while cause is not None and not isinstance(cause, SeqloomError | OSError):
            cause = cause.__cause__
        if cause is None:
            raise
        raise click.ClickException(str(cause)) from error
