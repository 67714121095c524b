"""What the commands that answer texts have in common."""

import io
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any, cast

import click

from seqloom.errors import SeqloomError

Command = Callable[..., Any]
choosing_env = click.option("--env", "-e", help="`sample` uses the models of sample runs.")
printing_json = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object a line."
)


def choosing_model(default: str) -> Callable[[Command], Command]:
    """--model and --env."""
    return _together(
        click.option(
            "--model",
            default=default,
            show_default=True,
            help="A name, NAME@VERSION, or a bundle's path.",
        ),
        choosing_env,
    )


def reading_texts(texts: str = "[TEXT]...") -> Callable[[Command], Command]:
    """TEXT, --encoding and --json."""
    return _together(
        click.argument("texts", metavar=texts, nargs=-1),
        click.option("--encoding", help="Of the input. By default it is detected."),
        printing_json,
    )


def answering(default_model: str, texts: str = "[TEXT]...") -> Callable[[Command], Command]:
    return _together(choosing_model(default_model), reading_texts(texts))


def _together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def standard_input() -> io.BufferedIOBase:
    return cast(io.BufferedIOBase, sys.stdin and sys.stdin.buffer)


def text_blocks(
    texts: tuple[str, ...], encoding: str | None, chinese: bool = False
) -> Iterable[list[str]]:
    """The arguments or, with none, the lines of standard input as they arrive."""
    for number, text in enumerate(texts, start=1):
        if re.search(r"[\ud800-\udfff]", text):
            raise SeqloomError(f"Argument {number} is not in the terminal's encoding.")
    if texts:
        return [list(texts)]

    from seqloom.storage.lines import CHINESE_ENCODINGS, ENCODINGS, read_line_blocks

    likely = CHINESE_ENCODINGS if chinese else ENCODINGS
    return read_line_blocks(standard_input(), "standard input", encoding, likely)
