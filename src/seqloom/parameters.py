"""The type and range of every parameter. Their values and meanings are in conf/base."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from seqloom.errors import SeqloomError, did_you_mean


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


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
NgramOrder = Annotated[int, Field(ge=1, le=12)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class NormaliseParameters(Section):
    lowercase: bool
    max_length: int = Field(ge=1, le=10_000)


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
    layers: int = Field(ge=1, le=16)
    hidden_size: Width
    embedding: Annotated[Literal["learned", "one_hot"], AnyCase]
    embedding_size: Width
    dropout: Share
    ngram_order: NgramOrder
    language_models: bool
    language_model_order: NgramOrder
    remember_texts: bool
    prior_strength: float = Field(ge=0, le=1)


class TrainParameters(Section):
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=1)
    learning_rate: float = Field(gt=0)
    warmup: Share
    weight_decay: float = Field(ge=0)
    clip_norm: float = Field(gt=0)
    device: Annotated[Literal["auto", "cpu", "cuda", "mps"], AnyCase]
    precision: Annotated[Literal["auto", "fp32", "bf16"], AnyCase]
    threads: int = Field(ge=0, le=1024)
    checkpoint_seconds: float = Field(ge=0)


class ClassificationParameters(Section):
    name: Annotated[str, AfterValidator(_folder_name)]
    source: Annotated[str, Field(min_length=1)] | None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None
    text_column: str | None
    label_column: str | None
    seed: int = Field(ge=0, lt=2**63)
    normalise: NormaliseParameters
    split: SplitParameters
    model: ClassifierParameters
    train: TrainParameters


class ProjectParameters(Section):
    names: ClassificationParameters


def validate_parameters(raw: dict[str, Any]) -> ProjectParameters:
    """Check every key and value, and report all that is wrong in one error."""
    try:
        return ProjectParameters.model_validate(raw)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            path = [str(part) for part in problem["loc"]]
            if problem["type"] == "extra_forbidden":
                advice = did_you_mean(path[-1], _section_at(path[:-1]).model_fields)
                text = f"no such parameter. {advice}"
                path += _first_key_path(problem["input"])
            else:
                text = f"{problem['msg'].removeprefix('Value error, ')} (got {problem['input']!r})"
            problems.append(f"  {'.'.join(path)}: {text}")
        raise SeqloomError("\n".join(["Bad parameters:", *problems])) from None


def _section_at(path: list[str]) -> type[Section]:
    section: Any = ProjectParameters
    for key in path:
        section = section.model_fields[key].annotation
    return section  # type: ignore[no-any-return]


def _first_key_path(value: object) -> list[str]:
    """The rest of a dotted key whose start is unknown, so the message shows it as typed."""
    if isinstance(value, dict) and value:
        key = next(iter(value))
        return [str(key), *_first_key_path(value[key])]
    return []
