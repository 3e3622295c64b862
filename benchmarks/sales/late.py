"""Late sales: five pages, 1,000 visitors a day for 180 days, and sales that come weeks after their leads."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.sales.builders import build_daily_cohorts, create_default_learner
from learner.histograms import DELAY_BINS, Histograms
from learner.sales import DAY, Funnel, Goal, Sales, lead_worth
from learner.stats.arrays import Floats

PAGES = tuple("ABCDE")
DAILY_VISITORS = 1_000
DAYS = 180
WINDOW = 90 * DAY
MEDIAN_DELAY, DELAY_SPREAD = 13 * DAY, 1.6  # log-normal, with quartiles of 4 and 38 days
AMOUNT_SPREAD = 1.0  # of the log of a deal's amount
FAMILIES = ("independent rates", "more leads, worse close", "equal close rates", "pages added late")
TARGETS = (  # family, baseline, and the most that may be lost as a multiple of its loss
    ("independent rates", "leads only", 0.3),
    ("independent rates", "sales so far", 0.8),
    ("equal close rates", "sales so far", 0.6),
)


@dataclass(frozen=True)
class World:
    lead_rate: Floats
    close_rate: Floats
    first_day: Floats

    @classmethod
    def sample_world(cls, family: str, rng: np.random.Generator) -> World:
        leads, close = rng.uniform(0.035, 0.065, len(PAGES)), rng.uniform(0.03, 0.20, len(PAGES))
        if family == "more leads, worse close":
            close = np.sort(close)[(-leads).argsort().argsort()]
        if family == "equal close rates":
            close[:] = 0.10
        return cls(leads, close, np.array([0, 0, 0, 60, 90]) * (family == "pages added late"))


class Campaign:
    """What has happened so far. Policies read only `visitors`, `leads` and `funnel()`."""

    def __init__(self, world: World, rng: np.random.Generator) -> None:
        self.world, self.rng, self.day = world, rng, 0
        self.visitors, self.leads = np.zeros((2, 0, len(PAGES)), dtype=int)  # days by pages
        self._sales = np.zeros((4, 0))  # page, time of the lead, delay and amount, with those yet to arrive

    @property
    def live(self) -> int:
        return int((self.world.first_day <= self.day).sum())

    def run_day(self, weights: Floats, swing: float = 1.0) -> None:
        visitors = self.rng.multinomial(DAILY_VISITORS, np.pad(weights, (0, len(PAGES) - len(weights))))
        leads = self.rng.binomial(visitors, self.world.lead_rate * swing)
        page = np.repeat(np.arange(len(PAGES)), self.rng.binomial(leads, self.world.close_rate))
        at = (self.day + self.rng.random(len(page))) * DAY
        delay = self.rng.lognormal(np.log(MEDIAN_DELAY), DELAY_SPREAD, len(page))
        self._sales = np.hstack([self._sales, [page, at, delay, self.rng.lognormal(0, AMOUNT_SPREAD, len(page))]])
        self.visitors, self.leads = np.vstack([self.visitors, visitors]), np.vstack([self.leads, leads])
        self.day += 1

    def get_observed_sales(self) -> Sales:
        _, at, delay, _ = self._sales
        page, at, delay, amount = self._sales[:, (at + delay <= self.day * DAY) & (delay <= WINDOW)]
        return Sales(page.astype(int), np.arange(len(at)), at, delay, amount, np.zeros(len(at), dtype=bool))

    def count_future_sales(self) -> int:
        _, at, delay, _ = self._sales
        return int(((at + delay > self.day * DAY) & (delay <= WINDOW)).sum())

    def build_funnel(self) -> Funnel:
        day, page = np.indices((self.day, self.live)).reshape(2, -1)
        counts = self.visitors[day, page], self.leads[day, page], np.zeros(len(day))
        cohorts = build_daily_cohorts(page, day, *counts)
        return Funnel(PAGES[: self.live], cohorts, self.get_observed_sales(), WINDOW, self.day * DAY)

    def compute_sales_regret(self) -> Floats:
        """Up to each day: expected sales, however late, against always showing the best live page."""
        rates = self.world.lead_rate * self.world.close_rate
        live = self.world.first_day <= np.arange(self.day)[:, None]
        gaps = (rates * live).max(axis=1, keepdims=True) - rates
        return np.asarray((self.visitors * gaps).sum(axis=1).cumsum())


Policy = Callable[[Campaign], Floats]


def count_leads(campaign: Campaign) -> Floats:
    return np.asarray(campaign.leads.sum(axis=0)[: campaign.live])


def count_sales(campaign: Campaign) -> Floats:
    return np.bincount(campaign.get_observed_sales().action, minlength=campaign.live).astype(float)


def create_thompson_policy(successes: Callable[[Campaign], Floats]) -> Policy:
    def compute_weights(campaign: Campaign) -> Floats:
        success_counts, visitors = successes(campaign), campaign.visitors.sum(axis=0)[: campaign.live]
        draws = campaign.rng.beta(1 + success_counts, 1 + visitors - success_counts, (DAILY_VISITORS, campaign.live))
        return np.bincount(draws.argmax(axis=1), minlength=campaign.live) / DAILY_VISITORS

    return compute_weights


def allocate_by_observed_sales(campaign: Campaign) -> Floats:
    """The default learner, told only how many of each page's visitors have bought."""
    live, now = campaign.live, campaign.day * DAY
    sales, visitors = count_sales(campaign), campaign.visitors.sum(axis=0)[:live]
    count, ones = np.concatenate([visitors - sales, sales]) * 1.0, np.ones(2 * live)
    action, reward = np.tile(np.arange(live), 2), np.repeat([0.0, 1.0], live)
    rows = action, action * 0, ones * 0, ones * now, reward, count, count * live, count * live**2
    learner = create_default_learner(PAGES[:live])
    learner.load(Histograms(PAGES[:live], ({},), *rows, np.zeros(DELAY_BINS)), now)
    return np.array(list(learner.probabilities().values()))


