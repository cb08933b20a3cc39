"""The joint loss: Siamese on pairs of clips, and identity on each clip of a pair."""

import torch
from torch import nn
from torch.nn import functional

from widearea.training.batches import Batch
from widearea.training.recipe import Recipe

CLASSIFIER_RADIUS = 8.0  # a direction needs some length before a softmax can be sure of it


def siamese_loss(embeddings: torch.Tensor, people: torch.Tensor, margin: float) -> torch.Tensor:
    """The contrastive loss over all pairs, in which matching and differing pairs weigh the same in total."""
    first, second = torch.triu_indices(len(people), len(people), 1, device=people.device)
    distances = torch.linalg.vector_norm(embeddings[first] - embeddings[second], dim=1)
    same = people[first] == people[second]
    shortfalls = distances[same], (margin - distances[~same]).relu()
    return torch.stack([shortfall.square().mean() / 2 for shortfall in shortfalls if len(shortfall)]).mean()


class JointLoss(nn.Module):
    """Holds the identity classifier, which is thrown away after training."""

    def __init__(self, width: int, people: int, recipe: Recipe) -> None:
        super().__init__()
        self.classifier = nn.Linear(width, people)
        nn.init.zeros_(self.classifier.weight)  # a random one would first pull a pretrained embedding at random
        self._recipe = recipe

    def forward(self, embeddings: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The Siamese loss and the identity loss, whose sum is minimised. A pair has two identity terms."""
        upper, lower = torch.tensor(batch.labels, device=embeddings.device).unbind(1)
        compared = classified = embeddings
        if self._recipe.by_angle:  # at this radius, the margin is reached at 60 degrees
            directions = functional.normalize(embeddings)
            compared, classified = directions * self._recipe.margin, directions * CLASSIFIER_RADIUS
        logits = self.classifier(classified)
        identity = functional.cross_entropy(logits, upper) + functional.cross_entropy(logits, lower)
        return torch.stack([siamese_loss(compared, upper, self._recipe.margin), identity])
