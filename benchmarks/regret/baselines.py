"""The policies that the default learner is measured against. All of them see 0/1 rewards and ignore the segment."""

import itertools
import math

import numpy as np

from learner import create_learner
from learner.policies.interval_estimate import Allocation, IntervalEstimate
from learner.simulation.scenarios import START
from learner.stats.time_units import DAY

SAMPLE_COUNT = 400  # Posterior draws behind one set of Thompson weights, which serves 100 visitors.


class CountingPolicy:
    """Counts each action's visitors and conversions, and caches the weights until the counts change."""

    def __init__(self, world):
        self.world, self.actions = world, list(world.initial_actions)
        self.rng = np.random.default_rng([world.seed, 3])
        self.visitors, self.conversions = np.zeros((2, len(world.actions)))
        self.cached = None

    def add_action(self, name):
        self.actions.append(name)
        self.cached = None

    def update(self, action, rewards, context, at):
        self.add_counts(self.actions.index(action), len(rewards), np.count_nonzero(rewards), at)

    def convert(self, action, reward, context, at, delay):
        self.add_counts(self.actions.index(action), 0, 1, at)

    def add_counts(self, index, visitors, conversions, at):
        self.visitors[index] += visitors
        self.conversions[index] += conversions
        self.cached = None

    def probabilities(self, context=None):
        if self.cached is None:
            live = len(self.actions)
            weights = self.compute_weights(self.visitors[:live], self.conversions[:live])
            self.cached = dict(zip(self.actions, weights / weights.sum(), strict=True))
        return self.cached


class EqualSplit(CountingPolicy):
    def compute_weights(self, visitors, conversions):
        return np.ones(len(visitors))


class ExploreThenCommit(CountingPolicy):
    """Splits the first 30% of the campaign equally, then keeps the best so far."""

    winner = None

    def compute_weights(self, visitors, conversions):
        if visitors.sum() < 0.3 * self.world.scenario.visitors:
            return np.ones(len(visitors))
        if self.winner is None:
            self.winner = np.argmax(conversions / visitors)
        return np.eye(len(visitors))[self.winner]


class Thompson(CountingPolicy):
    def compute_weights(self, visitors, conversions):
        samples = self.rng.beta(1 + conversions, 1 + visitors - conversions, (SAMPLE_COUNT, len(visitors)))
        return np.bincount(samples.argmax(axis=1), minlength=len(visitors))


