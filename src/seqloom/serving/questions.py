"""What each endpoint takes, which model answers it, and how much work that is."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import Field

from seqloom.inference import vector_answers
from seqloom.inference.classifier import Classification, TextClassifier
from seqloom.inference.segmentation import Segmentation, Segmenter
from seqloom.inference.tagger import EntityTagger, Tagged
from seqloom.inference.translator import Attention, Translated, Translator
from seqloom.inference.word_vectors import MAX_TOP, WordVectors
from seqloom.parameters import MAX_BUDGET, AnyCase, Search
from seqloom.serving.limits import MAX_BEAM, MAX_CHARACTERS, MAX_DICTIONARY_LINES, MAX_TEXTS
from seqloom.text.segmenting.tags import Mode
from seqloom.validation import Section

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Name = Annotated[str, Field(max_length=200, description="A name that /v1/models lists.")]
SEGMENTER = "segmenter"  # a kind of model that needs no training


class Question(Section):
    kind: ClassVar[str]
    result: ClassVar[Any] = dict[str, Any]

    model: Name
    texts: list[Text] = Field(max_length=MAX_TEXTS, fail_fast=True)

    @abstractmethod
    def answer(self, model: Any, texts: list[str]) -> Sequence[object]:
        """One result for each text. They may be those of other requests with the same options."""

    def work(self, model: Any) -> list[float]:
        """For each text, in the units of `limits`."""
        return [1 + len(text) / 10 for text in self.texts]

    def options(self) -> tuple[object, ...]:
        return type(self), *(value for name, value in vars(self).items() if name != "texts")


class Classify(Question):
    """The likeliest labels of each text."""

    kind = "classifier"
    result = Classification

    model: Name = "names"
    top: int = Field(3, ge=1)
    priors: str | dict[str, float] | None = None

    def answer(self, model: TextClassifier, texts: list[str]) -> Sequence[object]:
        return model.classify(texts, self.top, self.priors)

    def work(self, model: TextClassifier) -> list[float]:
        return [each + min(self.top, len(model.labels)) / 2 for each in super().work(model)]


class Translate(Question):
    """The best translations of each text. An option that is left out has the model's own value."""

    kind = "translator"
    result = Translated

    model: Name = "translation"
    search: Annotated[Search, AnyCase] | None = None
    beam: int | None = Field(None, ge=1, le=MAX_BEAM)
    n_best: int = Field(1, ge=1, le=MAX_BEAM)
    length_penalty: float | None = Field(None, ge=0, le=2)
    budget: int | None = Field(None, ge=1, le=MAX_BUDGET)
    batch_size: int | None = Field(None, ge=1)

    def answer(self, model: Translator, texts: list[str]) -> Sequence[object]:
        return model.translate(texts, **self.model_dump(exclude={"model", "texts"}))

    def work(self, model: Translator) -> list[float]:
        usual = model.defaults
        width = max(self.beam or usual.beam, self.n_best)
        if (self.search or usual.method) == "exhaustive":
            width += (self.budget or usual.budget) // 20  # a sentence has about 20 characters
        return [1 + len(text) * width for text in self.texts]


class Attend(Question):
    """Where a translator looks as it writes its best translation of each sentence."""

    kind = "translator"
    result = Attention

    model: Name = "translation"

    def answer(self, model: Translator, texts: list[str]) -> Sequence[object]:
        return [{"text": text, "sentences": model.attention(text)} for text in texts]

    def work(self, model: Translator) -> list[float]:
        return [1 + len(text) * 10 * model.defaults.beam for text in self.texts]


class Segment(Question):
    """The words of each Chinese text. It needs no model, and `userdict` is a dictionary's lines."""

    kind = SEGMENTER
    result = Segmentation

    model: Name | None = None  # type: ignore[assignment]
    mode: Annotated[Mode, AnyCase] = "precise"
    pos: bool = False
    traditional: bool = False
    userdict: list[Annotated[str, Field(max_length=200)]] = Field(
        default_factory=list, max_length=MAX_DICTIONARY_LINES, fail_fast=True
    )

    def answer(self, model: None, texts: list[str]) -> Sequence[object]:
        segmenter = _segmenter(tuple(self.userdict), self.traditional)
        return segmenter.segment(texts, self.mode, self.pos)


@lru_cache(maxsize=4)
def _segmenter(userdict: tuple[str, ...], traditional: bool) -> Segmenter:
    return Segmenter(userdict or None, traditional)


class Entities(Question):
    """The named entities of each text."""

    kind = "tagger"
    result = Tagged

    model: Name = "entities"

    def answer(self, model: EntityTagger, texts: list[str]) -> Sequence[object]:
        return model.entities(texts)


class Lookup(Question):
    """The vector of each word."""

    kind = "vectors"

    model: Name = "embeddings"

    def answer(self, model: WordVectors, texts: list[str]) -> Sequence[object]:
        return vector_answers.lookup(model, texts)


class Sentence(Lookup):
    """The vector of each text, made from its words'."""

    def answer(self, model: WordVectors, texts: list[str]) -> Sequence[object]:
        return vector_answers.sentence(model, texts)


class Similarity(Lookup):
    """The cosine of the two parts of each text, which a tab separates."""

    def answer(self, model: WordVectors, texts: list[str]) -> Sequence[object]:
        return vector_answers.similarity(model, texts)


class Neighbours(Lookup):
    """The nearest words of each word."""

    top: int = Field(10, ge=1, le=MAX_TOP)

    def answer(self, model: WordVectors, texts: list[str]) -> Sequence[object]:
        return vector_answers.neighbours(model, texts, self.top)

    def work(self, model: WordVectors) -> list[float]:
        return [4 * self.top + len(model.words) / 4000] * len(self.texts)


class Analogy(Neighbours):
    """For each text "A B C", the words that are to C as B is to A."""

    def answer(self, model: WordVectors, texts: list[str]) -> Sequence[object]:
        return vector_answers.analogy(model, texts, self.top)


QUESTIONS: dict[str, type[Question]] = {
    "classify": Classify,
    "translate": Translate,
    "attention": Attend,
    "segment": Segment,
    "entities": Entities,
    "vectors/lookup": Lookup,
    "vectors/neighbours": Neighbours,
    "vectors/analogy": Analogy,
    "vectors/sentence": Sentence,
    "vectors/similarity": Similarity,
}
