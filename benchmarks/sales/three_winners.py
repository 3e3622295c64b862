"""Three winners: which page each measure picks under an equal split, and where the default learner's weight ends."""

import numpy as np

from benchmarks.sales.builders import build_daily_cohorts, create_default_learner
from learner.sales import (
    DAY,
    Baseline,
    Funnel,
    Goal,
    Sales,
    WeightedSums,
    intention_to_treat,
    lead_worth,
    sales_report,
)
from learner.simulation import three_winners as scenario
from learner.simulation.three_winners import PAGES


class Campaign:
    """Visitors come evenly over `days`. `known` is the share of warm visitors who are on record as contacts."""

    def __init__(self, rng: np.random.Generator, visitors: int = 20_000, days: int = 60, known: float = 1.0) -> None:
        self.rng, self.days = rng, days
        self.last_day = days + scenario.WINDOW / DAY  # when every sale has come
        self.people = scenario.draw_visitors(visitors, rng)
        self.at = np.sort(rng.uniform(0, days * DAY, visitors))
        self.page = rng.integers(len(PAGES), size=visitors)
        self.on_record = self.people.warm & (rng.random(visitors) < known)
        purchases = rng.binomial(scenario.WARM_CONTACTS, scenario.BASELINE_PURCHASE_RATES[scenario.WARM])
        self.baseline = Baseline(purchases, scenario.WARM_CONTACTS)

    def build_funnel(self, day: float) -> Funnel:
        """What is known when `day` days have passed."""
        arrived, days = np.arange(self.at.searchsorted(day * DAY)), min(int(day), self.days)
        page, at, known = self.page[arrived], self.at[arrived], self.on_record[arrived]
        lead, delay = self.people.submits[arrived, page], self.people.delay[arrived, page]
        cell = page * days + (at // DAY).astype(int)
        counts = (np.bincount(cell, mask, len(PAGES) * days) for mask in (np.ones(len(arrived)), lead, lead & known))
        action, start = np.indices((len(PAGES), days)).reshape(2, -1)
        cohorts = build_daily_cohorts(action, start, *counts)
        sold = np.flatnonzero(lead & (at + delay <= day * DAY))
        sales = Sales(page[sold], sold, at[sold], delay[sold], self.people.amount[sold], known[sold])
        return Funnel(PAGES, cohorts, sales, scenario.WINDOW, day * DAY, self.baseline)

    def get_weighted_sums(self) -> dict[str, WeightedSums]:
        """Of an equal split, once every sale has come, with non-submitters' sales joined too."""
        bought = np.isfinite(self.people.delay[np.arange(len(self.page)), self.page])
        inverse = len(PAGES)
        return {
            name: WeightedSums(
                inverse * shown, inverse**2 * shown, inverse * sold, inverse**2 * sold, inverse**2 * sold
            )
            for name, shown, sold in zip(PAGES, np.bincount(self.page), np.bincount(self.page, bought), strict=True)
        }

    def run_learner(self, goal: Goal | None) -> dict[str, float]:
        """Let the default learner pick the pages, and return its last weights. With no `goal` it goes for leads."""
        learner = create_default_learner(PAGES)
        for day in range(self.days):
            today = np.arange(*self.at.searchsorted([day * DAY, (day + 1) * DAY]))
            self.page[today] = self.rng.choice(len(PAGES), len(today), p=list(learner.probabilities().values()))
            for page, name in enumerate(PAGES):
                learner.update(name, self.people.submits[today[self.page[today] == page], page], at=(day + 0.5) * DAY)
            if goal:
                learner.set_worth(lead_worth(self.build_funnel(day + 1), goal))
        return learner.probabilities()


def get_winners(seed: int, known: float = 1.0) -> dict[str, str | None]:
    """The page that each measure puts first, under an equal split."""
    campaign = Campaign(np.random.default_rng(seed), known=known)
    funnel = campaign.build_funnel(campaign.last_day)
    report, treated = sales_report(funnel), intention_to_treat(campaign.get_weighted_sums())
    leads = funnel.sum_by_action(funnel.cohorts.action, funnel.cohorts.leads) / np.bincount(campaign.page)
    return {
        "leads": PAGES[leads.argmax()],
        "last touch": PAGES[(np.bincount(funnel.sales.action) / np.bincount(campaign.page)).argmax()],
        "intention to treat": max(treated, key=lambda page: treated[page].value),
        "extra sales": report.leader,
        "extra sales, on the last day of traffic": sales_report(campaign.build_funnel(campaign.days)).leader,
    }
