"""Computes and publishes the weights of the campaigns whose histograms have changed."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable

from django.db.models import Count, Q

from landing.campaigns.models import Campaign, Variant
from landing.core import clock, redis_store
from landing.optimization import weights
from landing.optimization.variants import list_live_pages, list_variants
from landing.rewards import aggregates, periods, segments
from landing.rewards.bins import Bins
lazy from landing.optimization import fitting
lazy from landing.rewards import histograms

logger = logging.getLogger(__name__)

VISIT_UPDATE_DELAY_SECONDS = 2  # for an update that has only new visits; a reward is never delayed
VISIT_UPDATES_PER_SECOND = 2  # over all campaigns, so with many campaigns the delay is longer
ROUTINE_BUDGET_SECONDS = 0.1  # for updates that are not urgent, before the worker checks for rewards again
IDLE_UPDATE_INTERVAL_SECONDS = 300  # With no new data, estimates still change as unconverted visits age.
LOCK_SECONDS = 5  # how long a campaign waits after its worker dies or its learner fails
# A campaign above either size is fitted by another worker, so that it cannot delay the others.
MAX_SMALL_PAGE_COUNT = 12
MAX_SMALL_BIN_COUNT = 30_000
LARGE_LOCK_SECONDS = 60


def is_large_campaign(page_count: int, bin_count: int) -> bool:
    return page_count > MAX_SMALL_PAGE_COUNT or bin_count > MAX_SMALL_BIN_COUNT


def list_due_campaigns(now: float, *, large: bool = False) -> tuple[list[int], list[int]]:
    """Return the ids of the live campaigns that need an urgent and a routine update, each sorted by waiting time."""
    published_versions = weights.get_versions()
    campaigns = Campaign.objects.filter(status=Campaign.Status.LIVE).annotate(
        live_count=Count("variants", filter=Q(variants__status=Variant.Status.LIVE))
    )
    version_fields = (f"aggregate_version__{name}" for name in ("epoch", "version", "urgent_version"))
    urgent, visited, idle = [], [], []
    for pk, live_count, cache_version, epoch, version, urgent_version in campaigns.values_list(
        "pk", "live_count", "cache_version", *version_fields
    ):
        published = published_versions.get(pk)
        bin_count, page_count = (published.bin_count, published.page_count) if published else (0, 0)
        if large != is_large_campaign(max(live_count, page_count), bin_count):
            continue
        if (
            published is None
            or (published.cache_version, published.epoch) != (cache_version, epoch)
            or not urgent_version <= published.version <= version
        ):
            urgent.append((published.at if published else 0.0, pk))
        elif now - published.at > IDLE_UPDATE_INTERVAL_SECONDS:
            idle.append((published.at, pk))
        elif version != published.version:
            visited.append((published.at, pk))
    delay = max(VISIT_UPDATE_DELAY_SECONDS, len(visited) / VISIT_UPDATES_PER_SECOND)
    routine = idle + [(at, pk) for at, pk in visited if now - at > delay]
    return [pk for _, pk in sorted(urgent)], [pk for _, pk in sorted(routine)]


def update_due_weights(budget_seconds: float) -> None:
    urgent, routine = list_due_campaigns(clock.get_timestamp())
    run_for_campaigns(update_weights, urgent, budget_seconds, LOCK_SECONDS)
    run_for_campaigns(update_weights, routine, ROUTINE_BUDGET_SECONDS, LOCK_SECONDS)


def run_for_campaigns(
    update: Callable[[Campaign, float], object],
    campaign_ids: Iterable[int],
    budget_seconds: float,
    lock_seconds: int,
    cooldown_factor: float = 0,
) -> None:
    """Call `update` for each campaign that no other worker is updating, until `budget_seconds` have passed.

    A campaign then stays locked for `cooldown_factor` times the duration of its update, which bounds its CPU share.
    """
    deadline, redis = time.monotonic() + budget_seconds, redis_store.get_client()
    for campaign_id in campaign_ids:
        # The lock only avoids duplicate work: concurrent updates would store nearly the same result.
        lock = redis_store.get_lock_key(f"{update.__name__}:{campaign_id}")
        if redis.set(lock, 1, nx=True, ex=lock_seconds):
            start_time = time.monotonic()
            try:
                update(Campaign.objects.get(pk=campaign_id), clock.get_timestamp())
            except Exception:  # A failure in one campaign must not stop the updates of the others.
                logger.exception("%s failed for campaign %s", update.__name__, campaign_id)
            else:
                redis.pexpire(lock, int(1000 * cooldown_factor * (time.monotonic() - start_time)))
        if time.monotonic() > deadline:
            return


def update_weights(campaign: Campaign, now: float) -> None:
    aggregates.get_aggregate_version(campaign)
    synced = histograms.sync_histograms(campaign.pk)
    bins = histograms.get_current_bins(campaign.pk, now)
    entries = list_variants(campaign)
    pages = list_live_pages(entries)
    version = weights.WeightsVersion(now, campaign.cache_version, synced.epoch, synced.version, len(bins), len(pages))
    visitors = sum(sums[0] for sums in bins.values())
    leads = sum(sums[0] for bin, sums in bins.items() if bin.stage)

    if not pages:
        snapshot = weights.WeightsSnapshot(version, {}, {}, {}, {}, "No variant is live.", visitors, leads)
        weights.publish_snapshot(campaign.pk, snapshot)
        return

    fit = fitting.fit_learner(campaign, entries, pages, bins, synced.delays, now)
    labels = {page.action: page.label for page in pages}
    by_segment = {}
    for segment in segments.ALL:
        probabilities = fit.learner.probabilities(segments.parse_segment(segment))
        by_segment[segment] = {action: probabilities[label] for action, label in labels.items()}
    shares, estimates = _compute_segment_shares(bins), fit.learner.estimates()
    snapshot = weights.WeightsSnapshot(
        version=version,
        by_segment=by_segment,
        overall={action: sum(by_segment[name][action] * share for name, share in shares.items()) for action in labels},
        means={action: estimates[label].mean for action, label in labels.items()},
        bounds={action: estimates[label].upper for action, label in labels.items()},
        explanation=f"{fit.learner.explain()} {_describe_goal(campaign, fit.uses_sales)}".strip(),
        visitors=visitors,
        leads=leads,
    )
    weights.publish_snapshot(campaign.pk, snapshot)


def _describe_goal(campaign: Campaign, uses_sales: bool) -> str:
    if campaign.goal == Campaign.Goal.LEADS or campaign.learner == "equal_split":
        return ""
    if campaign.learner != fitting.DEFAULT_LEARNER:
        return "This algorithm goes by leads alone: only “Earn most” follows the goal."
    if campaign.goal == Campaign.Goal.QUALIFIED:
        if not uses_sales:
            return "Until some leads are qualified and some disqualified, it goes by leads."
        return "A lead counts as the share of its variant's reviewed leads that qualify."
    if not uses_sales:
        return "Until the first sale, it goes by leads."
    return (
        f"A lead counts as the extra {campaign.goal} expected of its variant's leads. "
        "While sales are few, that is taken to be much the same for all variants, whichever has sold most so far."
    )


def _compute_segment_shares(bins: Bins) -> dict[str, float]:
    """Return each segment's share of the visitors in the campaign's last week of traffic."""
    since = max((bin.start for bin in bins), default=0) - 7 * periods.DAY
    visitors: Counter[str] = Counter()
    for bin, sums in bins.items():
        if bin.start >= since:
            visitors[bin.segment] += sums[0]
    total = visitors.total()
    return {segment: count / total for segment, count in visitors.items()} if total else {segments.ALL[0]: 1.0}
