"""Checking nested settings against their types, with one message for all that is wrong."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from seqloom.errors import SeqloomError, did_you_mean


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


Checked = TypeVar("Checked", bound=Section)


def validated(section: type[Checked], raw: dict[str, Any], under: str = "") -> Checked:
    """Check every key and value, and report all that is wrong in one error."""
    try:
        return section.model_validate(raw)
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            path = [str(part) for part in problem["loc"]]
            if problem["type"] == "extra_forbidden":
                advice = did_you_mean(path[-1], _section_at(section, path[:-1]).model_fields)
                text = f"no such parameter. {advice}"
                path += _first_key_path(problem["input"])
            else:
                text = problem["msg"].removeprefix("Value error, ")
                if not isinstance(problem["input"], dict):
                    text += f" (got {problem['input']!r})"
            problems.append(f"  {'.'.join(filter(None, [under, *path]))}: {text}")
        raise SeqloomError("\n".join(["Bad parameters:", *problems])) from None


def _section_at(section: Any, path: list[str]) -> type[Section]:
    for key in path:
        section = section.model_fields[key].annotation
    return section  # type: ignore[no-any-return]


def _first_key_path(value: object) -> list[str]:
    """The rest of a dotted key whose start is unknown, so the message shows it as typed."""
    if isinstance(value, dict) and value:
        key = next(iter(value))
        return [str(key), *_first_key_path(value[key])]
    return []


def flattened(nested: dict[str, Any]) -> dict[str, Any]:
    """With keys such as train.epochs."""
    flat: dict[str, Any] = {}
    for key, value in nested.items():
        inner = flattened(value) if isinstance(value, dict) else {"": value}
        flat |= {f"{key}.{rest}".rstrip("."): each for rest, each in inner.items()}
    return flat
