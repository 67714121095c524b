"""From what people type to a translator's ids, and from its ids back to text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from seqloom.parameters import TextParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.text import copying, sentences
from seqloom.text.lexicon import Lexicon
from seqloom.text.normalise import plain_source, tidy
from seqloom.text.ragged import Ids
from seqloom.text.tokens import Tokenizer

_MIN_READ = 24  # tokens that a model is trusted with, however short its training sentences
_MIN_SLACK = 10
_WIDE_MARKS = str.maketrans(",;:", "，；：")


@dataclass(frozen=True)
class Habits:
    """What training showed about the two sides."""

    copied: list[str]  # the kinds of word that pass through placeholders
    longest_source: int  # in tokens. Beyond it the model would start to leave words out
    ratio: float  # a translation may have `ratio` x the source's tokens + `slack`
    slack: int
    space: str  # between the target's sentences
    is_prose: bool  # nearly every source has letters, so a text with none is only kept

    @classmethod
    def measure(
        cls,
        copied: list[str],
        pairs: Sequence[copying.Pair],
        source_lengths: Ids,
        target_lengths: Ids,
    ) -> Self:
        ratio = 1.5 * float(target_lengths.sum() / source_lengths.sum())
        slack = int(np.quantile(target_lengths - ratio * source_lengths, 0.999)) + 2
        longest = max(_MIN_READ, int(np.quantile(source_lengths, 0.995)) + 1)
        is_spaced = 2 * sum(" " in target for _, target in pairs) >= len(pairs)
        is_prose = sum(any(map(str.isalpha, source)) for source, _ in pairs) > 0.9 * len(pairs)
        return cls(copied, longest, ratio, max(_MIN_SLACK, slack), " " * is_spaced, is_prose)


@dataclass(frozen=True)
class Segment:
    """A stretch of a text: either `kept` as it is, or `ids` that are translated by themselves."""

    kept: str
    ids: tuple[int, ...] = ()
    originals: tuple[tuple[str, str], ...] = ()  # of its placeholders
    unknown: str = ""  # characters that the model never saw, and that it cannot just copy


@dataclass(frozen=True)
class Codec:
    settings: TextParameters
    tokenizer: Tokenizer
    lexicon: Lexicon
    habits: Habits

    def segments(self, text: str) -> list[Segment]:
        """Joining their translations gives the text's. Line breaks stay where they are."""
        found = []
        for number, typed in enumerate(text.splitlines()):
            line = plain_source(typed)
            if number:
                found.append(Segment("\n"))
            if not self.settings.split_sentences:
                found += self._fitting(line)
                continue
            for place, sentence in enumerate(sentences.split_sentences(line, self.lexicon)):
                before, core, after = sentences.peel(sentence)
                found.append(Segment(self.habits.space * bool(place) + before))
                found += self._fitting(self.lexicon.as_in_corpus(core))
                found.append(Segment(after))
        return [segment for segment in found if segment.kept or segment.ids]

    def speller(self, source: Sequence[int]) -> Callable[[Sequence[int]], str]:
        """Spells as `text_of` would, with a stand-in for each placeholder that the source has."""
        masked = self.tokenizer.decode(source)
        slots = {slot: f"<{ord(slot)}>" for slot in copying.PLACEHOLDERS if slot in masked}
        return lambda ids: tidy(copying.unmask(self.tokenizer.decode(ids), slots))

    def text_of(self, segment: Segment, ids: Sequence[int]) -> str:
        return tidy(copying.unmask(self.tokenizer.decode(ids), dict(segment.originals)))

    def pieces_of(self, segment: Segment, ids: Sequence[int]) -> list[str]:
        """Each token as a label."""
        pieces = [piece.replace("▁", " ").strip() or "␣" for piece in self.tokenizer.pieces(ids)]
        return [copying.unmask(piece, dict(segment.originals)) for piece in pieces]

    def length_limits(self, source_lengths: Ids) -> Ids:
        return np.array(np.ceil(self.habits.ratio * source_lengths) + self.habits.slack, np.int64)

    def _fitting(self, text: str) -> Iterator[Segment]:
        """The text, in halves of halves if the model cannot read so much at once."""
        content = "".join(filter(str.isalpha if self.habits.is_prose else str.isalnum, text))
        if self.lexicon.characters.isdisjoint(content):
            yield Segment(text, unknown="".join(dict.fromkeys(content)))
        elif segment := self._encoded(text):
            yield segment
        else:
            first, mark, second = sentences.halve(text)
            mark = mark.replace("、", ",")
            yield from self._fitting(first)
            yield Segment(mark + " " if self.habits.space else mark.translate(_WIDE_MARKS))
            yield from self._fitting(second)

    def _encoded(self, text: str) -> Segment | None:
        longest = self.settings.max_length
        if self.settings.split_sentences:
            longest = min(longest, self.habits.longest_source)
        if len(text) > 50 * longest:  # it cannot fit, and is not worth encoding
            return None
        if not (with_placeholders := copying.mask(text, self.lexicon, self.habits.copied)):
            return None
        masked, originals = with_placeholders
        ids = self.tokenizer.encode_one(masked)
        if len(ids) > longest:
            return None
        unknown = sorted(set(masked).difference(self.lexicon.characters, originals, " "))
        return Segment("", ids, tuple(originals.items()), "".join(unknown))

    def to_stored(self) -> tuple[dict[str, Any], NamedArrays]:
        tokenizer, arrays = self.tokenizer.to_stored()
        document = {
            "text": self.settings.model_dump(),
            "tokenizer": tokenizer,
            "lexicon": self.lexicon.to_stored(),
            "habits": asdict(self.habits),
        }
        return document, arrays

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: NamedArrays) -> Self:
        return cls(
            TextParameters(**document["text"]),
            Tokenizer.from_stored(document["tokenizer"], arrays),
            Lexicon.from_stored(document["lexicon"]),
            Habits(**document["habits"]),
        )
