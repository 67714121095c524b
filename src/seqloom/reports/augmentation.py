"""The report of back-translation: first whether it helped, and then what it made."""

from typing import Any

import pandas as pd

from seqloom.metrics.gain import HELPED, HURT
from seqloom.reports import plots
from seqloom.reports.page import Section, Table, render_page
from seqloom.reports.sections import dropped_section, shortened

_SCORES = {"accuracy": "accuracy", "macro_f1": "macro-F1"}
_SHARES = {
    "made": "made",
    "kept": "kept",
    "share_kept": "share kept",
    "share_copied": "copies",
    "share_too_far": "too far",
}
_DIVERSITY = {
    "similarity_to_original": "similarity of a variant to its original",
    "similarity_between_variants": "similarity between variants of one text",
    "bigrams_not_in_original": "share of a variant's bigrams that its original lacks",
    "growth_of_bigrams": "new bigrams, over those that the training texts had",
}
_KEPT_EXAMPLES, _DROPPED_EXAMPLES, _SHOWN_LENGTH, _SHOWN_LABELS = 15, 3, 160, 30


def augmentation_report(
    metrics: dict[str, Any], variants: pd.DataFrame, dropped: pd.DataFrame
) -> str:
    sections = [
        _verdict(metrics),
        *([_trial_section(metrics)] if metrics["trial"] else []),
        _kept_section(metrics),
        _labels_section(metrics),
    ]
    if diversity := metrics["diversity"]:
        note = (
            "Of the kept variants. Similarity is the share of two texts' words, or in Chinese "
            "characters, that both have in the same order. A bigram is two of those in a row."
        )
        rows = [{"figure": _DIVERSITY[key], "value": value} for key, value in diversity.items()]
        sections.append(Section("Diversity", note, [rows]))
    sections += [*_examples(variants), dropped_section(metrics["rows"], dropped)]
    legs = "; ".join(f"{leg}: {name}" for leg, name in metrics["work"]["translators"].items())
    subtitle = f"Seed {metrics['seed']}. Data: {metrics['data']}. Translators: {legs}."
    return render_page(f"seqloom: {metrics['model']}", subtitle, sections)


def _verdict(metrics: dict[str, Any]) -> Section:
    if not metrics["variants"]["made"]:
        return Section("Nothing to add", "The labels balance already.")
    if not metrics["variants"]["kept"]:
        return Section(
            "Augmentation did not help",
            "No variant was kept, so there was nothing to try. The examples below show why: "
            "check that each translator goes the way its leg does.",
        )
    if not metrics["trial"]:
        return Section("Augmentation was not tried", "trial.seeds is 0, so it may help or harm.")
    score, (*smaller, whole) = metrics["judged_by"], metrics["trial"]
    found = whole["test"][score]
    title, advice = {
        HELPED: ("Augmentation helped", f"To use it, set reviews.augmented={metrics['model']}."),
        HURT: ("Augmentation did not help: it hurt", "Train without the variants."),
    }.get(found["verdict"], ("Augmentation did not help", "That is within chance of no change."))
    note = (
        f"With all {whole['rows']:,} training rows, {whole['variants']:,} variants took test "
        f"{_SCORES[score]} from {found['without']['mean']:.3f} to {found['with']['mean']:.3f}, a "
        f"change of {_with_interval(found['gain'], '+')}. {advice}"
    )
    for verdict in (HELPED, HURT):
        if sizes := [f"{s['rows']:,}" for s in smaller if s["test"][score]["verdict"] == verdict]:
            note += f" With only {' or '.join(sizes)} rows, it {verdict}."
    return Section(title, note)


def _trial_section(metrics: dict[str, Any]) -> Section:
    trial, judged_by = metrics["trial"], metrics["judged_by"]
    scored = [("test", judged_by), *(("test", score) for score in _SCORES if score != judged_by)]
    tables = [
        [
            {
                "rows": size["rows"],
                "variants": size["variants"],
                f"{part} {_SCORES[score]} without": _with_interval(size[part][score]["without"]),
                "with": _with_interval(size[part][score]["with"]),
                "gain": _with_interval(size[part][score]["gain"], "+"),
                "verdict": size[part][score]["verdict"].replace(" ", "\xa0"),
            }
            for size in trial
        ]
        for part, score in [*scored, ("validation", judged_by)]
    ]
    sizes, figures = [s["rows"] for s in trial], [s["test"][judged_by] for s in trial]
    return Section(
        "The classifier with and without variants",
        f"Means over {metrics['parameters']['trial']['seeds']} seeds. Each draws the rows, and "
        "trains on them alone and with their variants. The 95% intervals cover both the seeds and "
        "the choice of scored rows. Tune on validation; test is for reporting.",
        tables,
        plots.gains(sizes, figures, _SCORES[judged_by]),
    )


def _with_interval(figure: dict[str, Any], sign: str = "") -> str:
    mean, low, high = (f"{value:{sign}.3f}" for value in (figure["mean"], *figure["interval"]))
    between = " to " if sign else "–\u2060"
    return f"{mean} ({low}{between}{high})".replace(" ", "\xa0")  # kept on one line


def _kept_section(metrics: dict[str, Any]) -> Section:
    def shares(heading: str, groups: dict[str, Any]) -> Table:
        return [
            {heading: name} | {title: group[key] for key, title in _SHARES.items()}
            for name, group in groups.items()
        ]

    counts = metrics["variants"]
    return Section(
        "Variants kept",
        "Of {made:,} variants, {kept:,} ({share_kept:.0%}) were kept. ".format(**counts)
        + f"{counts['texts_with_a_variant']:,} of the {metrics['rows']['train']:,} training rows "
        "have at least one.",
        [
            [{"dropped": reason, "variants": count} for reason, count in counts["dropped"].items()],
            shares("pivot", metrics["pivots"]),
            shares("characters in the original", metrics["lengths"]),
        ],
    )


def _labels_section(metrics: dict[str, Any]) -> Section:
    rows = [
        {"label": label} | counts | {"together": sum(counts.values())}
        for label, counts in metrics["labels"].items()
    ]
    most = max(row["together"] for row in rows)
    note = "The training rows of each, and their variants."
    if metrics["parameters"]["balance"] and (short := sum(r["together"] < most for r in rows)):
        note += f" Too few variants were fit to bring {short:,} of the labels up to {most:,}."
    if len(rows) > _SHOWN_LABELS:
        note += " These are the commonest; metrics.json has them all."
    return Section("Labels", note, [rows[:_SHOWN_LABELS]])


def _examples(variants: pd.DataFrame) -> list[Section]:
    def table(rows: pd.DataFrame, first: str) -> Table:
        return [
            {
                first: row[first],
                "original": shortened(row["origin"], _SHOWN_LENGTH),
                "variant": shortened(row["text"], _SHOWN_LENGTH),
                "pivot": row["pivot"],
                "similarity": row["similarity"],
            }
            for row in rows.to_dict("records")
        ]

    shuffled = variants.sample(frac=1, random_state=0)
    is_kept = shuffled["reason"] == ""
    others = shuffled[~is_kept].groupby("reason").head(_DROPPED_EXAMPLES).sort_values("reason")
    tables = {
        "Kept variants": table(shuffled[is_kept].head(_KEPT_EXAMPLES), "label"),
        "Dropped variants": table(others, "reason"),
    }
    note = "Chosen at random. The dataset variants has them all."
    return [Section(title, note, [rows]) for title, rows in tables.items() if rows]
