"""From the hypotheses of a text's segments to the best translations of the whole."""

import heapq
from collections.abc import Mapping
from typing import NotRequired

from typing_extensions import TypedDict

from seqloom.decoding.search import Outcome
from seqloom.text.codec import Codec, Segment


class Translation(TypedDict):
    text: str
    score: float  # summed over the text's sentences
    truncated: NotRequired[bool]  # there when a sentence was cut at its length limit
    omitted: NotRequired[list[str]]  # names and numbers to copy that the model left out


def join(
    codec: Codec, segments: list[Segment], outcomes: Mapping[tuple[int, ...], Outcome], n_best: int
) -> list[Translation]:
    """Up to `n_best` distinct texts, best first."""
    choices = [_choices(codec, segment, outcomes) for segment in segments]
    # Each entry is what it loses against the best, and where it takes another choice than that.
    ranked: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    for place, (best, *others) in enumerate(choices):
        changed = [
            (loss + best["score"] - other["score"], (*changes, (place, rank)))
            for rank, other in enumerate(others, start=1)
            for loss, changes in ranked[: n_best // rank]  # the rest have n better ones before them
        ]
        ranked = heapq.nsmallest(n_best, ranked + changed) if changed else ranked

    distinct: dict[str, Translation] = {}
    for _, changes in ranked:
        ranks = dict(changes)
        parts = [options[ranks.get(place, 0)] for place, options in enumerate(choices)]
        whole: Translation = {
            "text": "".join([part["text"] for part in parts]),
            "score": round(sum([part["score"] for part in parts], 0.0), 6),
        }
        if any(part.get("truncated") for part in parts):
            whole["truncated"] = True
        if omitted := [text for part in parts for text in part.get("omitted", ())]:
            whole["omitted"] = omitted
        distinct.setdefault(whole["text"], whole)
    return list(distinct.values())


def _choices(
    codec: Codec, segment: Segment, outcomes: Mapping[tuple[int, ...], Outcome]
) -> list[Translation]:
    if not segment.ids:
        return [{"text": segment.kept, "score": 0.0}]
    choices: list[Translation] = []
    for tokens, score, truncated in outcomes[segment.ids].hypotheses:
        text = codec.text_of(segment, tokens)
        omitted = [original for _, original in segment.originals if original not in text]
        choices.append({"text": text, "score": score, "truncated": truncated, "omitted": omitted})
    return choices
