"""A trained entity tagger, ready to answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, Self, cast, overload

import numpy as np
from typing_extensions import TypedDict

from seqloom.decoding.viterbi import best_tags
from seqloom.inference.placement import Placement, is_large
from seqloom.inference.texts import chunks, is_one_text
from seqloom.models.tagger import TaggerNetwork
from seqloom.models.weights import get_weights, set_weights, to_be_loaded
from seqloom.parameters import TaggerModelParameters
from seqloom.storage.arrays import under
from seqloom.storage.bundle import Bundle, refusing_damage
from seqloom.text.character_features import TaggerVocabulary
from seqloom.text.character_map import code_points
from seqloom.text.normalise import plain_characters
from seqloom.text.spans import INSIDE, OUTSIDE, Span, has_role, to_spans
from seqloom.training.cores import among_cores, slices

KIND = "tagger"
MIN_SLICE = 64  # texts, below which a second thread gains nothing


class Entity(TypedDict):
    text: str
    start: int
    end: int
    type: str


class Tagged(TypedDict):
    text: str
    entities: list[Entity]


@dataclass(frozen=True, repr=False)
class EntityTagger:
    """Finds spans of its `types` with `entities`."""

    settings: TaggerModelParameters
    vocabulary: TaggerVocabulary
    network: TaggerNetwork
    manifest: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    _placement: Placement[TaggerNetwork] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_placement", Placement(self.network, self.device))

    def __repr__(self) -> str:
        name, version = self.manifest.get("name"), self.manifest.get("version")
        return f"<EntityTagger {name} {version}, {len(self.types)} types>"

    @property
    def types(self) -> list[str]:
        return list(self.vocabulary.types)

    @overload
    def entities(self, texts: str) -> Tagged: ...  # type: ignore[overload-overlap]

    @overload
    def entities(self, texts: Iterable[str]) -> list[Tagged]: ...

    def entities(self, texts: str | Iterable[str]) -> Tagged | list[Tagged]:
        """The entities of one text or of each of several, in order. They never overlap."""
        if is_one_text(texts):
            return self.entities([cast(str, texts)])[0]
        return [
            {
                "text": text,
                "entities": [
                    {"text": text[start:end], "start": start, "end": end, "type": kind}
                    for start, end, kind in spans
                ],
            }
            for chunk in chunks(texts)
            for text, spans in zip(chunk, self._spans(chunk), strict=True)
        ]

    def _spans(self, texts: list[str]) -> Iterable[list[Span]]:
        find = partial(self._slice_spans, is_large=is_large(texts))
        return chain(*among_cores(find, slices(texts, MIN_SLICE)))

    def _slice_spans(self, texts: list[str], is_large: bool) -> list[list[Span]]:
        plain = [plain_characters(text) for text in texts]
        lengths = np.array([len(text) for text in plain], np.int64)
        with self._placement.network(is_large) as network:
            scores = network.predict(self.vocabulary.encode(plain), lengths)
        # No entity crosses the end of a line, or has a space at either end.
        points, tags = code_points("".join(plain)), np.arange(scores.shape[1])
        scores[np.ix_(points == ord("\n"), tags != OUTSIDE)] = -np.inf
        scores[np.ix_(points == ord(" "), (tags != OUTSIDE) & ~has_role(tags, INSIDE))] = -np.inf
        best = best_tags(scores, lengths, self.network.crf.transitions().detach().numpy())
        return to_spans(best, lengths, self.vocabulary.types)

    def to_bundle(self) -> Bundle:
        vocabulary, keys = self.vocabulary.to_stored()
        model = {"settings": self.settings.model_dump(), "vocabulary": vocabulary}
        weights = {f"network.{name}": array for name, array in get_weights(self.network).items()}
        return Bundle({"kind": KIND} | self.manifest, model, weights | keys)

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str | None = None) -> Self:
        with refusing_damage(bundle.folder):
            settings = TaggerModelParameters(**bundle.model["settings"])
            vocabulary = TaggerVocabulary.from_stored(bundle.model["vocabulary"], bundle.weights)
            with to_be_loaded():
                network = TaggerNetwork(settings, vocabulary)
            set_weights(network, under("network.", bundle.weights))
            return cls(settings, vocabulary, network, bundle.manifest, device)
