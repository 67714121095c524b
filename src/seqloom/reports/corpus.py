"""The report of what is in a corpus."""

from itertools import islice
from typing import Any

from seqloom.reports import corpus_plots
from seqloom.reports.page import Section, render_page
from seqloom.reports.sections import shortened

_MOST_BARS = 30


def corpus_report(metrics: dict[str, Any]) -> str:
    sections = corpus_sections(metrics["corpus"])
    return render_page(f"seqloom: {metrics['model']}", f"Data: {metrics['data']}.", sections)


def corpus_sections(corpus: dict[str, Any]) -> list[Section]:
    labels = corpus["labels"]
    distinctive = {
        label: {row["word"]: row["z"] for row in found["distinctive"]}
        for label, found in labels.items()
        if found["distinctive"]
    }
    sections = [_balance(corpus), _lengths(corpus["length"]), _words(corpus)]
    if distinctive:
        note = (
            "By the z-score of the log-odds that a text has the word, under this label against all "
            "others. Over 3 is unlikely to be chance. Stop words count here: 不 and 没有 matter."
        )
        plot = corpus_plots.bars(distinctive, "z-score")
        sections.append(Section("Words that set each label apart", note, picture=plot))
    clouds = [
        (f"{shortened(label)}: {kind if found[kind] else 'no ' + kind}", found[kind])
        for label, found in labels.items()
        for kind in ("words", "adjectives")
    ]
    note = "The area of a word's characters goes with how often it occurs. Stop words are left out."
    sections.append(Section("Word clouds", note, picture=corpus_plots.clouds(clouds)))
    return [*sections, _repeats(corpus["repeats"])]


def _balance(corpus: dict[str, Any]) -> Section:
    rows, balance = corpus["rows"], corpus["balance"]
    note = f"Of {rows['read']:,} rows read, {rows['distinct']:,} are usable and distinct. "
    dropped = [{"rows left out": why, "rows": count} for why, count in rows["dropped"].items()]
    if not balance:
        return Section("The corpus", note + "They have no labels.", [dropped])
    counts = balance["counts"]
    note += balance["advice"] or f"Their {len(counts)} labels are well balanced."
    if len(counts) > len(corpus["labels"]):
        note += f" Later sections have the {len(corpus['labels'])} commonest of {len(counts):,}."
    plot = corpus_plots.bars({"": dict(islice(counts.items(), _MOST_BARS))}, "texts")
    return Section("The corpus and its labels", note, [dropped], plot)


def _lengths(length: dict[str, Any]) -> Section:
    rows = [
        {
            "label": label,
            "median": round(row["median"]),
            "mean": round(row["mean"]),
            "longest": row["longest"],
            "past the line": f"{row['truncated']:.1%}",
        }
        for label, row in length["labels"].items()
    ]
    note = (
        f"{length['characters']:,} characters, the dashed line, cover "
        f"{100 * length['coverage']:g}% of the training texts. The recurrent encoder reads that "
        "many, from the start and the end of a longer text, and no batch is padded further. The "
        "n-grams come from the whole text."
    )
    return Section("Length", note, [rows], corpus_plots.lengths(length))


def _words(corpus: dict[str, Any]) -> Section:
    vocabulary = corpus["vocabulary"]
    note = (
        "There are {tokens:,} tokens, {distinct:,} of them distinct. Training has {in_training:,}, "
        "and {kept:,} of those twice or more, which make the vocabulary. ".format(**vocabulary)
    )
    if vocabulary["unseen_rate"] is not None:
        note += (
            "Of the validation and test tokens, {out_of_vocabulary_rate:.1%} are out of that "
            "vocabulary, and {unseen_rate:.1%} are not in training at all. ".format(**vocabulary)
        )
    if not (commonest := dict(islice(corpus["frequent_words"].items(), _MOST_BARS))):
        return Section("Words", note)
    note += "These are the commonest words, without stop words."
    return Section("Words", note, picture=corpus_plots.bars({"": commonest}, "occurrences"))


def _repeats(found: dict[str, Any]) -> Section:
    note = (
        "Rows that repeat a text and its label, and count once: {duplicates:,}. Texts with "
        "conflicting labels, kept under each: {conflicting:,}. The split goes by content. Of "
        "{held_out:,} validation and test texts, {held_out_in_training:,} are also in training, "
        "and {near_copies:,} are near copies: training has 80% of their runs of eight characters."
    )
    headings = {"duplicate": "duplicate", "conflicting": "conflicting", "near_copy": "near copy"}
    tables = [
        [
            {heading if k == "text" else k: v for k, v in row.items()}
            for row in found[f"{key}_examples"]
        ]
        for key, heading in headings.items()
    ]
    return Section("Duplicates, conflicts and overlap", note.format(**found), tables)
