"""The linear map from the model's parameters to the cells' lifts.

    lift[segment, action] = action_effect[action] + segment_features[action] @ segment_effects[segment]

The parameter vector holds the action effects, then each segment's effects: its level, and one per action feature. So
segments differ by options, not by whole combinations, and 256 combinations × 18 segments need under 500 parameters.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learner.inference.elements import ActionStructure
from learner.stats.arrays import Floats

MAX_SEGMENT_PARAMETERS = 240  # The cost of a fit is cubic in the parameter count, so the smallest segments are pooled.


def get_max_segments(structure: ActionStructure) -> int:
    return max(1, MAX_SEGMENT_PARAMETERS // (structure.features.shape[1] + 1))


@dataclass(frozen=True)
class Design:
    structure: ActionStructure
    segment_count: int

    @property
    def action_count(self) -> int:
        return len(self.structure.features)

    @cached_property
    def segment_features(self) -> Floats:
        """(action, feature). A single segment has no effects of its own."""
        features = np.column_stack([np.ones(self.action_count), self.structure.features])
        return features if self.segment_count > 1 else features[:, :0]

    @cached_property
    def level_direction(self) -> Floats:
        """The parameter vector that raises every lift by 1."""
        return np.append(np.ones(self.action_count), np.zeros(self.segment_count * self.segment_features.shape[1]))

    def project_scores(self, scores: Floats) -> Floats:
        """Map `scores` (row, segment, action) to (row, parameter) by the transposed design matrix."""
        return np.hstack([scores.sum(axis=1), (scores @ self.segment_features).reshape(len(scores), -1)])

    def project_precisions(self, precisions: Floats) -> Floats:
        """Map the cells' independent `precisions` (row, segment, action) to (row, parameter, parameter)."""
        action_count, features = self.action_count, self.segment_features
        size, diagonal = len(self.level_direction), np.arange(action_count)
        matrices = np.zeros((len(precisions), size, size))
        matrices[:, diagonal, diagonal] = precisions.sum(axis=1)
        for segment in range(self.segment_count if features.size else 0):
            block = slice(action_count + segment * features.shape[1], action_count + (segment + 1) * features.shape[1])
            weighted = precisions[:, segment, :, None] * features
            matrices[:, :action_count, block], matrices[:, block, :action_count] = weighted, weighted.mT
            matrices[:, block, block] = features.T @ weighted
        return matrices
