"""How long the learners take to load a campaign's table and to decide: python -m benchmarks.regret.speed"""

import time
from collections import Counter

import numpy as np

from benchmarks.summary import format_header, format_row
from learner import LEARNERS, create_learner
from learner.histograms import DELAY_BINS, Histograms
from learner.simulation.scenarios import START
from learner.stats.time_units import DAY

CONTEXTS = [{"device": device, "source": f"s{source}"} for device in ("mobile", "desktop") for source in range(9)]
LENGTHS = [30 * DAY] * 18 + [DAY] * 90 + [3600] * 48 + [300] * 24


def build_histograms(actions, periods, visitors):
    """Every action, segment and period has visitors, with rewards of 0, 1 and 1.25."""
    rng, edges = np.random.default_rng(0), START + np.cumsum([0.0, *LENGTHS[-periods:]])
    period, segment, action, bin_ = np.indices((periods, len(CONTEXTS), actions, 3)).reshape(4, -1)
    count = rng.poisson(visitors / len(period) * 3 * np.array([0.95, 0.02, 0.03])[bin_]).astype(float)
    names, reward = tuple(f"v{number}" for number in range(actions)), np.array([0, 1, 1.25])[bin_]
    columns = (action, segment, edges[period], edges[period + 1], reward, count, count * actions, count * actions**2)
    return Histograms(names, tuple(CONTEXTS), *columns, delays=(np.arange(DELAY_BINS) < 9) * 100.0)


def measure_load_ms(id, histograms):
    times = []
    for _ in range(5):
        started = time.process_time()
        learner = create_learner(id, histograms.actions)
        learner.load(histograms, histograms.end.max())
        for context in CONTEXTS:
            learner.probabilities(context)
        times.append(time.process_time() - started)
    return 1000 * np.median(times)


def measure_decision_rate(id, batch=100, batches=300):
    learner, rng, started = create_learner(id, ["a", "b", "c", "d"]), np.random.default_rng(0), time.process_time()
    for _ in range(batches):
        for action, count in Counter(learner.choose_many(batch)).items():
            learner.update(action, rng.random(count) < 0.05)
    return batch * batches / (time.process_time() - started)


if __name__ == "__main__":
    tables = [build_histograms(4, 12, 6000), build_histograms(4, 180, 1e8), build_histograms(30, 180, 1e8)]
    print(
        format_header("learner", "small table, ms", "largest, ms", "largest with 30 actions, ms", "decisions a second")
    )
    for id in LEARNERS:
        print(
            format_row(
                id,
                *(f"{measure_load_ms(id, histograms):.1f}" for histograms in tables),
                f"{round(measure_decision_rate(id), -3):,.0f}",
            )
        )
