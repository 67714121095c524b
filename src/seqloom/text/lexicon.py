"""What a corpus shows about its language's words. Nothing here knows any one language."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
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
_BEFORE_INNER_STOP = regex.compile(rf"\b({LETTER}+)\. ")
_STARTERS = 100


@dataclass(frozen=True)
class Lexicon:
    words: frozenset[str]
    characters: frozenset[str]
    abbreviations: frozenset[str]  # words that nearly always have a full stop, and more after it
    starters: frozenset[str]  # the commonest first words

    @classmethod
    def fit(cls, texts: Iterable[str]) -> Self:
        words: Counter[str] = Counter()
        stopped: Counter[str] = Counter()
        first: Counter[str] = Counter()
        characters: set[str] = set()
        for text in dict.fromkeys(texts):
            found = WORD.findall(text)
            words.update(found)
            characters.update(text)
            if found:
                first[found[0]] += 1
            if ". " in text:
                stopped.update(_BEFORE_INNER_STOP.findall(text))
        return cls(
            frozenset(words),
            frozenset(characters),
            frozenset(w for w, count in stopped.items() if count >= max(2, 0.8 * words[w])),
            frozenset(word for word, _ in first.most_common(_STARTERS)),
        )

    def in_usual_case(self, sentence: str) -> str:
        """Undo ALL CAPITALS or Title Case, if the corpus does not have the words written so."""
        words = WORD.findall(sentence)
        if not (sentence.isupper() or (len(words) > 2 and sentence.istitle())):
            return sentence
        if all(word in self.words for word in words):
            return sentence

        def usual(match: regex.Match[str]) -> str:
            lower, title = match[0].lower(), match[0].capitalize()
            forms = (lower, title) if match.start() else (title, lower)
            return next((form for form in forms if form in self.words), match[0])

        return WORD.sub(usual, sentence)

    def to_stored(self) -> dict[str, Any]:
        return {name: sorted(members) for name, members in vars(self).items()}

    @classmethod
    def from_stored(cls, document: dict[str, Any]) -> Self:
        return cls(**{name: frozenset(members) for name, members in document.items()})
