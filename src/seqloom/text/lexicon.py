"""What a corpus shows about its language's words. Nothing here knows any one language."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import regex

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
UNSPACED = rf"[{_UNSPACED_SCRIPTS}]"
LETTER = rf"[^\W\d_{_UNSPACED_SCRIPTS}]"
_ALNUM = rf"[^\W{_UNSPACED_SCRIPTS}]"
# A web or mail address, or else a word, code or number such as 3.14 or 10:30.
WORD = regex.compile(
    r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]"
    r"|[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}@[A-Za-z0-9.-]{1,255}[A-Za-z]"
    rf"|{_ALNUM}+(?:(?<=\d)[.,:/-]\d{_ALNUM}*)*"
)
_BEFORE_INNER_STOP = regex.compile(rf"\b({LETTER}+) ?\. ")
_PAUSES = ".,;:!?"
_UNSPACED_PAUSE = regex.compile(rf"(?<=\w)[{_PAUSES}](?= |$)")
_STARTERS, _COMMON = 100, 3


@dataclass(frozen=True)
class Lexicon:
    words: frozenset[str]
    common: frozenset[str]  # seen several times as whole words
    abbreviations: frozenset[str]  # words that mostly have a full stop, and more after it
    starters: frozenset[str]  # the commonest first words
    characters: frozenset[str]
    spaced_marks: frozenset[str]  # those that nearly always follow a space

    @classmethod
    def fit(cls, texts: Iterable[str]) -> Self:
        distinct = list(dict.fromkeys(texts))
        words: Counter[str] = Counter()
        first: Counter[str] = Counter()
        for found in filter(None, map(WORD.findall, distinct)):
            words.update(found)
            first[found[0]] += 1
        whole = "\n".join(distinct)
        stopped = Counter(_BEFORE_INNER_STOP.findall("\n".join(t for t in distinct if ". " in t)))
        return cls(
            frozenset(words),
            frozenset(word for word, count in words.items() if count - stopped[word] >= _COMMON),
            frozenset(
                word for word, count in stopped.items() if count >= max(2, 0.6 * words[word])
            ),
            frozenset(word for word, _ in first.most_common(_STARTERS)),
            frozenset(whole) - {"\n"},
            frozenset(
                mark for mark in _PAUSES if whole.count(f" {mark}") > 0.9 * whole.count(mark)
            ),
        )

    def as_in_corpus(self, sentence: str) -> str:
        """With the corpus's spaces before marks, and its letter case."""
        if self.spaced_marks:
            sentence = _UNSPACED_PAUSE.sub(
                lambda mark: " " * (mark[0] in self.spaced_marks) + mark[0], sentence
            )
        if not self._has_capitals:
            return sentence.lower()
        if self.words.issuperset(WORD.findall(sentence)):
            return sentence
        spaced = sentence.split()
        # Two capitals in a full sentence, or around a comma, are likelier a word and a name.
        is_heading = len(spaced) > 2 or not (sentence.endswith(".") or "," in sentence)
        is_heading &= not any(word[0].islower() for word in spaced)

        def usual(match: regex.Match[str]) -> str:
            word = match[0]
            is_shouted = word.isupper() and word not in self.words
            if word.islower() or not (is_heading or is_shouted):
                return word
            lower, title = word.lower(), word.capitalize()
            forms = (lower, title) if match.start() else (title, lower)
            is_letter = len(word) == 1 and word in self.starters  # I
            return word if is_letter else next((f for f in forms if f in self.words), word)

        return WORD.sub(usual, sentence)

    @cached_property
    def _has_capitals(self) -> bool:
        return any(map(str.isupper, self.characters))

    def to_stored(self) -> dict[str, Any]:
        return {field.name: sorted(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_stored(cls, document: dict[str, Any]) -> Self:
        return cls(**{name: frozenset(members) for name, members in document.items()})
