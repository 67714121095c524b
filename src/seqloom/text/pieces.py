"""Cutting a text into what a translator of sentences can take, and putting it together again."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from seqloom.text.lexicon import Lexicon
from seqloom.text.normalise import plain_characters, tidy
from seqloom.text.sentences import halve, split_clauses, split_sentences

MAX_CHARACTERS = 200  # a translator would skip the end of more
_MARKS = r"[\p{Terminal_Punctuation}…~～\s]"
_EDGES = regex.compile(
    rf"(?P<before>{_MARKS}*+)(?P<words>.*?)(?<!{_MARKS})(?P<after>{_MARKS}*+)", regex.S
)
_SENTENCE_END = regex.compile(r"\p{STerm}")


class Piece(NamedTuple):
    """Only `source` is translated. Its own marks come back, whatever the translator wrote."""

    before: str
    source: str  # empty if there are no letters
    after: str

    def around(self, translation: str) -> str:
        return self.before + _without_marks(tidy(translation))[1] + self.after


def cut(text: str, lexicon: Lexicon, max_bytes: int) -> list[Piece]:
    """Sentences, and of one with more than `max_bytes` of UTF-8, runs of its clauses."""
    pieces = []
    for number, typed in enumerate(text.splitlines()):
        pieces += [Piece("\n", "", "")] * bool(number)
        line = tidy(typed)
        plain = plain_characters(line)  # it has the line's offsets
        parts = (p for s in split_sentences(plain, lexicon) for p in _fitting(s, max_bytes))
        starts, end = [], 0
        for part in filter(None, map(str.strip, parts)):
            starts.append(plain.index(part, end))
            end = starts[-1] + len(part)
        bounds = zip([0, *starts[1:]], [*starts[1:], len(line)], strict=True)
        pieces += [_piece(line[start:stop]) for start, stop in bounds]
    return pieces


def _fitting(sentence: str, max_bytes: int) -> Iterator[str]:
    run = ""
    for clause in split_clauses(sentence):
        if len((run + clause).encode()) > max_bytes:
            yield from _short_enough([run])
            run = ""
        run += clause
    yield from _short_enough([run])


def _short_enough(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        if len(text) <= MAX_CHARACTERS:
            yield text
        else:
            yield from _short_enough(halve(text)[::2])


def _piece(text: str) -> Piece:
    if not any(map(str.isalpha, text)):
        return Piece(text, "", "")
    before, words, after = _without_marks(text)
    # The translator should know a question from a statement.
    mark = match[0] if (match := _SENTENCE_END.search(after)) else ""
    return Piece(before, words + mark, after)


def _without_marks(text: str) -> tuple[str, str, str]:
    match = _EDGES.fullmatch(text)
    return (match["before"], match["words"], match["after"]) if match else (text, "", "")
