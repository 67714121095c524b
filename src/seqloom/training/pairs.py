"""Turning the training pairs into a codec and into ids."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqloom.errors import SeqloomError
from seqloom.parameters import TextParameters, VocabularyParameters
from seqloom.storage.arrays import NamedArrays, under
from seqloom.text.alphabet import UNKNOWN
from seqloom.text.casual import make_some_casual
from seqloom.text.codec import Codec, Habits
from seqloom.text.copying import Pair, mask_pairs
from seqloom.text.lexicon import Lexicon
from seqloom.text.ragged import Ids, Ragged
from seqloom.text.split import TRAIN, VALIDATION
from seqloom.text.tokens import Tokenizer

logger = logging.getLogger(__name__)

_MOST_UNWRITABLE = 0.1


@dataclass(frozen=True)
class EncodedPairs:
    sources: Ragged
    targets: Ragged
    groups: Ids  # equal for the translations of one source

    @classmethod
    def encode(
        cls, pairs: Sequence[Pair], groups: Ids, tokenizer: Tokenizer, max_length: int, part: str
    ) -> Self:
        """Pairs that are too long are left out."""
        sources, targets = (tokenizer.encode(side) for side in zip(*pairs, strict=True))
        # In validation, or in new pairs for a finished model.
        targets.values[targets.values >= tokenizer.outputs] = UNKNOWN
        fitting = np.flatnonzero(np.maximum(sources.lengths, targets.lengths) <= max_length)
        if left_out := len(pairs) - len(fitting):
            problem = (
                f"{left_out:,} of the {len(pairs):,} {part} pairs have more tokens than "
                f"text.max_length, {max_length}"
            )
            if 2 * left_out > len(pairs):
                raise SeqloomError(f"{problem}. Raise it, or give one sentence a line.")
            logger.warning("%s, and are left out of the loss.", problem)
        return cls(sources.take(fitting), targets.take(fitting), groups[fitting])

    def one_for_each_source(self, rng: np.random.Generator) -> Ids:
        rows = rng.permutation(len(self.groups))
        return rows[np.sort(np.unique(self.groups[rows], return_index=True)[1])]

    @property
    def epoch_tokens(self) -> int:
        """The tokens of the longer side in `one_for_each_source`, on average."""
        alternatives = np.bincount(self.groups)[self.groups]
        sides = (self.sources, self.targets)
        return round(max(float((side.lengths / alternatives).sum()) for side in sides))


@dataclass(frozen=True)
class PairData:
    """The test pairs are not here, so nothing that is fitted can see them."""

    train: EncodedPairs
    validation: EncodedPairs
    vectors: NDArray[np.float32] | None = None  # [pieces, dimensions]; zeros for a piece with none

    def starting_from(self, vectors: NDArray[np.float32]) -> Self:
        if (known := int(vectors.any(axis=1).sum())) < 2:
            raise SeqloomError("vocabulary.vectors has no vectors for the words of these pairs.")
        logger.info("  %d of %d pieces start from word vectors", known, len(vectors))
        return replace(self, vectors=vectors)

    def to_arrays(self) -> NamedArrays:
        arrays: NamedArrays = {} if self.vectors is None else {"vectors": self.vectors}
        for part, pairs in ((TRAIN, self.train), (VALIDATION, self.validation)):
            arrays[f"{part}.groups"] = pairs.groups
            for side, ids in (("sources", pairs.sources), ("targets", pairs.targets)):
                arrays |= {f"{part}.{side}": ids.values, f"{part}.{side}_lengths": ids.lengths}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        def pairs(part: NamedArrays) -> EncodedPairs:
            sides = [Ragged(part[side], part[f"{side}_lengths"]) for side in ("sources", "targets")]
            return EncodedPairs(sides[0], sides[1], part["groups"])

        train, validation = (pairs(under(f"{part}.", arrays)) for part in (TRAIN, VALIDATION))
        return cls(train, validation, arrays.get("vectors"))


def prepare(
    train: Sequence[Pair],
    validation: Sequence[Pair],
    text: TextParameters,
    vocabulary: VocabularyParameters,
) -> tuple[Codec, PairData]:
    rng = np.random.default_rng(0)  # the same data for every seed
    pairs, copied = mask_pairs(train, rng) if text.copy_names else (list(train), [])
    lexicon = Lexicon.fit(source for source, _ in pairs)
    pairs = make_some_casual(pairs, text.casual_share, rng)
    sources, targets = zip(*pairs, strict=True)
    tokenizer = Tokenizer.fit(sources, targets, vocabulary)
    data = _encoded(pairs, train, validation, tokenizer, text.max_length)
    habits = Habits.measure(copied, pairs, data.train.sources.lengths, data.train.targets.lengths)
    return Codec(text, tokenizer, lexicon, habits), data


def prepare_for(codec: Codec, train: Sequence[Pair], validation: Sequence[Pair]) -> PairData:
    """The ids of new pairs, for a finished model."""
    rng, text = np.random.default_rng(0), codec.settings
    pairs = mask_pairs(train, rng)[0] if codec.habits.copied else list(train)
    pairs = make_some_casual(pairs, text.casual_share, rng)
    data = _encoded(pairs, train, validation, codec.tokenizer, text.max_length)
    if (share := (data.train.targets.values == UNKNOWN).mean()) > _MOST_UNWRITABLE:
        raise SeqloomError(
            f"The starting model cannot write {share:.0%} of these targets' pieces, as its own "
            "targets never had them. Train from scratch, on its pairs and these together."
        )
    return data


def _encoded(
    pairs: Sequence[Pair],
    as_given: Sequence[Pair],
    validation: Sequence[Pair],
    tokenizer: Tokenizer,
    max_length: int,
) -> PairData:
    return PairData(
        EncodedPairs.encode(pairs, _groups(as_given), tokenizer, max_length, TRAIN),
        EncodedPairs.encode(validation, _groups(validation), tokenizer, max_length, VALIDATION),
    )


def _groups(pairs: Sequence[Pair]) -> Ids:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(source, len(numbers)) for source, _ in pairs], np.int64)
