"""From the translators that the parameters name to legs."""

from pathlib import Path

from seqloom.augmenting.huggingface import HuggingFaceLeg
from seqloom.augmenting.legs import BundleLeg, Leg
from seqloom.errors import SeqloomError
from seqloom.inference.loading import bundle_in
from seqloom.parameters import AugmentationParameters
from seqloom.storage.bundle import NoSuchModelError

_UNNAMED = "augmentation.translators has no model for it."


def open_legs(parameters: AugmentationParameters, models: Path) -> dict[str, Leg]:
    """All but those to train in this run. One error tells of every leg that cannot be had."""
    legs, problems = {}, {}
    for leg in parameters.legs:
        try:
            if leg not in parameters.legs_to_train:
                legs[leg] = _open(leg, parameters, models)
        except SeqloomError as error:
            problems[leg] = str(error)
    if problems:
        raise SeqloomError(_advice(problems, parameters))
    return legs


def require_named(parameters: AugmentationParameters) -> None:
    """The part of `open_legs`' checks that takes no time."""
    named = {leg for leg, model in parameters.translators.items() if model}
    if unnamed := [
        leg for leg in parameters.legs if leg not in {*named, *parameters.legs_to_train}
    ]:
        raise SeqloomError(_advice(dict.fromkeys(unnamed, _UNNAMED), parameters))


def _open(leg: str, parameters: AugmentationParameters, models: Path) -> Leg:
    if not (model := parameters.translators.get(leg)):
        raise SeqloomError(_UNNAMED)
    path = Path(model).expanduser()
    is_folder = (path / "config.json").is_file()
    if is_folder or _is_hub_name(model):
        source = str(path) if is_folder else model
        return HuggingFaceLeg(source, leg, parameters.prefixes.get(leg), parameters.device)
    try:
        return BundleLeg(bundle_in(models, model, "translator"), parameters.device)
    except NoSuchModelError as error:
        raise SeqloomError(str(error).partition("\n")[0]) from error  # without its advice


def _is_hub_name(model: str) -> bool:
    owner, *rest = model.split("/")
    return len(rest) == 1 and owner[:1].isalnum() and not Path(model).exists()


def _advice(problems: dict[str, str], parameters: AugmentationParameters) -> str:
    lines = [f"No translator for {leg}. {problem}" for leg, problem in problems.items()]
    lines.append("To train your own, from sentence pairs with the languages in the order shown:")
    renamed = []
    for leg in problems:
        name = parameters.translators.get(leg)
        if not name or Path(name).name != name:
            name = leg
            renamed.append(f"augmentation.translators.{leg}={leg}")
        # One file serves both directions.
        is_reversed = leg.startswith(f"{parameters.language}-")
        order = "-".join(reversed(leg.split("-"))) if is_reversed else leg
        lines.append(
            f"  seqloom run --pipeline=translation --params translation.name={name},"
            f"translation.source={order}.tsv{',translation.reverse=true' * is_reversed}"
        )
    if renamed:
        lines.append(f"Then run this again with --params {','.join(renamed)}")
    return "\n".join(lines)
