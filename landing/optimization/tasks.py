import time

from landing.campaigns.models import Campaign
from landing.core import clock
from landing.core.celery import periodic_task
from landing.optimization import services, weights
from landing.rewards import aggregates, visits
from landing.rewards.models import AggregateVersion
from landing.rewards.services import count_reward_batch

STEP_SECONDS = 0.5  # the time budget of each step


@periodic_task(seconds=0.5)
def process_events() -> None:
    """Count visits, then rewards, then publish weights. A web server also sends this after each reward."""
    for batch in (visits.drain_batch, count_reward_batch):
        deadline = time.monotonic() + STEP_SECONDS
        while batch() and time.monotonic() < deadline:
            pass
    services.update_due_weights(STEP_SECONDS)


@periodic_task(seconds=1)
def update_large_campaign_weights() -> None:
    """Runs outside the `counting` queue, so a slow fit does not delay `process_events`."""
    urgent, routine = services.list_due_campaigns(clock.get_timestamp(), large=True)
    services.run_for_campaigns(
        services.update_weights, urgent + routine, STEP_SECONDS, services.LARGE_LOCK_SECONDS, cooldown_factor=1
    )


@periodic_task(seconds=600)
def delete_expired_aggregates() -> None:
    """Delete expired periods, and the Redis data of campaigns that are no longer live."""
    live = set(Campaign.objects.filter(status=Campaign.Status.LIVE).values_list("pk", flat=True))
    for campaign_id in weights.get_versions().keys() - live:
        weights.delete_snapshot(campaign_id)
    for campaign_id in AggregateVersion.objects.values_list("pk", flat=True):
        aggregates.delete_expired_bins(campaign_id, clock.get_timestamp())
