"""Word vectors as gensim's objects, and through them in other tools' formats."""

from pathlib import Path
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from seqloom.errors import SeqloomError
from seqloom.storage.atomic import replacing
from seqloom.vectors.table import VectorTable


def keyed_vectors(table: VectorTable) -> KeyedVectors:
    """Shares the table's memory."""
    keyed = _with_words(KeyedVectors(table.shape.dimensions), table)
    keyed.vectors = table.vectors
    return keyed


def export(table: VectorTable, training: dict[str, Any], path: Path, format: str) -> None:
    target = path.expanduser()
    if str(path) == "-" or (target.exists() and not target.is_file()):
        raise SeqloomError(f"{path} is not a regular file.")
    # The draft's name ends as the target's does, which tells gensim whether to compress it.
    with replacing(target.resolve()) as draft:
        if format == "fasttext":
            with utils.open(str(draft), "wb") as file:
                save_facebook_model(_fasttext(table, training), file)
        else:
            keyed_vectors(table).save_word2vec_format(str(draft), binary=format == "word2vec")


def _fasttext(table: VectorTable, training: dict[str, Any]) -> FastText:
    shape = table.shape
    ngrams = (shape.min_ngram, shape.max_ngram, shape.buckets) if shape.subwords else (0, 0, 0)
    model = FastText(
        sg=int(shape.architecture == "skipgram"),
        vector_size=shape.dimensions,
        window=training["window"],
        epochs=training["epochs"],
        negative=training["negatives"],
        sample=training["subsample"],
        min_count=int(table.counts.min()),
        **dict(zip(("min_n", "max_n", "bucket"), ngrams, strict=True)),
    )
    keyed = _with_words(model.wv, table)
    keyed.vectors_vocab = table.inputs[table.word_rows] if shape.subwords else table.vectors
    keyed.vectors_ngrams = np.zeros((keyed.bucket, shape.dimensions), np.float32)
    keyed.vectors_ngrams[table.buckets] = table.inputs[table.bucket_rows]
    model.syn1neg, model.corpus_total_words = table.outputs, int(table.counts.sum())
    return model


def _with_words(keyed: KeyedVectors, table: VectorTable) -> KeyedVectors:
    keyed.index_to_key = list(table.words)
    keyed.key_to_index = {word: index for index, word in enumerate(table.words)}
    keyed.next_index, keyed.expandos["count"] = len(table.words), table.counts
    return keyed
