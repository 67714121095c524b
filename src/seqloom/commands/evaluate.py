"""`seqloom evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from seqloom.commands.errors import plain_errors
from seqloom.commands.options import choosing_env, printing_json
from seqloom.errors import SeqloomError

if TYPE_CHECKING:
    from seqloom.storage.bundle import Bundle


@click.command()
@click.argument("model")
@click.argument("file", type=click.Path(path_type=Path))
@choosing_env
@click.option("--encoding", help="Of the file. By default it is detected.")
@click.option("--text-column", "--source-column", "text", help="Unless it has a usual name.")
@click.option("--label-column", "--target-column", "answer", help="Unless it has a usual name.")
@printing_json
def evaluate(
    model: str,
    file: Path,
    env: str | None,
    encoding: str | None,
    text: str | None,
    answer: str | None,
    as_json: bool,
) -> None:
    """Score MODEL on a labelled FILE, of any kind that its pipeline takes as a source.

    Rows that the model has learned from are counted and left out. For word vectors, each line has
    two words and how alike they are.
    """
    from seqloom.commands.lines import json_lines
    from seqloom.inference.loading import load_bundle

    with plain_errors():
        bundle = load_bundle(model, env)
        if bundle.manifest["kind"] == "vectors":
            found = _of_vectors(bundle, file, encoding)
        else:
            from seqloom.inference.file_evaluation import Columns, evaluate_file

            found = evaluate_file(bundle, file, encoding, Columns(text, answer))
        named = {"model": bundle.manifest.get("name"), "version": bundle.manifest.get("version")}
        click.echo(json_lines([named | found]) if as_json else _as_text(found), nl=False)


def _of_vectors(bundle: "Bundle", file: Path, encoding: str | None) -> dict[str, Any]:
    from seqloom.inference.vectors_evaluation import FEWEST_COVERED, score_pairs
    from seqloom.inference.word_vectors import WordVectors

    found = score_pairs(WordVectors.from_bundle(bundle), file, encoding)
    read, scored = found["items"], found["covered"]
    if found["spearman"] is None:
        raise SeqloomError(
            f"The vocabulary has both words of {scored} of the {read:,} pairs in {file}. A score "
            f"needs {FEWEST_COVERED} that are not all alike."
        )
    dropped = {"a word is not in the vocabulary": read - scored} if read > scored else {}
    return {
        "rows": {"read": read, "scored": scored, "dropped": dropped},
        "test": {"spearman": found["spearman"], "intervals": {"spearman": found["interval"]}},
    }


def _as_text(found: dict[str, Any]) -> str:
    rows, scores = found["rows"], found["test"]
    lines = [
        f"{name}\t{scores[name]:.3f}\t95% interval {low:.3f} to {high:.3f}"
        for name, (low, high) in scores["intervals"].items()
    ]
    lines.append(f"rows\t{rows['scored']}\tof {rows['read']} read")
    lines += [f"left out\t{count}\t{reason}" for reason, count in rows["dropped"].items()]
    return "\n".join(lines) + "\n"
