"""`seqloom vectors`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import answering, choosing_model, text_blocks

if TYPE_CHECKING:
    from seqloom.inference.vector_answers import Answer
    from seqloom.inference.word_vectors import WordVectors

_LINES_AT_ONCE = 1024
_top = click.option(
    "--top", default=10, show_default=True, type=click.IntRange(min=1), help="Words to give."
)


@click.group()
def vectors() -> None:
    """Use word vectors. With no arguments, a command answers each line of standard input."""


@vectors.command()
@answering("embeddings", "[WORD]...")
def lookup(**options: Any) -> None:
    """Give each WORD's vector. A model with subwords has one for unseen words too."""
    _answer("lookup", **options)


@vectors.command()
@answering("embeddings", "[WORD]...")
@_top
def neighbours(**options: Any) -> None:
    """Give each WORD's nearest words, with their cosines."""
    _answer("neighbours", **options)


@vectors.command()
@answering("embeddings", "[A B C]")
@_top
def analogy(texts: tuple[str, ...], **options: Any) -> None:
    """A is to B as C is to what? A line of standard input has the three words.

    \b
    seqloom vectors analogy man king woman
    """
    _answer("analogy", _grouped(" ".join(texts).split(), 3, " ", "three words"), **options)


@vectors.command()
@answering("embeddings")
def sentence(**options: Any) -> None:
    """Give each TEXT's vector, made from its words'."""
    _answer("sentence", **options)


@vectors.command()
@answering("embeddings", "[TEXT TEXT]")
def similarity(texts: tuple[str, ...], **options: Any) -> None:
    """Give the cosine of two words or sentences. In standard input, a tab separates them."""
    cells = [text.replace("\t", " ") for text in texts]
    _answer("similarity", _grouped(cells, 2, "\t", "two texts"), **options)


@vectors.command()
@choosing_model("embeddings")
@click.option(
    "--format",
    required=True,
    type=click.Choice(["word2vec", "word2vec-text", "fasttext"], case_sensitive=False),
    help="Only fasttext keeps the subwords.",
)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(model: str, env: str | None, format: str, file: Path) -> None:
    """Write the vectors to FILE for other tools, compressed if it ends in .gz or the like."""
    with plain_errors():
        _load(model, env).export(file, format)


def _grouped(parts: list[str], size: int, separator: str, what: str) -> tuple[str, ...]:
    if len(parts) % size:
        raise click.UsageError(f"Give {what}, not {len(parts)}.")
    return tuple(separator.join(parts[at : at + size]) for at in range(0, len(parts), size))


def _load(model: str, env: str | None) -> "WordVectors":
    from seqloom.inference.loading import load_bundle
    from seqloom.inference.word_vectors import WordVectors

    return WordVectors.from_bundle(load_bundle(model, env, "vectors"))


def _answer(
    question: str,
    texts: tuple[str, ...],
    model: str,
    env: str | None,
    encoding: str | None,
    as_json: bool,
    **options: int,
) -> None:
    from seqloom.commands.lines import json_lines
    from seqloom.inference import vector_answers

    answer: Callable[..., list[Answer]] = getattr(vector_answers, question)
    render = json_lines if as_json else _as_lines
    with plain_errors():
        loaded = _load(model, env)
        for block in text_blocks(texts, encoding):
            if texts and question in ("lookup", "neighbours", "analogy"):
                _note_unseen(loaded, " ".join(texts).split())
            for start in range(0, len(block), _LINES_AT_ONCE):
                lines = block[start : start + _LINES_AT_ONCE]
                click.echo(render(answer(loaded, lines, **options)), nl=False)


def _as_lines(answers: "list[Answer]") -> bytes:
    import numpy as np
    import orjson

    from seqloom.commands.lines import text_line

    def line(answer: "Answer") -> str:
        question, result, *reason = answer.values()
        if reason:
            cells = [f"no answer: {reason[0]}"]
        elif isinstance(result, np.ndarray):
            numbers = orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY)
            cells = [numbers[1:-1].decode().replace(",", " ")]
        elif isinstance(result, float):
            cells = [f"{result:.3f}"]
        else:
            cells = [f"{entry['word']} {entry['similarity']:.3f}" for entry in result]
        asked = [question] if isinstance(question, str) else question
        return text_line([*([" ".join(asked)] if "words" in answer else asked), *cells])

    return "".join(map(line, answers)).encode()


def _note_unseen(loaded: "WordVectors", words: list[str]) -> None:
    for word, index, reason in zip(words, *loaded.find(words)[1:], strict=True):
        if index is None and not reason:
            click.echo(f"{word!r} is not in the vocabulary: its n-grams stand for it.", err=True)
