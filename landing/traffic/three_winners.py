"""The scenario of `learner.sales.three_winners` on the live site: its visitors buy, and their sales are recorded."""

import heapq
import math
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np

from landing.campaigns.models import Campaign
from landing.rewards.periods import DAY
from landing.sales import services, simulation, summaries
from landing.traffic import demos, runner
from landing.traffic.client import SimulationError
from landing.traffic.populations import Population
from learner.simulation import three_winners as scenario

DEFAULT_VISITOR_COUNT = 20_000
DEFAULT_DURATION_DAYS = 60
SOURCE = "simulation"


def create_demo(campaign: Campaign, goal: str) -> Campaign:
    """Always create a new copy, because earlier visitors and sales would follow other rates."""
    runner.list_variant_keys(campaign)
    return demos.create_scenario_demo(
        campaign,
        f"Three winners, goal {goal} (demo)",
        scenario.PAGES,
        goal=goal,
        attribution_days=round(scenario.WINDOW / DAY),
        match_domain=False,
        retention_days=None,
        learner=Campaign().learner,
        learner_parameters={},
    )


class BuyerPopulation(Population):
    """Their sales reach the site once a simulated day and by email only, as from a CRM's nightly export."""

    def __init__(self, campaign: Campaign, visitors: int, seed: int | None) -> None:
        if campaign.leads.exists():
            raise SimulationError("The simulation was interrupted, and its coming sales are lost. Start a new one.")
        rng = np.random.default_rng(seed)
        self._campaign, self._people = campaign, scenario.draw_visitors(visitors, rng)
        self._pending_sales: list[tuple[float, str, int, float]] = []  # a heap of time, id, person and amount
        self._exported_at = -math.inf
        rates = scenario.get_true_rates()["leads"].round(6).tolist()
        super().__init__(
            dict(zip(scenario.PAGES, rates, strict=True)), self._people.submits, rng, visitors / DEFAULT_DURATION_DAYS
        )

    def start_simulation(self, now: float) -> None:
        """The warm visitors are known contacts, among others who never come, and some of them have bought before."""
        warm, size = np.flatnonzero(self._people.warm).tolist(), len(self.submits)
        contacts = [*warm, *range(size, size + scenario.WARM_CONTACTS - len(warm))]
        simulation.add_contacts(self._campaign, map(self.get_email, contacts), now - 2 * scenario.WINDOW)
        for person in np.compress(
            self.rng.random(len(contacts)) < scenario.BASELINE_PURCHASE_RATES[scenario.WARM], contacts
        ):
            at = now - self.rng.uniform(0, scenario.WINDOW)
            heapq.heappush(self._pending_sales, (at, f"earlier-{person}", person, scenario.MEDIAN_AMOUNT))

    def record_visit(self, visitor: int, variant: int, at: float) -> None:
        if math.isfinite(delay := self._people.delay[visitor, variant]):
            sale = (at + self.delays[visitor] + delay, f"sale-{visitor}", visitor, self._people.amount[visitor])
            heapq.heappush(self._pending_sales, sale)

    def finish_batch(self, now: float, is_last: bool) -> None:
        if now - self._exported_at < DAY and not is_last:
            return
        deals = []
        while self._pending_sales and self._pending_sales[0][0] <= now:
            at, id, person, amount = heapq.heappop(self._pending_sales)
            when = datetime.fromtimestamp(at, UTC)
            deals.append(services.build_deal(id, when, Decimal(f"{amount:.2f}"), emails=[self.get_email(person)]))
        services.record_deals(SOURCE, deals, demo=self._campaign)
        simulation.set_complete_until(self._campaign, now)
        summaries.refresh_summary(self._campaign)  # The background would take some simulated days to get to it.
        self._exported_at = now

    def get_true_sales(self, variant: int) -> dict[str, float]:
        return {measure: round(scenario.get_true_rates()[measure][variant], 6) for measure in ("last_touch", "extra")}
