"""The nodes that only the comparison of attention kinds needs."""

from typing import Any, get_args

import pandas as pd

from seqloom.errors import SeqloomError
from seqloom.inference import translator_evaluation
from seqloom.inference.translator import Translator
from seqloom.parameters import Score, Seq2SeqParameters, Weighting
from seqloom.pipelines.checks import comparison_summary, run_summary, scoring_device
from seqloom.storage.bundle import Bundle

VARIANTS = {
    score if weights == "soft" else f"{score}_{weights}": (score, weights)
    for score in get_args(Score)
    for weights in get_args(Weighting)
    if score != "none" or weights == "soft"
}


def only_variant(parameters: Seq2SeqParameters, variant: str) -> Seq2SeqParameters:
    if parameters.model.architecture == "transformer":
        raise SeqloomError("Kinds of attention are compared in an rnn, lstm or gru.")
    if parameters.start_from:
        raise SeqloomError("Kinds of attention are compared from scratch: unset dates.start_from.")
    score, weights = VARIANTS[variant]
    model = parameters.model.model_copy(update={"attention": score, "attention_weights": weights})
    name = f"{parameters.name}_attention_{variant}"
    return parameters.model_copy(update={"name": name, "model": model})


def compare_searches(bundle: Bundle, rows: pd.DataFrame, dropped: pd.DataFrame) -> dict[str, Any]:
    summary, translator = (
        run_summary(bundle, rows, dropped),
        Translator.from_bundle(bundle, scoring_device(bundle)),
    )
    searched = translator_evaluation.compare_searches(translator, rows)
    return summary | searched


def collect_runs(**runs: dict[str, Any]) -> dict[str, Any]:
    return comparison_summary(runs)


def write_comparison(metrics: dict[str, Any]) -> str:
    from seqloom.reports.translation import attention_report  # as late as in `write_report`

    return attention_report(metrics)
