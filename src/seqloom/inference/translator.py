"""A trained encoder-decoder, ready to translate."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NotRequired, Self, Unpack, cast, overload

import numpy as np
import torch
from torch import Tensor
from typing_extensions import TypedDict

from seqloom.decoding.hypotheses import Hypothesis
from seqloom.decoding.sampling import Sampler, Sampling, sample
from seqloom.decoding.search import Outcome, beam_width, search
from seqloom.errors import SeqloomError
from seqloom.inference.joining import Translation, join
from seqloom.inference.placement import Placement
from seqloom.inference.texts import chunks, is_one_text
from seqloom.models.architectures import build_model
from seqloom.models.devices import batch_for, to_device
from seqloom.models.seq2seq import Seq2Seq, State, shifted
from seqloom.models.weights import get_weights, set_weights, to_be_loaded
from seqloom.parameters import MAX_BEAM, Search, SearchParameters, Seq2SeqModelParameters
from seqloom.storage.arrays import under
from seqloom.storage.bundle import Bundle, refusing_damage
from seqloom.text.alphabet import END
from seqloom.text.batching import prediction_batches
from seqloom.text.codec import Codec, Segment
from seqloom.text.ragged import Ids, Ragged
from seqloom.training.cores import among_cores
from seqloom.validation import validated

KIND = "translator"
# Hypotheses x source tokens in one batch: about 128 everyday sentences at a beam of 5.
_BATCH_WORK = 8192
Source = tuple[int, ...]
# From a batch of sources, their encoding and their translations' length limits.
Finder = Callable[[Seq2Seq, list[Source], State, Tensor], list[Outcome]]


class Options(TypedDict, total=False):
    beam: int | None
    n_best: int
    length_penalty: float | None
    budget: int | None
    batch_size: int | None


class Translated(TypedDict):
    """`translations` is best first. The other keys are there only when they apply."""

    text: str
    translations: list[Translation]
    unknown: NotRequired[str]  # characters that the model never saw
    budget_exceeded: NotRequired[bool]  # exhaustive search stopped before it had its proof


class Alignment(TypedDict):
    source: list[str]
    target: list[str]
    weights: list[list[float]]  # [target, source]


class Attention(TypedDict):
    text: str
    sentences: list[Alignment]


@dataclass(frozen=True, repr=False)
class Translator:
    """Translates with `translate`, and shows where it looked with `attention`."""

    codec: Codec
    settings: Seq2SeqModelParameters
    model: Seq2Seq
    defaults: SearchParameters
    manifest: dict[str, Any] = field(default_factory=dict)
    device: str | None = None
    _placement: Placement[Seq2Seq] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_placement", Placement(self.model, self.device))

    def __repr__(self) -> str:
        name, version = self.manifest.get("name"), self.manifest.get("version")
        return f"<Translator {name} {version}, {self.settings.architecture}>"

    @overload
    def translate(  # type: ignore[overload-overlap]
        self, texts: str, search: Search | None = None, **options: Unpack[Options]
    ) -> Translated: ...

    @overload
    def translate(
        self, texts: Iterable[str], search: Search | None = None, **options: Unpack[Options]
    ) -> list[Translated]: ...

    def translate(
        self,
        texts: str | Iterable[str],
        search: Search | None = None,
        *,
        beam: int | None = None,
        n_best: int = 1,
        length_penalty: float | None = None,
        budget: int | None = None,
        batch_size: int | None = None,
    ) -> Translated | list[Translated]:
        """Up to `n_best` translations of one text, or of each of several.

        `search` is greedy, beam or exhaustive. It, `beam`, `length_penalty` and `budget` default
        to the bundle's. `batch_size` caps the sentences that are searched together.
        """
        given = {"method": search, "beam": beam, "length_penalty": length_penalty, "budget": budget}
        chosen = {name: value for name, value in given.items() if value is not None}
        settings = validated(SearchParameters, self.defaults.model_dump() | chosen)
        if not isinstance(n_best, int) or not 1 <= n_best <= MAX_BEAM:
            raise SeqloomError(f"n_best must be from 1 to {MAX_BEAM:,}, not {n_best!r}.")
        if batch_size is not None and (not isinstance(batch_size, int) or batch_size < 1):
            raise SeqloomError(f"batch_size must be 1 or more, not {batch_size!r}.")
        if settings.method == "greedy" and n_best > 1:
            raise SeqloomError("Greedy search finds one translation. For more, use beam search.")

        results = []
        is_one = is_one_text(texts)
        for chunk in chunks([cast(str, texts)] if is_one else texts):
            segmented, sources = self._segmented(chunk)
            outcomes = self.search_ids(sources, settings, n_best, batch_size)
            for text, segments in zip(chunk, segmented, strict=True):
                results.append(self._result(text, segments, outcomes, n_best))
        return results[0] if is_one else results

    def search_ids(
        self,
        sources: list[Source],
        settings: SearchParameters,
        n_best: int = 1,
        batch_size: int | None = None,
    ) -> dict[Source, Outcome]:
        def find(
            model: Seq2Seq, batch: list[Source], start: State, limits: Tensor
        ) -> list[Outcome]:
            spells = [self.codec.speller(source) for source in batch] if n_best > 1 else []
            return search(model, start, limits, settings, n_best, spells)

        return self._in_batches(find, sources, beam_width(settings, n_best), batch_size)

    def sample(self, texts: list[str], sampling: Sampling) -> list[str]:
        """A translation of each text, drawn at random."""

        def draw(
            model: Seq2Seq, batch: list[Source], start: State, limits: Tensor
        ) -> list[Outcome]:
            return sample(model, start, limits, Sampler(sampling, batch))

        segmented, sources = self._segmented(texts)
        outcomes = self._in_batches(draw, sources, width=1)
        return [join(self.codec, segments, outcomes, 1)[0]["text"] for segments in segmented]

    def _segmented(self, texts: list[str]) -> tuple[list[list[Segment]], list[Source]]:
        segmented = [self.codec.segments(text) for text in texts]
        return segmented, list({s.ids: None for segments in segmented for s in segments if s.ids})

    def _in_batches(
        self, find: Finder, sources: list[Source], width: int, batch_size: int | None = None
    ) -> dict[Source, Outcome]:
        encoded = Ragged.of(sources)
        with self._placement.network(len(encoded.values) * width >= _BATCH_WORK) as model:
            device = model.embedding.device

            @torch.inference_mode()
            def outcomes(rows: Ids) -> list[tuple[Source, Outcome]]:
                batch, ids = [sources[row] for row in rows], encoded.take(rows)
                start = model.start(to_device(ids.padded(), device))
                limits = torch.from_numpy(self.codec.length_limits(ids.lengths))
                return list(zip(batch, find(model, batch, start, limits), strict=True))

            size = batch_for(device, _BATCH_WORK) // width
            batches = list(prediction_batches(encoded.lengths, size, batch_size))
            return dict(chain.from_iterable(among_cores(outcomes, batches)))

    @overload
    def attention(self, text: str) -> list[Alignment]: ...  # type: ignore[overload-overlap]

    @overload
    def attention(self, text: Iterable[str]) -> list[list[Alignment]]: ...

    def attention(self, text: str | Iterable[str]) -> list[Alignment] | list[list[Alignment]]:
        """Where the model looks as it writes its best translation, for each sentence of a text.

        Empty for a model with no attention. Several texts give a list of those.
        """
        texts = chunks([cast(str, text)] if is_one_text(text) else text)
        found = [self._attention(each) for chunk in texts for each in chunk]
        return found[0] if is_one_text(text) else found

    def _attention(self, text: str) -> list[Alignment]:
        segments = [segment for segment in self.codec.segments(text) if segment.ids]
        outcomes = self.search_ids([segment.ids for segment in segments], self.defaults)
        found = [self._alignment(s, outcomes[s.ids].hypotheses[0]) for s in segments]
        return [alignment for alignment in found if alignment]

    @torch.inference_mode()
    def _alignment(self, segment: Segment, best: Hypothesis) -> Alignment | None:
        target = best.tokens if best.truncated else (*best.tokens, END)
        weights = self.model.alignment(torch.tensor([segment.ids]), shifted(torch.tensor([target])))
        if weights is None:
            return None
        return {
            "source": self.codec.pieces_of(segment, segment.ids),
            "target": self.codec.pieces_of(segment, target),
            "weights": np.round(weights[0].double().numpy(), 4).tolist(),
        }

    def _result(
        self, text: str, segments: list[Segment], outcomes: dict[Source, Outcome], n_best: int
    ) -> Translated:
        result: Translated = {
            "text": text,
            "translations": join(self.codec, segments, outcomes, n_best),
        }
        if unknown := "".join(dict.fromkeys("".join([s.unknown for s in segments]))):
            result["unknown"] = unknown
        if any(outcomes[segment.ids].budget_exceeded for segment in segments if segment.ids):
            result["budget_exceeded"] = True
        return result

    def to_bundle(self) -> Bundle:
        codec, arrays = self.codec.to_stored()
        model = {
            "codec": codec,
            "settings": self.settings.model_dump(),
            "search": self.defaults.model_dump(),
        }
        weights = {f"network.{name}": array for name, array in get_weights(self.model).items()}
        return Bundle({"kind": KIND} | self.manifest, model, weights | arrays)

    @classmethod
    def from_bundle(cls, bundle: Bundle, device: str | None = None) -> Self:
        with refusing_damage(bundle.folder):
            codec = Codec.from_stored(bundle.model["codec"], bundle.weights)
            settings = Seq2SeqModelParameters(**bundle.model["settings"])
            with to_be_loaded():
                model = build_model(settings, codec)
            set_weights(model, under("network.", bundle.weights))
            defaults = SearchParameters(**bundle.model["search"])
            return cls(codec, settings, model.eval(), defaults, bundle.manifest, device)
