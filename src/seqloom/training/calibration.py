"""Joining the trained network and the language models, with weights fitted on validation rows."""

import torch
from torch import Tensor
from torch.nn import functional

from seqloom.models.ensemble import Ensemble
from seqloom.models.weights import set_weights
from seqloom.parameters import ClassifierParameters
from seqloom.storage.arrays import NamedArrays
from seqloom.text.features import Vocabulary
from seqloom.training.classification import TrainingData
from seqloom.training.cores import thread_count

# The pull towards the expected weights, which keeps a few validation rows from misleading.
_PULL = 20.0
_FAMILIAR_SHARE = 0.99


def build_ensemble(
    model: ClassifierParameters,
    vocabulary: Vocabulary,
    data: TrainingData,
    network_weights: NamedArrays,
    language_models: NamedArrays,
) -> Ensemble:
    ensemble = Ensemble(model, vocabulary)
    set_weights(ensemble.network, network_weights)
    set_weights(ensemble.language_models, language_models)
    ensemble.log_shares = data.train.log_shares()
    features, labels = data.validation.features, torch.from_numpy(data.validation.labels)
    members = len(ensemble.member_names)
    with thread_count(1):  # sums round differently with other counts
        scores = ensemble.member_scores(features)
        ensemble.weights = fit_weights(scores, labels, [1 / members] * members + [1.0])
        ensemble.usual_surprise = ensemble.surprise(scores, features).quantile(_FAMILIAR_SHARE)
        combined = ensemble.combine(scores, features)
        ensemble.sharpness = fit_weights(combined[..., None], labels, [1.0])[0]
    return ensemble


def fit_weights(scores: Tensor, labels: Tensor, expected: list[float]) -> Tensor:
    """The weights under which `scores @ weights` best predicts the labels.

    `scores` is [rows, labels, terms]. With one term, this is temperature scaling.
    """
    start = torch.tensor(expected, dtype=torch.float64)
    weights = start.clone().requires_grad_()
    scores = scores.double()
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        loss = functional.cross_entropy(scores @ weights, labels, reduction="sum")
        loss = (loss + _PULL * (weights - start).square().sum()) / len(labels)
        loss.backward()
        return loss

    optimiser.step(objective)
    return weights.detach().float()
