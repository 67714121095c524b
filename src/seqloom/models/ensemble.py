"""The whole classifier: the network and the language models, weighed into one score."""

import torch
from torch import Tensor, nn

from seqloom.models.classifier import ClassifierNetwork
from seqloom.models.language_model import log_likelihood
from seqloom.parameters import ClassifierParameters
from seqloom.text.features import Features, Vocabulary

# A text this much more surprising than usual counts as wholly unfamiliar.
_FADE_NATS = 0.5


class Ensemble(nn.Module):
    log_shares: Tensor  # [labels]: of the training rows
    weights: Tensor  # [members + 1]: the last one is for `log_shares`
    usual_surprise: Tensor  # nearly all validation rows have less
    sharpness: Tensor  # makes up for the confidence that the weakened priors take away

    def __init__(self, model: ClassifierParameters, vocabulary: Vocabulary) -> None:
        super().__init__()
        labels = len(vocabulary.labels)
        self.network = ClassifierNetwork(model, vocabulary)
        self.prior_strength = 0 if model.balance_labels else model.prior_strength
        self.views = vocabulary.language_model_views
        self.language_models = nn.Module()
        for view in self.views:
            table = torch.empty(len(vocabulary.indexes[view]), labels)
            self.language_models.register_buffer(view, table)
        self.member_names = [*self.network.members, *(f"{v} language model" for v in self.views)]
        self.register_buffer("log_shares", torch.zeros(labels))
        self.register_buffer("usual_surprise", torch.zeros(()))
        self.register_buffer("sharpness", torch.ones(()))
        self.register_buffer("weights", torch.ones(len(self.member_names) + 1))

    def member_scores(self, features: Features, placed: ClassifierNetwork | None = None) -> Tensor:
        """[rows, labels, members + 1], with the log of each label's share last.

        `placed` is a copy of the network on another device.
        """
        network = (placed or self.network).predict(features)
        counted = [
            log_likelihood(self.language_models.get_buffer(v), features[v]) for v in self.views
        ]
        others = torch.stack([*counted, self.log_shares.expand(len(network), -1)], dim=-1)
        return torch.cat([network, others], dim=-1)

    def surprise(self, member_scores: Tensor, features: Features) -> Tensor:
        """[rows]: nats for each character, under the language model that fits the text best."""
        if not self.views:
            return torch.zeros(len(member_scores))
        best = member_scores[:, :, len(self.network.members)].amax(dim=1)
        return -best / torch.from_numpy(features[self.views[0]].lengths - 1)

    def combine(
        self, scores: Tensor, features: Features, log_priors: Tensor | None = None
    ) -> Tensor:
        """`member_scores` -> [rows, labels]: calibrated log-probabilities, up to a constant."""
        log_likelihoods = scores @ self.weights - self.log_shares
        if log_priors is not None:
            return log_likelihoods + log_priors
        # How much of the corpus a label has says nothing of a text unlike any in it.
        excess = self.surprise(scores, features) - self.usual_surprise
        familiarity = 1 - (excess / _FADE_NATS).clamp(0, 1)  # [rows]
        priors = self.prior_strength * familiarity[:, None] * self.log_shares
        return self.sharpness * (log_likelihoods + priors)
