"""Names and numbers that a model has not seen pass through it as placeholders.

A small model asked to spell an unseen name writes a familiar one. So in training, some words that
both sides share become placeholders, which it learns to put in the right place.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import regex

from seqloom.text.lexicon import WORD, Lexicon

# Characters from Unicode's private use area. Each kind has its own, as grammar treats them apart.
SLOTS = {"name": "\ue000\ue001\ue002\ue003", "number": "\ue004\ue005\ue006\ue007"}
PLACEHOLDERS = "".join(SLOTS.values())
_PLACEHOLDER = regex.compile(f"[{PLACEHOLDERS}]")
_WORD_OR_SYMBOL = regex.compile(rf"{WORD.pattern}|\X")
_RARE = 3  # a word in this few sentences is always masked
_MIN_CHANCE = {"name": 0.1, "number": 0.3}  # for a commoner one
_MIN_EXAMPLES, _MIN_SHARE_COPIED = 30, 1 / 3

Pair = tuple[str, str]


def kind_of(word: str) -> str | None:
    if word[0].isdigit():
        return "number"
    return None if word.isalpha() and word == word.lower() else "name"


def mask_pairs(pairs: Sequence[Pair], rng: np.random.Generator) -> tuple[list[Pair], list[str]]:
    """Training pairs with placeholders, and the kinds of word that this corpus copies.

    Where rare names are transliterated, or every noun has a capital, names are not among them.
    """
    words = {source: set(WORD.findall(source)) for source, _ in pairs}
    counts = Counter(chain.from_iterable(words.values()))
    kinds = {word: kind_of(word) for word in counts}
    shared = [
        sorted(
            found.intersection(WORD.findall(target))
            if (found := {word for word in words[source] if kinds[word] and word in target})
            else ()
        )
        for source, target in pairs
    ]
    copied = set(chain.from_iterable(shared))
    learned = []
    for kind in SLOTS:
        rare = {w for w, n in counts.items() if n <= _RARE and kinds[w] == kind}
        rare = {word for word in rare if word == word.lower() or word.lower() not in counts}
        if len(rare & copied) >= max(_MIN_EXAMPLES, _MIN_SHARE_COPIED * len(rare)):
            learned.append(kind)

    masked = []
    for (source, target), candidates in zip(pairs, shared, strict=True):
        if candidates:
            draw = rng.random()
            slots: dict[str, str] = {}
            for kind in learned:
                chosen = [
                    word
                    for word in candidates
                    if kinds[word] == kind and draw < max(_MIN_CHANCE[kind], _RARE / counts[word])
                ]
                slots |= dict(zip(chosen, rng.permutation(list(SLOTS[kind])), strict=False))
            source, target = _replace(source, slots), _replace(target, slots)
        masked.append((source, target))
    return masked, learned


def mask(
    sentence: str, lexicon: Lexicon, kinds: Sequence[str]
) -> tuple[str, dict[str, str]] | None:
    """The sentence with placeholders for what is unseen, and what each stands for.

    None if there are too few placeholders.
    """
    spans: list[tuple[int, int, str]] = []
    for match in _WORD_OR_SYMBOL.finditer(sentence):
        word, (start, end) = match[0], match.span()
        if word in lexicon.words or (word in lexicon.characters and not WORD.match(word)):
            continue
        kind = kind_of(word) if lexicon.characters.issuperset(word) else kind_of(word) or "name"
        is_first = not any(map(str.isalnum, sentence[:start]))
        if not kind or kind not in kinds or (is_first and word.lower() in lexicon.words):
            continue
        if spans and spans[-1][2] == kind and sentence[spans[-1][1] : start] in ("", " ", "-", "'"):
            start = spans.pop()[0]  # a name of several words
        spans.append((start, end, kind))

    free = {kind: iter(SLOTS[kind]) for kind in kinds}
    slots: dict[str, str] = {}
    parts, position = [], 0
    for start, end, kind in spans:
        text = sentence[start:end]
        if not (slot := slots.get(text) or next(free[kind], "")):
            return None
        slots[text] = slot
        parts += [sentence[position:start], slot]
        position = end
    return "".join(parts) + sentence[position:], {slot: text for text, slot in slots.items()}


def unmask(translation: str, originals: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: originals.get(match[0], ""), translation)


def _replace(text: str, slots: dict[str, str]) -> str:
    return WORD.sub(lambda match: slots.get(match[0], match[0]), text) if slots else text
