"""Users' own class priors."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real

import torch
from torch import Tensor

from seqloom.errors import SeqloomError, did_you_mean

Priors = str | Mapping[str, float]
OTHERS = "*"


def log_priors(priors: Priors, labels: Sequence[str], log_shares: Tensor) -> Tensor:
    """[labels], up to a constant, from "uniform", "corpus", a mapping, or "English=3,*=1"."""
    if isinstance(priors, str) and priors in ("corpus", "uniform"):
        return log_shares if priors == "corpus" else torch.zeros_like(log_shares)
    weights = _parse(priors) if isinstance(priors, str) else priors
    if not hasattr(weights, "items"):  # a pandas Series has it, and is no Mapping
        raise SeqloomError("Priors: give each label's weight, such as {'English': 5, '*': 1}.")
    for label, weight in weights.items():
        if label != OTHERS and label not in labels:
            raise SeqloomError(
                f"Priors: there is no label {label!r}. {did_you_mean(str(label), labels)}"
            )
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise SeqloomError(f"Priors: {label} needs a number of 0 or more, not {weight!r}.")
    listed = [float(weights.get(label, weights.get(OTHERS, 0))) for label in labels]
    values = torch.tensor(listed, dtype=torch.float64)
    if not values.any():
        raise SeqloomError("Priors: at least one label needs a weight above 0.")
    return (values / values.max()).log().float()


def _parse(text: str) -> dict[str, float]:
    weights = {}
    for item in text.split(","):
        label, _, weight = (part.strip() for part in item.rpartition("="))
        if label in weights:
            raise SeqloomError(f"Priors: {label} is given twice.")
        try:
            weights[label] = float(weight)
        except ValueError:
            raise SeqloomError(
                f"Priors: cannot read {item!r}. Give uniform, corpus, or weights such as "
                "'English=5,French=2,*=1'."
            ) from None
    return weights
