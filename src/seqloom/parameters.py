"""The type and range of every parameter. Their values and meanings are in conf/base."""

import codecs
import re
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from seqloom.validation import Section, validated


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


def _whole(value: object) -> object:
    """YAML reads 1e8 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _listed(value: object) -> object:
    """--params cannot give a list, so "100 400" is one."""
    if isinstance(value, str):
        return [int(word) if word.isdecimal() else word for word in value.split()]
    return [value] if isinstance(value, int) else value


def _known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise ValueError("is not the name of an encoding") from None
    return name


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise ValueError("must be at most 100 letters, digits, '_', '-' and '.'")
    return name


AnyCase = BeforeValidator(_lower)
Cell = Literal["rnn", "lstm", "gru"]
Share = Annotated[float, Field(ge=0, lt=1)]
Width = Annotated[int, Field(ge=1, le=4096)]
Depth = Annotated[int, Field(ge=1, le=16)]
Ratio = Annotated[float, Field(ge=0, le=1)]
Score = Literal["none", "location", "additive", "general", "dot", "scaled_dot"]
Weighting = Literal["soft", "argmax", "sample"]
Search = Literal["greedy", "beam", "exhaustive"]
Device = Annotated[Literal["auto", "cpu", "cuda", "mps"], AnyCase]
MAX_BEAM, MAX_BUDGET, MAX_VARIANTS = 10_000, 100_000, 32
Encoding = Annotated[str, AfterValidator(_known_encoding)]
FilePath = Annotated[str, Field(min_length=1)]
NgramOrder = Annotated[int, Field(ge=1, le=12)]


class NormaliseParameters(Section):
    lowercase: bool
    max_length: int = Field(ge=1, le=10_000)
    simplify: bool = False


class SplitParameters(Section):
    test: int = Field(ge=1)
    validation: int = Field(ge=1)

    @model_validator(mode="after")
    def _leaves_training_rows(self) -> Self:
        if self.test + self.validation >= 100:
            raise ValueError("test and validation are percentages, and must sum to under 100")
        return self


class ClassifierParameters(Section):
    encoder: Annotated[Literal["recurrent", "ngrams", "both"], AnyCase]
    cell: Annotated[Cell, AnyCase]
    bidirectional: bool
    layers: Depth
    hidden_size: Width
    embedding: Annotated[Literal["learned", "one_hot"], AnyCase]
    embedding_size: Width
    dropout: Share
    ngram_order: NgramOrder
    language_models: bool
    language_model_order: NgramOrder
    remember_texts: bool
    prior_strength: Ratio
    embedding_dropout: Share = 0
    word_ngram_order: int = Field(0, ge=0, le=12)
    ngram_weights: Annotated[Literal["counts", "evidence"], AnyCase] = "counts"
    balance_labels: bool = False


class LoopParameters(Section):
    epochs: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    warmup: Share
    weight_decay: float = Field(ge=0)
    clip_norm: float = Field(gt=0)
    device: Device
    precision: Annotated[Literal["auto", "fp32", "bf16"], AnyCase]
    threads: int = Field(ge=0, le=1024)
    checkpoint_seconds: float = Field(ge=0)
    processes: int = Field(1, ge=1, le=256)


class TrainParameters(LoopParameters):
    batch_size: int = Field(ge=1)
    max_epoch_steps: int | None = Field(1000, ge=1)


class TaskParameters(Section):
    name: Annotated[str, AfterValidator(_folder_name)]
    source: FilePath | None
    encoding: Encoding | None
    seed: int = Field(ge=0, lt=2**63)


class OwnSplit(Section):
    validation_source: FilePath | None = None
    test_source: FilePath | None = None


class ModelParameters(TaskParameters):
    start_from: FilePath | None = None


class ClassificationParameters(ModelParameters, OwnSplit):
    text_column: str | None
    label_column: str | None
    userdict: FilePath | None = None
    userdict_encoding: Encoding | None = None
    length_coverage: float = Field(1, gt=0, le=1)
    augmented: FilePath | None = None
    normalise: NormaliseParameters
    split: SplitParameters
    model: ClassifierParameters
    train: TrainParameters


class PairSplitParameters(SplitParameters):
    widen_to: int = Field(ge=0)


class TextParameters(Section):
    max_length: int = Field(ge=8, le=2048)
    split_sentences: bool
    copy_names: bool
    casual_share: Share


class VocabularyParameters(Section):
    unit: Annotated[Literal["subwords", "words", "characters"], AnyCase]
    subwords: int = Field(ge=0, le=200_000)
    words: int = Field(ge=0, le=200_000)
    vectors: Annotated[str, Field(min_length=1)] | None = None

    @model_validator(mode="after")
    def _vectors_need_words(self) -> Self:
        if self.vectors and self.unit != "words":
            raise ValueError("vectors are of whole words: also set unit to words")
        return self


class Seq2SeqModelParameters(Section):
    architecture: Annotated[Literal["transformer", "rnn", "lstm", "gru"], AnyCase]
    width: Width
    dropout: Share | None
    encoder_layers: Depth | None
    decoder_layers: Depth | None
    # Transformer
    heads: int = Field(ge=1)
    feed_forward: int = Field(ge=1, le=16_384)
    # Recurrent
    bidirectional: bool
    self_attention: bool
    attention: Annotated[Score, AnyCase]
    attention_weights: Annotated[Weighting, AnyCase]

    @property
    def layers(self) -> tuple[int, int]:
        """Of the encoder and of the decoder."""
        encoder, decoder = (3, 2) if self.architecture == "transformer" else (1, 1)
        return self.encoder_layers or encoder, self.decoder_layers or decoder

    @model_validator(mode="after")
    def _fits_the_architecture(self) -> Self:
        if self.architecture == "transformer":
            if self.width % (2 * self.heads):
                raise ValueError("width must be a multiple of twice the heads")
            recurrent = (self.bidirectional, self.self_attention, self.attention)
            if (*recurrent, self.attention_weights) != (True, False, "general", "soft"):
                raise ValueError(
                    "bidirectional, self_attention, attention and attention_weights "
                    "shape a recurrent model: also set architecture to rnn, lstm or gru"
                )
        elif self.bidirectional and self.width % 2:
            raise ValueError("width must be even, as the two directions share it")
        elif self.attention == "none" and self.attention_weights != "soft":
            raise ValueError("attention is none, so there are no weights to make hard")
        return self


class Seq2SeqTrainParameters(LoopParameters):
    epochs: int | None = Field(ge=1)  # type: ignore[assignment]  # settled before the loop runs
    batch_tokens: int = Field(ge=1)
    label_smoothing: Share
    teacher_forcing: Ratio
    final_teacher_forcing: Ratio | None
    cuda_graphs: bool = True


class SearchParameters(Section):
    method: Annotated[Search, AnyCase]
    beam: int = Field(ge=1, le=MAX_BEAM)
    length_penalty: float = Field(ge=0, le=2)
    budget: int = Field(ge=1, le=MAX_BUDGET)


class Seq2SeqParameters(ModelParameters, OwnSplit):
    source_column: str | None
    target_column: str | None
    reverse: bool
    split: PairSplitParameters
    text: TextParameters
    vocabulary: VocabularyParameters
    model: Seq2SeqModelParameters
    train: Seq2SeqTrainParameters
    search: SearchParameters


class RunningTextParameters(Section):
    words: Annotated[Literal["auto", "unicode", "whitespace", "fil9"], AnyCase]
    lowercase: bool
    segmenter: Annotated[Literal["auto", "jieba", "none"], AnyCase]


class WordListParameters(Section):
    min_count: int = Field(ge=1)
    max_words: int = Field(ge=2, le=20_000_000)


class VectorModelParameters(Section):
    architecture: Annotated[Literal["skipgram", "cbow"], AnyCase]
    dimensions: int = Field(ge=2, le=1024)
    subwords: bool
    min_ngram: NgramOrder
    max_ngram: NgramOrder
    buckets: int = Field(ge=1, le=100_000_000)

    @model_validator(mode="after")
    def _has_ngrams(self) -> Self:
        if self.min_ngram > self.max_ngram:
            raise ValueError("min_ngram must not be above max_ngram")
        return self


class VectorTrainParameters(Section):
    engine: Annotated[Literal["seqloom", "gensim"], AnyCase]
    epochs: int | None = Field(ge=1)
    learning_rate: float = Field(gt=0)
    window: int = Field(ge=1, le=1000)
    negatives: int = Field(ge=1, le=100)
    negative_exponent: float = Field(ge=-1, le=1)
    subsample: Share | None
    threads: int = Field(ge=0, le=1024)


class EmbeddingsParameters(ModelParameters):
    max_bytes: Annotated[int, Field(ge=1), BeforeValidator(_whole)] | None
    text: RunningTextParameters
    vocabulary: WordListParameters
    model: VectorModelParameters
    train: VectorTrainParameters


class TaggerSplitParameters(SplitParameters):
    validation_beside_test: int = Field(ge=1, le=99)


class TaggerModelParameters(Section):
    cell: Annotated[Cell, AnyCase]
    layers: Depth
    hidden_size: Width
    embedding_size: Width
    dropout: Share


class TaggerTrainParameters(LoopParameters):
    epochs: int | None = Field(ge=1)  # type: ignore[assignment]  # settled before the loop runs
    batch_characters: int = Field(ge=1)


class TaggerParameters(ModelParameters, OwnSplit):
    userdict: FilePath | None
    userdict_encoding: Encoding | None
    split: TaggerSplitParameters
    model: TaggerModelParameters
    train: TaggerTrainParameters


class TrialParameters(Section):
    sizes: Annotated[list[Annotated[int, Field(ge=10)]], BeforeValidator(_listed)]
    seeds: int = Field(ge=0, le=100)

    @model_validator(mode="after")
    def _has_a_spread(self) -> Self:
        if self.seeds == 1:
            raise ValueError("one seed gives no interval: set seeds to 2 or more, or to 0")
        return self


LegName = Annotated[str, Field(pattern=r"^\w+-\w+$")]
Pivot = Annotated[str, Field(pattern=r"^\w+(-\w+){0,7}$")]


class AugmentationParameters(TaskParameters, OwnSplit):
    text_column: str | None
    label_column: str | None
    language: str = Field(pattern=r"^\w+$")
    pivots: Annotated[list[Pivot], Field(min_length=1, max_length=32), BeforeValidator(_listed)]
    translators: dict[LegName, FilePath | None]
    prefixes: dict[LegName, str]
    pairs: FilePath | None
    pairs_epochs: int | None = Field(ge=1)
    variants: int = Field(ge=1, le=MAX_VARIANTS)
    method: Annotated[Literal["n_best", "sample"], AnyCase]
    beam: int = Field(ge=1, le=64)
    temperature: float = Field(ge=0.01, le=10)
    top_k: int = Field(ge=1, le=1000)
    piece_bytes: int = Field(ge=1)
    batch_size: int | None = Field(ge=1)
    device: Device
    min_similarity: Ratio
    balance: bool
    trial: TrialParameters
    model: dict[str, Any]
    train: dict[str, Any]

    @property
    def routes(self) -> dict[str, list[str]]:
        """The legs of each pivot: for en-fr from zh, they are zh-en, en-fr and fr-zh."""
        stops = {pivot: [self.language, *pivot.split("-"), self.language] for pivot in self.pivots}
        return {pivot: ["-".join(leg) for leg in pairwise(each)] for pivot, each in stops.items()}

    @property
    def legs(self) -> list[str]:
        return list({leg: None for route in self.routes.values() for leg in route})

    @property
    def legs_to_train(self) -> list[str]:
        """From `pairs`, which serve the first pivot."""
        first, *rest = self.routes[self.pivots[0]]
        both = (first, *rest) if self.pairs and len(rest) == 1 else ()
        return [leg for leg in both if not self.translators.get(leg)]

    def classifier(self, reviews: ClassificationParameters) -> ClassificationParameters:
        """What `reviews` would do with this run's source."""
        usual = reviews.model_dump()
        own = self.model_dump(include=set(usual))
        own |= {"model": usual["model"] | self.model, "train": usual["train"] | self.train}
        own |= {"augmented": None, "start_from": None}
        return validated(ClassificationParameters, usual | own, under="augmentation")

    @model_validator(mode="after")
    def _legs_lead_somewhere(self) -> Self:
        for leg in self.legs:
            if len(set(leg.split("-"))) == 1:
                raise ValueError(f"language and pivots give the leg {leg}, within one language")
        return self


class ProjectParameters(Section):
    names: ClassificationParameters
    translation: Seq2SeqParameters
    dates: Seq2SeqParameters
    embeddings: EmbeddingsParameters
    reviews: ClassificationParameters
    entities: TaggerParameters
    augmentation: AugmentationParameters

    @model_validator(mode="after")
    def _names_are_not_analysed(self) -> Self:
        if self.names.userdict or self.names.augmented or self.names.length_coverage < 1:
            raise ValueError("userdict, augmented and length_coverage are for reviews, not names")
        return self


def validate_parameters(raw: dict[str, Any]) -> ProjectParameters:
    project = validated(ProjectParameters, raw)
    project.augmentation.classifier(project.reviews)
    return project