class DefaultLearner:
    """The default learner on leads; with a `goal`, also given each lead's worth, as a live campaign does."""

    def __init__(self, goal: Goal | None) -> None:
        self.goal = goal
        self.learner = create_default_learner(PAGES[:1])

    def __call__(self, campaign: Campaign) -> Floats:
        for page in PAGES[len(self.learner.actions) : campaign.live]:
            self.learner.add_action(page)
        if campaign.day:
            for page, visitors, leads in zip(
                PAGES[: campaign.live], campaign.visitors[-1], campaign.leads[-1], strict=False
            ):
                self.learner.update(page, np.arange(visitors) < leads, at=(campaign.day - 0.5) * DAY)
        if self.goal:
            self.learner.set_worth(lead_worth(campaign.build_funnel(), self.goal))
        return np.array(list(self.learner.probabilities().values()))


SALES_GOAL = "goal sales"
POLICIES: dict[str, Callable[[], Policy]] = {
    "leads only, Thompson": lambda: create_thompson_policy(count_leads),
    "leads only, default learner": lambda: DefaultLearner(None),
    "sales so far, Thompson": lambda: create_thompson_policy(count_sales),
    "sales so far, default learner": lambda: allocate_by_observed_sales,
    SALES_GOAL: lambda: DefaultLearner("sales"),
}


def compute_sales_regret(family: str, policy: str, seed: int, days: int = DAYS) -> Floats:
    """Every policy meets the same world for one seed, and sets its weights once a day."""
    rng = np.random.default_rng(seed)
    campaign, policy_function = Campaign(World.sample_world(family, rng), rng), POLICIES[policy]()
    for _ in range(days):
        campaign.run_day(policy_function(campaign))
    return campaign.compute_sales_regret()
