"""Qualified leads: 300 visitors a day for 180 days, and a sales team that reviews some of the leads, days later."""

from dataclasses import dataclass

import numpy as np

from benchmarks.sales.builders import build_daily_cohorts, create_default_learner
from learner.sales import DAY, Reviews, estimate_qualified_worth
from learner.stats.arrays import Floats

DAILY_VISITORS = 300
DAYS = 180
DELAY_SPREAD = 1.0  # of the log of a review's delay
TARGET_RATIO = 0.3


@dataclass(frozen=True)
class Scenario:
    lead_rates: tuple[float, ...] = (0.07, 0.05, 0.04)
    qualified_shares: tuple[float, ...] = (0.2, 0.35, 0.55)
    reviewed_share: float = 0.75
    median_delay_days: tuple[float, float] = (5, 2)  # to qualify, and to disqualify
    has_target: bool = True  # whether the page with most leads has the worst ones


SCENARIOS = {
    "more leads, worse ones": Scenario(),
    "two pages": Scenario((0.06, 0.04), (0.2, 0.5)),
    "40% are reviewed": Scenario(reviewed_share=0.4),
    "rejected at once, qualified in 2 weeks": Scenario(median_delay_days=(14, 0.001)),
    "equal quality": Scenario(qualified_shares=(0.35, 0.35, 0.35), has_target=False),
}


def compute_qualified_regret(scenario: Scenario, seed: int, *, uses_stages: bool, days: int = DAYS) -> float:
    """Return the expected qualified leads lost against always showing the best page. Weights change once a day."""
    rng, pages = np.random.default_rng(seed), [f"page {index}" for index in range(len(scenario.lead_rates))]
    learner, shares = create_default_learner(pages), np.array(scenario.qualified_shares)
    visitors, leads = np.zeros((2, days, len(pages)), dtype=int)
    history: Floats = np.zeros((4, 0))  # page, time of the lead, delay and outcome, with the reviews still to come
    for day in range(days):
        visitors[day] = rng.multinomial(DAILY_VISITORS, list(learner.probabilities().values()))
        leads[day] = rng.binomial(visitors[day], scenario.lead_rates)
        for index, name in enumerate(pages):
            learner.update(name, np.arange(visitors[day, index]) < leads[day, index], at=(day + 0.5) * DAY)
        if not uses_stages:
            continue
        page = np.repeat(np.arange(len(pages)), rng.binomial(leads[day], scenario.reviewed_share))
        is_qualified = rng.random(len(page)) < shares[page]
        delay = rng.lognormal(np.log(np.where(is_qualified, *scenario.median_delay_days) * DAY), DELAY_SPREAD)
        history = np.hstack([history, [page, (day + rng.random(len(page))) * DAY, delay, is_qualified]])
        page, at, delay, outcome = history[:, history[1] + history[2] <= (day + 1) * DAY]
        start, action = np.indices((day + 1, len(pages))).reshape(2, -1)
        cohorts = build_daily_cohorts(action, start, visitors[start, action], leads[start, action], start * 0)
        learner.set_worth(estimate_qualified_worth(pages, cohorts, Reviews(page.astype(int), at, delay, outcome > 0)))
    rates = shares * scenario.lead_rates
    return float(visitors.sum(axis=0) @ (rates.max() - rates))
