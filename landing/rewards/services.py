"""Rewards are stored in the transaction of their cause. A task later applies them to the visit and the aggregates."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from operator import attrgetter

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from landing.campaigns.models import Revision
from landing.core import prepared
from landing.core.scheduling import schedule_task
from landing.rewards import aggregates
from landing.rewards.bins import VISIT_FIELDS
from landing.rewards.models import ConversionStep, Reward, Visit

BATCH_SIZE = 100  # rewards per transaction

_get_visit_row = attrgetter(*VISIT_FIELDS)
_HAS_VISIT = Exists(Visit.objects.filter(visitor=OuterRef("visitor"), action=OuterRef("action")))
_REACTIVATE_ON_CONFLICT = """
ON CONFLICT (campaign_id, visitor, kind) DO UPDATE SET active = TRUE, pending = TRUE WHERE NOT rewards_reward.active
"""

schedule_aggregation = partial(schedule_task, "landing.optimization.tasks.process_events")


def grant_reward(revision: Revision, visitor: str, kind: str, at: float, value: float = 0.0) -> None:
    """Grant or reactivate the visitor's one reward of this `kind`. Call it in the transaction that stores its cause."""
    reward = Reward(
        campaign_id=revision.variant.campaign_id, visitor=visitor, kind=kind, action=revision.action, at=at, value=value
    )
    prepared.insert_object(reward, _REACTIVATE_ON_CONFLICT)


def hold_visit(revision: Revision, visitor: str, at: float) -> None:
    """Exclude the visit from all figures until `grant_reward` is called for its submit.

    Call it for a submit that is held from the start. It has no effect on a visitor who has an accepted submit.
    """
    reward = Reward(
        campaign_id=revision.variant.campaign_id, visitor=visitor, kind=Reward.SUBMIT, action=revision.action, at=at
    )
    reward.active = False
    Reward.objects.bulk_create([reward], ignore_conflicts=True)


def revoke_rewards(campaign_id: int, visitors: Iterable[str]) -> None:
    """Deactivate the visitors' submit and download rewards, which also excludes their visits from all figures."""
    Reward.objects.filter(
        campaign=campaign_id, visitor__in=visitors, kind__in=[Reward.SUBMIT, Reward.DOWNLOAD], active=True
    ).update(active=False, pending=True)


def retract_visits(campaign_id: int, visitors: Iterable[str]) -> int:
    """Exclude the stored visits of `visitors` that have no reward, and return their number. A reward restores one."""
    with aggregates.update_aggregates({campaign_id}, urgent=False) as delta:
        # The campaign is compared in Python, so that the query planner uses the index of visitors.
        candidates = Visit.objects.filter(visitor__in=visitors, stage=ConversionStep.ARRIVED, reward_times__isnull=True)
        visits = [visit for visit in candidates if visit.campaign_id == campaign_id]
        delta.add_visits(map(_get_visit_row, visits), sign=-1)
        return Visit.objects.filter(pk__in=[visit.pk for visit in visits]).update(stage=ConversionStep.HELD)


def get_countable_rewards() -> QuerySet[Reward]:
    """A reward stays pending until its visit is stored, so lost visits cannot inflate a conversion rate."""
    return Reward.objects.filter(_HAS_VISIT, pending=True)


def count_leads_without_visit(campaign_id: int) -> int:
    # The campaign is compared in Python, so that the query planner uses the index of pending rewards.
    pending = Reward.objects.filter(pending=True).values("pk")
    unmatched = Reward.objects.filter(~_HAS_VISIT, pk__in=pending, kind=Reward.SUBMIT, active=True)
    return sum(campaign == campaign_id for campaign in unmatched.values_list("campaign", flat=True))


def count_reward_batch() -> int:
    """Aggregate one batch of pending rewards, and return its size."""
    if not get_countable_rewards().exists():  # On SQLite even an empty transaction takes the write lock.
        return 0
    with transaction.atomic():
        # The row locks make a concurrent revocation wait, and then mark its reward as pending again.
        batch = list(get_countable_rewards().select_for_update(skip_locked=True).order_by("pk")[:BATCH_SIZE])
        Reward.objects.filter(pk__in=[reward.pk for reward in batch]).update(pending=False)
        _update_visits({reward.campaign_id for reward in batch}, {reward.visitor for reward in batch})
    return len(batch)


def _update_visits(campaign_ids: set[int], visitors: set[str]) -> None:
    """Recompute the visitors' visits from all their rewards. It is idempotent."""
    with aggregates.update_aggregates(campaign_ids, urgent=True) as delta:
        rewards_by_visit = defaultdict(list)
        for reward in Reward.objects.filter(campaign__in=campaign_ids, visitor__in=visitors):
            rewards_by_visit[reward.visitor, reward.action].append(reward)
        for visit in Visit.objects.filter(visitor__in=visitors):
            previous_row = _get_visit_row(visit)
            _apply_rewards(visit, rewards_by_visit[visit.visitor, visit.action])
            if visit.campaign_id in delta.zones and _get_visit_row(visit) != previous_row:
                delta.add_visits([previous_row], sign=-1)
                delta.add_visits([_get_visit_row(visit)])
                visit.save(update_fields=["stage", "bonus", "delay", "reward_times"])


def _apply_rewards(visit: Visit, rewards: list[Reward]) -> None:
    times = {reward.kind: reward.at for reward in rewards if reward.active}
    if Reward.SUBMIT in times:
        visit.stage = int(ConversionStep.DOWNLOADED if Reward.DOWNLOAD in times else ConversionStep.SUBMITTED)
    else:
        is_held = any(reward.kind == Reward.SUBMIT for reward in rewards)
        visit.stage = int(ConversionStep.HELD if is_held else ConversionStep.ARRIVED)
        times.pop(Reward.DOWNLOAD, None)
    # Three significant digits bound the number of bins, whatever values are reported.
    visit.bonus = float(f"{sum(reward.value for reward in rewards if reward.active):.3g}")
    is_converted = Reward.SUBMIT in times or visit.bonus
    visit.delay = max(min(times.values()) - visit.at, 0.0) if is_converted else None
    visit.reward_times = times or None
