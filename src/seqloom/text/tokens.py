"""One vocabulary for both sides of a parallel corpus: subwords, words or characters."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Self

import numpy as np
import regex
import sentencepiece

from seqloom.parameters import VocabularyParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.text.alphabet import END, START, UNKNOWN
from seqloom.text.copying import PLACEHOLDERS
from seqloom.text.lexicon import LETTER, UNSPACED
from seqloom.text.ragged import PAD, Ids, Ragged

_SPECIALS = ("<pad>", "<unk>", "<s>", "</s>")  # at PAD, UNKNOWN, START and END
_BYTES = 256
# An apostrophe or hyphen stays with its word, which saves tokens in French and English.
_WORD = rf"[ -]?{LETTER}{{1,100}}(?:['’]{LETTER}{{1,100}}){{0,3}}"
_WORDS = regex.compile(rf"{_WORD}| ?.")
_RUNS = regex.compile(rf"{_WORD}| ?{UNSPACED}{{1,100}}| ?.")  # no subword crosses these
# A merge that a small corpus shows only a few times would never be learned.
_WORDS_FOR_EACH_MERGE = 100


class Subwords:
    """SentencePiece's BPE. A character that it lacks is spelled in bytes."""

    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.pieces: list[str] = self._processor.id_to_piece(list(range(len(self._processor))))

    @classmethod
    def fit(cls, texts: Iterable[str], merges: int) -> Self:
        counts: Counter[str] = Counter()
        for chunk, count in Counter(chain.from_iterable(map(str.split, texts))).items():
            for run in _RUNS.findall(f" {chunk}"):
                counts[run] += count
        characters = len(set("".join(counts))) + 2 * len(PLACEHOLDERS)
        words = sum(count * max(1, len(run) // 4) for run, count in counts.items())
        merges = min(merges, words // _WORDS_FOR_EACH_MERGE)
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{run}\t{count}" for run, count in sorted(counts.items())),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=len(_SPECIALS) + _BYTES + characters + merges,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            user_defined_symbols=[space + slot for slot in PLACEHOLDERS for space in ("▁", "")],
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [self._processor.encode(f" {text}") for text in texts]

    def decode(self, ids: list[int]) -> str:
        return str(self._processor.decode(ids))


class Listed:
    """Whole words or single characters. One that is not listed becomes UNKNOWN."""

    def __init__(self, unit: str, pieces: list[str]) -> None:
        self.unit, self.pieces = unit, pieces
        self._ids = {piece: index for index, piece in enumerate(pieces)}

    @classmethod
    def fit(cls, texts: Iterable[str], unit: str, size: int) -> Self:
        counts = Counter(chain.from_iterable(map(cls(unit, []).cut, texts)))
        characters = sorted(piece for piece in counts if len(piece.strip()) <= 1)
        words = sorted(counts.keys() - characters, key=lambda word: (-counts[word], word))
        return cls(unit, [*_SPECIALS, *characters, *words[:size]])

    def cut(self, text: str) -> list[str]:
        return list(text) if self.unit == "characters" else _WORDS.findall(f" {text}")

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [[self._ids.get(piece, UNKNOWN) for piece in self.cut(text)] for text in texts]

    def decode(self, ids: list[int]) -> str:
        return "".join([self.pieces[index] for index in ids])


class Tokenizer:
    """Numbers the pieces that occur in targets first, so the output layer can skip the rest."""

    def __init__(self, segmenter: Subwords | Listed, order: Ids, outputs: int) -> None:
        self._segmenter, self._order, self.outputs = segmenter, order, outputs
        self._ids = np.argsort(order)

    @classmethod
    def fit(
        cls, sources: Sequence[str], targets: Sequence[str], settings: VocabularyParameters
    ) -> Self:
        texts, distinct_targets = {*sources, *targets}, list(set(targets))
        segmenter = (
            Subwords.fit(texts, settings.subwords)
            if settings.unit == "subwords"
            else Listed.fit(texts, settings.unit, settings.words)
        )
        in_targets = np.arange(len(segmenter.pieces)) < len(_SPECIALS)
        in_targets[list(set(chain.from_iterable(segmenter.encode(distinct_targets))))] = True
        return cls(segmenter, np.argsort(~in_targets, kind="stable"), int(in_targets.sum()))

    def __len__(self) -> int:
        return len(self._order)

    def encode(self, texts: Sequence[str]) -> Ragged:
        """Each text's ids, and END."""
        rows = Ragged.of([[*row, END] for row in self._segmenter.encode(list(texts))])
        return Ragged(self._ids[rows.values], rows.lengths)

    def encode_one(self, text: str) -> tuple[int, ...]:
        return tuple(self.encode([text]).values.tolist())

    def decode(self, ids: Sequence[int]) -> str:
        return self._segmenter.decode(self._order[list(ids)].tolist()).strip()

    def pieces(self, ids: Sequence[int]) -> list[str]:
        return [self._segmenter.pieces[index] for index in self._order[list(ids)]]

    def words(self) -> list[str]:
        """Each piece as a bare word, or "" for a marker or punctuation."""
        bare = (piece.lstrip(" -") for piece in self.pieces(range(len(self))))
        return [word if word[:1].isalnum() else "" for word in bare]

    def to_stored(self) -> tuple[dict[str, Any], NamedArrays]:
        document: dict[str, Any] = {"outputs": self.outputs}
        arrays: NamedArrays = {"order": self._order}
        if isinstance(self._segmenter, Subwords):
            arrays["sentencepiece"] = np.frombuffer(self._segmenter.model, np.uint8)
        else:
            document |= {"unit": self._segmenter.unit, "pieces": self._segmenter.pieces}
        return document, arrays

    @classmethod
    def from_stored(cls, document: dict[str, Any], arrays: NamedArrays) -> Self:
        segmenter = (
            Subwords(arrays["sentencepiece"].tobytes())
            if "sentencepiece" in arrays
            else Listed(document["unit"], document["pieces"])
        )
        return cls(segmenter, arrays["order"], document["outputs"])
