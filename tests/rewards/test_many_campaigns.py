"""With traffic on many campaigns, counts stay exact and a reward does not queue behind their routine updates."""

import time

import pytest
from django.db import connection

from harness.campaigns import make_campaign
from landing.campaigns.models import Campaign
from landing.core import bulk, redis_store, throttling
from landing.operations import consistency
from landing.operations.consistency import check_aggregates
from landing.optimization import services as optimization_services
from landing.optimization import weights
from landing.optimization.services import list_due_campaigns, update_due_weights, update_weights
from landing.optimization.tasks import update_large_campaign_weights
from landing.rewards import aggregates, visits
from landing.rewards.services import count_reward_batch, grant_reward
from tests.support.visitors import get_totals, process_pending_events


@pytest.fixture
def revisions(db, redis):
    found = [make_campaign(f"guide-{number}").variants.first().revision for number in range(3)]
    update_due_weights(600)
    return found


def build_event(revision, visitor):
    campaign = revision.variant.campaign_id
    return visits.VisitEvent(campaign, revision.pk, revision.action, visitor, "mobile/ads", 1 / 3, time.time())


def test_a_batch_is_counted_once_across_transactions_and_statements(revisions, redis, monkeypatch):
    monkeypatch.setitem(visits.CHUNK_LIMITS, connection.vendor, (7, 4))
    monkeypatch.setattr(throttling, "MAX_TRANSACTION_SECONDS", 0)
    monkeypatch.setattr(bulk, "SQLITE_ROWS_PER_STATEMENT", 3)
    arrivals = [build_event(revision, f"visitor{number}") for number in range(10) for revision in revisions]
    for _ in range(2):
        redis.xadd(redis_store.VISIT_STREAM, visits.encode_stream_entry(arrivals))
    process_pending_events()
    for revision in revisions:
        assert get_totals(revision.variant.campaign) == (10, 0, 0)
        assert not check_aggregates(revision.variant.campaign).sql


def test_a_reward_goes_before_campaigns_that_have_waited_longer(revisions, monkeypatch):
    monkeypatch.setattr(optimization_services, "VISIT_UPDATE_DELAY_SECONDS", 0)
    monkeypatch.setattr(optimization_services, "VISIT_UPDATES_PER_SECOND", 1e9)
    monkeypatch.setattr(optimization_services, "ROUTINE_BUDGET_SECONDS", 0)
    visits.store_visits(build_event(revision, "visitor") for revision in revisions)
    grant_reward(revisions[-1], "visitor", "submit", time.time())
    count_reward_batch()
    update_due_weights(0)
    published = [weights.get_snapshot(revision.variant.campaign_id) for revision in revisions]
    assert [(each.visitors, each.leads) for each in published] == [(1, 0), (0, 0), (1, 1)]


def test_visits_wait_longer_the_more_campaigns_have_them(revisions, monkeypatch):
    monkeypatch.setattr(optimization_services, "VISIT_UPDATES_PER_SECOND", 1 / 60)
    visits.store_visits([build_event(revisions[0], "visitor")])
    later = time.time() + 61
    assert list_due_campaigns(later) == ([], [revisions[0].variant.campaign_id])
    visits.store_visits(build_event(revision, "visitor") for revision in revisions)
    assert list_due_campaigns(later) == ([], [])
    assert len(list_due_campaigns(later + 120)[1]) == 3


def test_check_excuses_a_copy_that_is_behind_only_while_workers_publish(revisions, monkeypatch):
    campaign = revisions[0].variant.campaign
    visits.store_visits([build_event(revisions[0], "first")])
    update_weights(campaign, time.time())
    visits.store_visits([build_event(revisions[0], "second")])
    monkeypatch.setattr(consistency, "SYNC_TIMEOUT_SECONDS", 600)
    assert not check_aggregates(campaign)
    monkeypatch.setattr(consistency, "SYNC_TIMEOUT_SECONDS", 0)
    assert check_aggregates(campaign).redis


def test_new_sales_hurry_only_the_campaigns_that_go_by_them(revisions):
    ids = [revision.variant.campaign_id for revision in revisions]
    Campaign.objects.filter(pk=ids[1]).update(goal=Campaign.Goal.REVENUE)
    aggregates.invalidate_sales_weights(set(ids))
    assert list_due_campaigns(time.time())[0] == [ids[1]]


def test_a_large_campaign_is_fitted_outside_the_counting_task(revisions):
    large = make_campaign(
        "large", keys=[f"v{index}" for index in range(optimization_services.MAX_SMALL_PAGE_COUNT + 1)]
    )
    process_pending_events()
    assert weights.get_snapshot(large.pk) is None
    update_large_campaign_weights()
    assert len(weights.get_snapshot(large.pk).overall) == large.variants.count()
