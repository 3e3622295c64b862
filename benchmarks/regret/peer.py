"""The real MABWiser package, behind the interface that a simulated campaign plays against."""

from collections import Counter

import numpy as np
from mabwiser.mab import MAB, LearningPolicy

# Its defaults explore far too much for rates of a few percent, so gentler settings are tried as well.
CANDIDATES = {
    "ThompsonSampling": LearningPolicy.ThompsonSampling(),
    "EpsilonGreedy(0.05)": LearningPolicy.EpsilonGreedy(0.05),
    "Softmax(0.01)": LearningPolicy.Softmax(0.01),
    **{f"UCB1({alpha})": LearningPolicy.UCB1(alpha) for alpha in (0.05, 0.1, 0.2, 1)},
    **{f"LinUCB({alpha})": LearningPolicy.LinUCB(alpha) for alpha in (0.25, 0.5)},
    **{f"LinTS({alpha})": LearningPolicy.LinTS(alpha) for alpha in (0.1, 0.2)},
}
DECISIONS = 20  # asked of a random policy for one set of weights


def get_best_policy(scenario):
    """Return the best policy found by `choose_peer`. Choosing per scenario favours MABWiser."""
    if scenario.segments_differ:
        return "LinUCB(0.25)"
    return "UCB1(0.05)" if scenario.rate < 0.02 else "UCB1(0.1)"


class Mabwiser:
    """The linear policies are told the segment. Late conversions join the next batch, in place of a zero."""

    def __init__(self, world, policy):
        self.world, self.linear, self.random = world, policy.startswith("Lin"), "UCB" not in policy
        self.bandit = MAB(list(world.initial_actions), CANDIDATES[policy], seed=world.seed)
        self.tried, self.pending, self.late_conversions = set(), [], Counter()

    def add_action(self, name):
        self.bandit.add_arm(name)

    def update(self, action, rewards, context, at):
        rewards = rewards.astype(float)
        late_count = min(self.late_conversions[action], len(rewards))
        rewards[:late_count] += 1
        self.late_conversions[action] -= late_count
        self.pending.append(([action] * len(rewards), rewards, self.get_features(context, len(rewards))))

    def convert(self, action, reward, context, at, delay):
        self.late_conversions[action] += 1

    def get_features(self, context, rows):
        return np.eye(len(self.world.contexts))[[self.world.contexts.index(context)] * rows]

    def probabilities(self, context):
        if self.pending:
            decisions, rewards, features = (np.concatenate(part) for part in zip(*self.pending, strict=True))
            self.bandit.partial_fit(decisions, rewards, features if self.linear else None)
            self.tried.update(decisions.tolist())
            self.pending = []
        # MABWiser assumes a reward of 0 for an untried arm, so each arm is tried once first.
        chosen = [arm for arm in self.bandit.arms if arm not in self.tried]
        if not chosen:
            chosen = self.bandit.predict(self.get_features(context, DECISIONS if self.random else 2))
        return {arm: chosen.count(arm) / len(chosen) for arm in self.bandit.arms}
