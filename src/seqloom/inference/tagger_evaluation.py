"""Scoring a tagger on annotated sentences, beside jieba's tags."""

import json
from typing import Any

import pandas as pd

from seqloom.inference.segmentation import Segmenter
from seqloom.inference.tagger import EntityTagger
from seqloom.metrics.entities import count, score
from seqloom.text.annotated import spans_of
from seqloom.text.corpus import require_known_labels
from seqloom.text.segmenting.tags import ENTITY_TYPES
from seqloom.text.spans import Span
from seqloom.text.split import TEST, TRAIN, VALIDATION


def evaluate(tagger: EntityTagger, rows: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """The scores on a split table's held-out sentences, and what was found in each of them."""
    train, validation, test = (rows[rows["part"] == part] for part in (TRAIN, VALIDATION, TEST))
    found, checked = (_found(tagger, part) for part in (test, validation))
    truth, baseline = spans_of(test), jieba_entities(test["text"].tolist())
    types = sorted({*tagger.types, *(kind for spans in truth for _, _, kind in spans)})
    known = {name for names in _names(train) for name in names.values()}
    unseen = [[span for span, name in names.items() if name not in known] for names in _names(test)]
    new = score(count(unseen, found))
    metrics = {
        TEST: score(count(truth, found)),
        VALIDATION: score(count(spans_of(validation), checked)),
        "jieba_baseline": score(count(truth, baseline)),
        "types": {
            kind: score(count(truth, found, kind))
            | {
                "jieba_f1": score(count(truth, baseline, kind))["f1"]
                if kind in ENTITY_TYPES.values()
                else None
            }
            for kind in types
        },
        "unseen_names": {"entities": new["entities"], "recall": new["recall"]},
    }
    answers = [json.dumps(spans, ensure_ascii=False) for spans in checked + found]
    return metrics, pd.concat([validation, test])[["text", "label", "part"]].assign(found=answers)


def score_rows(tagger: EntityTagger, rows: pd.DataFrame) -> dict[str, Any]:
    truth, found = spans_of(rows), _found(tagger, rows)
    kinds = pd.Series([kind for spans in truth for _, _, kind in spans], dtype=str)
    require_known_labels(kinds, set(tagger.types), "scored")
    by_type = {kind: score(count(truth, found, kind)) for kind in sorted({*tagger.types, *kinds})}
    return {TEST: score(count(truth, found)), "types": by_type}


def jieba_entities(texts: list[str]) -> list[list[Span]]:
    """Each token that jieba tags as a person, a place or an organisation."""
    return [
        [
            (token["start"], token["end"], ENTITY_TYPES[token["tag"]])
            for token in result["tokens"]
            if token["tag"] in ENTITY_TYPES
        ]
        for result in Segmenter().segment(texts, pos=True)
    ]


def _found(tagger: EntityTagger, rows: pd.DataFrame) -> list[list[Span]]:
    results = tagger.entities(rows["text"].tolist())
    return [[(e["start"], e["end"], e["type"]) for e in result["entities"]] for result in results]


def _names(rows: pd.DataFrame) -> list[dict[Span, str]]:
    texts = zip(rows["normalised"].tolist(), spans_of(rows), strict=True)
    return [{span: text[span[0] : span[1]] for span in spans} for text, spans in texts]
