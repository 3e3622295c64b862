"""Sends a population through a demo campaign, in batches that each wait for new weights."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from landing.campaigns.models import Campaign
from landing.optimization import weights
from landing.optimization.variants import list_live_pages, list_variants
from landing.rewards import aggregates
from landing.rewards.periods import DAY
from landing.serving import threads
from landing.traffic import demos
from landing.traffic.client import SimulationError, SiteClient
from landing.traffic.populations import Population

MAX_VISITORS = 1_000_000
MAX_DAYS = 3650
BATCH_SIZE = 100  # visitors per weight update
CONNECTION_COUNT = 2
TIMEOUT_SECONDS = 60  # for new weights


@dataclass
class VariantResult:
    key: str
    true_ctr: float
    true_sales: dict[str, float]
    visitors: int = 0
    leads: int = 0
    weight: float = 0.0  # at the end


def list_variant_keys(campaign: Campaign) -> list[str]:
    keys = [variant.key for variant in demos.list_simulated_variants(campaign)]
    if not keys:
        raise SimulationError(f"{campaign.name} has no variant to send visitors to.")
    return keys


def run_simulation(
    campaign: Campaign, population: Population, url: str, per_day: float, on_progress: Callable[[int], None]
) -> list[VariantResult]:
    """Time is compressed: the visitors arrive at `per_day`, the last of them now, and after any earlier run's."""
    site, size, keys = SiteClient(url, campaign, CONNECTION_COUNT), len(population.submits), list(population.rates)
    results = [
        VariantResult(key, population.rates[key], population.get_true_sales(index)) for index, key in enumerate(keys)
    ]
    end = time.time()
    last_lead = campaign.leads.filter(is_simulated=True).order_by("-created_at").first()
    start = max(end - size / per_day * DAY, last_lead.created_at.timestamp() if last_lead else 0)

    def get_arrival_time(visitor: int) -> float:
        return start + (end - start) * visitor / size

    def send_visitor(visitor: int) -> int:
        at = get_arrival_time(visitor)
        page = site.open_page(population.devices[visitor], population.sources[visitor], at)
        # A population has a rate either for each combination or for the whole variant.
        key = page_key if (page_key := f"{page.variant}.{page.combination}") in keys else page.variant
        if key not in keys:
            raise SimulationError(f"The variant {page.variant} went live during the simulation.")
        variant = keys.index(key)
        if population.submits[visitor, variant]:
            at = min(at + population.delays[visitor], time.time())
            thanks = site.submit_form(page, population.get_email(visitor), at)
            if population.downloads[visitor]:
                site.download_file(thanks, at)
        return variant

    population.start_simulation(start)
    snapshot = _wait_for_weights(campaign, 0, 0, 0)
    visitors, leads = snapshot.visitors, snapshot.leads
    with ThreadPoolExecutor(CONNECTION_COUNT) as pool:
        for first in range(0, size, BATCH_SIZE):
            batch = range(first, min(first + BATCH_SIZE, size))
            for visitor, variant in zip(batch, pool.map(send_visitor, batch), strict=True):
                results[variant].visitors += 1
                results[variant].leads += int(population.submits[visitor, variant])
                population.record_visit(visitor, variant, get_arrival_time(visitor))
            is_last_batch = batch.stop == size
            population.finish_batch(get_arrival_time(batch.stop), is_last_batch)
            # An update for visits alone can be delayed by seconds, so only the last batch waits for all visits.
            snapshot = _wait_for_weights(
                campaign,
                visitors + (size if is_last_batch else first),
                leads + sum(result.leads for result in results),
                aggregates.get_aggregate_version(campaign).urgent_version if is_last_batch else 0,
            )
            on_progress(batch.stop)
    for page in list_live_pages(list_variants(campaign)):
        if (key := page.key if page.key in keys else page.variant_key) in keys:
            results[keys.index(key)].weight += snapshot.overall.get(page.action, 0.0)
    return results


def _wait_for_weights(campaign: Campaign, visitors: int, leads: int, version: int) -> weights.WeightsSnapshot:
    """Wait until weights include `visitors`, `leads` and `version`, and the web processes have read them."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        snapshot = weights.get_snapshot(campaign.pk)
        if (
            snapshot
            and snapshot.visitors >= visitors
            and snapshot.leads >= leads
            and snapshot.version.version >= version
        ):
            time.sleep(threads.WEIGHTS_INTERVAL_SECONDS)
            return snapshot
        if time.monotonic() > deadline:
            raise SimulationError(f"The learner has not caught up in {TIMEOUT_SECONDS} seconds. Is the worker running?")
        time.sleep(0.02)