class GrowthBookEager(CountingPolicy):
    """GrowthBook's rule, but reweighting at every refresh, with the current day as a period of its own.

    An action's mean is taken over the days on which it had visitors, weighted by the days' shares of all traffic.
    """

    def __init__(self, world):
        super().__init__(world)
        days = world.scenario.visitors // world.scenario.per_day + 1
        self.daily = np.zeros((2, days, len(world.actions)))

    def add_counts(self, index, visitors, conversions, at):
        super().add_counts(index, visitors, conversions, at)
        self.daily[:, int((at - START) // DAY), index] += visitors, conversions

    def compute_weights(self, visitors, conversions):
        if visitors.min() < 100:
            return np.ones(len(visitors))
        n, conversion_counts = self.daily[:, :, : len(visitors)]
        share = n.sum(axis=1, keepdims=True) * (n > 0)
        share /= share.sum(axis=0)
        rate = conversion_counts / np.maximum(n, 1)
        sample_variance = rate * (1 - rate) * n / np.maximum(n - 1, 1)
        mean = (share * rate).sum(axis=0)
        sd = np.sqrt((share**2 * sample_variance / np.maximum(n, 1)).sum(axis=0)) + 1e-9
        samples = mean + sd * self.rng.standard_normal((SAMPLE_COUNT, len(visitors)))
        best = np.bincount(samples.argmax(axis=1), minlength=len(visitors)) / SAMPLE_COUNT
        return 0.01 + (1 - 0.01 * len(visitors)) * best


class GrowthBook(GrowthBookEager):
    """GrowthBook's rule with daily periods: the weights hold for a period, or until a variant joins."""

    period = None

    def compute_weights(self, visitors, conversions):
        period = (visitors.sum() // self.world.scenario.per_day, len(visitors))
        if period != self.period:
            self.period, self.period_weights = period, super().compute_weights(visitors, conversions)
        return self.period_weights


class Classic(CountingPolicy):
    """avenir's learner with its tutorial's settings, fed each action's CTR per 50 visitors as a whole percentage."""

    def __init__(self, world):
        super().__init__(world)
        self.learner = create_learner("interval_estimate_classic", self.actions, world.seed)
        self.groups = {action: np.zeros(world.scenario.visitors // 50 + 1) for action in world.actions}
        self.arrivals = {}  # (action, time) -> the range of those visitors' numbers

    def add_action(self, name):
        super().add_action(name)
        self.learner.add_action(name)

    def update(self, action, rewards, context, at):
        self.learner.choose_many(len(rewards))  # Its confidence decreases with the round count.
        index, groups = self.actions.index(action), self.groups[action]
        first = int(self.visitors[index])
        self.add_counts(index, len(rewards), 0, at)
        np.add.at(groups, (first + np.flatnonzero(rewards)) // 50, 2)
        self.arrivals[action, at] = (first, first + len(rewards))
        self.learner.update(action, groups[first // 50 : (first + len(rewards)) // 50])

    def convert(self, action, reward, context, at, delay):
        """A late conversion corrects its own group, as it does in the live app."""
        index, groups = self.actions.index(action), self.groups[action]
        group = self.rng.integers(*self.arrivals[action, at]) // 50
        if group < self.visitors[index] // 50:
            self.learner.convert(action, groups[group] + 2, previous=groups[group])
        groups[group] += 2
        self.cached = None

    def compute_weights(self, visitors, conversions):
        return np.array(list(self.learner.probabilities().values()))


class UpperBoundOnly(IntervalEstimate):
    """The default learner's upper bound alone: no exploration for the recommendation, and no elements."""

    class allocation_class(Allocation):
        def get_collecting_share(self):
            return 0

        def favor_leader(self, weights, leader):
            return weights

    def __init__(self, world):
        super().__init__(world.initial_actions)


class MultivariateThompson(CountingPolicy):
    """Hill et al. (KDD 2017): Thompson sampling on a probit model with a weight for each option and pair of options.

    The weights have independent normal posteriors, start at N(0, 1), and are updated after each visitor by assumed
    density filtering. The best combination of each sample is found exhaustively.
    """

    def __init__(self, world):
        super().__init__(world)
        terms = [
            [term for size in range(3) for term in itertools.combinations(enumerate(options), size)]
            for options in world.options.tolist()
        ]
        indices = {term: index for index, term in enumerate(dict.fromkeys(itertools.chain(*terms)))}
        self.terms = np.array([[indices[term] for term in row] for row in terms])
        self.design = np.eye(len(indices))[self.terms].sum(axis=1)
        self.mean, self.variance = np.zeros(len(indices)), np.ones(len(indices))

    def update(self, action, rewards, context, at):
        super().update(action, rewards, context, at)
        terms = self.terms[self.actions.index(action)]
        mean, variance = self.mean[terms], self.variance[terms]
        for sign in np.where(rewards, 1, -1).tolist():
            total_sd = math.sqrt(1 + variance.sum())
            z = sign * mean.sum() / total_sd
            ratio = math.exp(-z * z / 2) / math.sqrt(math.pi / 2) / math.erfc(-z / math.sqrt(2))
            mean += variance * (sign * ratio / total_sd)
            variance *= 1 - variance * (ratio * (ratio + z) / total_sd**2)
        self.mean[terms], self.variance[terms] = mean, variance

    def compute_weights(self, visitors, conversions):
        samples = self.mean + np.sqrt(self.variance) * self.rng.standard_normal((SAMPLE_COUNT, len(self.mean)))
        return np.bincount((samples @ self.design.T).argmax(axis=1), minlength=len(visitors))
