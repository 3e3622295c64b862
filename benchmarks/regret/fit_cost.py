"""CPU time of new weights for 18 segments plus the recommendation, on the largest campaigns."""

import time

import numpy as np

from benchmarks.regret.speed import CONTEXTS, LENGTHS
from benchmarks.summary import format_header, format_row
from learner import create_learner
from learner.histograms import DELAY_BINS, Histograms
from learner.simulation.scenarios import MULTIVARIATE_SCENARIOS, START, Scenario, World

SCENARIOS = {
    "4 variants": Scenario(),
    "100 variants": Scenario(100),
    "256 combinations": MULTIVARIATE_SCENARIOS["4x4x4x4"],
}


def build_histograms(world: World, visitors: float, has_change: bool) -> Histograms:
    """Split `visitors` equally over all periods, segments and actions. A change reverses the ranking halfway."""
    rng, edges, count = np.random.default_rng(0), START + np.cumsum([0.0, *LENGTHS]), len(world.actions)
    arrivals = rng.poisson(visitors / len(LENGTHS) / len(CONTEXTS) / count, (len(LENGTHS), len(CONTEXTS), count))
    rates = np.tile(world.get_rates(0), (len(LENGTHS), 1, 1))
    rates[: len(LENGTHS) // 2 * has_change] = world.scenario.rate**2 / world.get_rates(0)
    conversions = rng.binomial(arrivals, rates)
    counts = np.stack([arrivals - conversions, conversions], axis=-1).astype(float)
    rows = period, segment, action, reward = np.nonzero(counts)
    columns = edges[period], edges[period + 1], reward * 1.0, *(counts[rows] * count**power for power in range(3))
    return Histograms(tuple(world.actions), tuple(CONTEXTS), action, segment, *columns, np.zeros(DELAY_BINS))


def measure_seconds(world: World, histograms: Histograms) -> tuple[float, float]:
    started = time.process_time()
    learner = create_learner("interval_estimate", world.actions, elements=world.elements)
    learner.load(histograms, histograms.end.max())
    for context in CONTEXTS:
        learner.probabilities(context)
    weighted = time.process_time()
    learner.get_recommendation()
    return weighted - started, time.process_time() - weighted


if __name__ == "__main__":
    print(format_header("campaign", "visitors", "weights, s", "then the recommendation, s"))
    for name, scenario in SCENARIOS.items():
        for visitors, has_change in [(1e5, False), (1e7, False), (1e7, True)]:
            world = World(scenario, 0)
            histograms = build_histograms(world, visitors, has_change)
            seconds = np.median([measure_seconds(world, histograms) for _ in range(3)], axis=0)
            size = f"{visitors:,.0f}" + ", ranking changed" * has_change
            print(format_row(name, size, *(f"{value:.2f}" for value in seconds)), flush=True)
