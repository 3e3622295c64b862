"""Processor time of the dashboard's four calls on the largest tables, and of replay on a long log."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from learner.histograms import DELAY_BINS, Histograms
from learner.replay import VisitLog, replay_equal_split, replay_learner
from learner.stats.time_units import DAY
from learner.verdict import conversion_rates, gain_over_equal_split, imbalance, judge

SEGMENTS = tuple({"source": f"source {number}"} for number in range(18))
CHUNK = 100_000


def measure_speed(seeds: range) -> Iterator[Sequence[str]]:
    rng = np.random.default_rng(seeds[0])
    yield "job", "processor time"
    for periods, actions in [(180, 4), (1800, 4), (180, 20)]:
        job = partial(_run_dashboard_calls, _build_histograms(periods, actions, rng))
        median = np.median([_measure_cpu_seconds(job) for _ in range(9)])
        yield f"all four calls: {periods:,} periods × 18 segments × {actions} variants", f"{median * 1000:.0f} ms"

    log, ingest_seconds = VisitLog("abcd", SEGMENTS), 0.0
    for chunk in range(100):
        times, action, segment = (chunk + rng.random(CHUNK)) * DAY, *rng.integers([[4], [18]], size=(2, CHUNK))
        ingest_seconds += _measure_cpu_seconds(
            partial(log.add, times, action, segment, np.full(CHUNK, 0.25), rng.random(CHUNK) < 0.05)
        )
    yield "replay: sum 10 million visits of 18 segments", f"{ingest_seconds:.1f} s"
    yield "then an equal split", f"{_measure_cpu_seconds(partial(replay_equal_split, log)):.2f} s"
    yield "or the default learner", f"{_measure_cpu_seconds(partial(replay_learner, log, 'interval_estimate')):.0f} s"


def _run_dashboard_calls(table: Histograms) -> None:
    judge(table, table.actions, float(table.end.max()))
    conversion_rates(table)
    gain_over_equal_split(table)
    imbalance(table)


def _build_histograms(periods: int, actions: int, rng: np.random.Generator) -> Histograms:
    """Every bin is filled, and the segments differ, which is the slower case."""
    weights = rng.dirichlet(np.full(actions, 5), (periods, len(SEGMENTS)))
    rates = 0.05 * rng.lognormal(0, 0.25, (len(SEGMENTS), actions, 1))
    counts = rng.poisson(3000 * weights[..., None] * ([1, 0, 0] + rates * [-1, 0.4, 0.6])).astype(float)
    period, segment, action, bins = np.indices(counts.shape).reshape(4, -1)
    start, inverse = period.astype(float) * DAY, 1 / weights[period, segment, action]
    sums = counts.ravel(), counts.ravel() * inverse, counts.ravel() * inverse**2
    names, rewards = tuple(f"v{number}" for number in range(actions)), np.array([0, 1, 1.25])[bins]
    return Histograms(names, SEGMENTS, action, segment, start, start + DAY, rewards, *sums, np.zeros(DELAY_BINS))


def _measure_cpu_seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started
