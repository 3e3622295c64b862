"""Whatever order events and tasks come in, and however often, the counts are the same."""

import json
import time
from datetime import datetime

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.core import redis_store
from landing.operations.consistency import check_aggregates
from landing.optimization import weights
from landing.optimization.services import update_weights
from landing.rewards import aggregates, histograms, periods, rebuild, visits
from landing.rewards.models import VisitAggregate
from landing.rewards.services import count_leads_without_visit, grant_reward, revoke_rewards
from landing.serving import visit_buffer
from tests.support.visitors import Visitor, get_totals, process_pending_events

AGES = (10, 4000, 9000, 200_000, 100 * periods.DAY, 1000 * periods.DAY)


def build_event(revision, visitor, age=0.0, now=None):
    at = (now or time.time()) - age
    return visits.VisitEvent(revision.variant.campaign_id, revision.pk, revision.action, visitor, "mobile/ads", 0.3, at)


@pytest.fixture
def revision(campaign):
    return campaign.variants.first().revision


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(["visit", "submit", "download", "revoke", "task"]), st.integers(0, 5))))
def test_events_in_any_order_and_repeated(campaign, revision, redis, events):
    redis.flushall()
    with transaction.atomic():
        seen = {"visit": set(), "submit": set(), "download": set()}
        held = set()
        for event, number in events:
            if event == "task":
                process_pending_events()
            elif event == "revoke":
                revoke_rewards(campaign.pk, [str(number)])
                held |= seen["submit"] & {number}
                seen["submit"].discard(number)
                seen["download"].discard(number)
            else:
                seen[event].add(number)
                if event == "visit":
                    visit_buffer.record_visit(build_event(revision, str(number), AGES[number]))
                else:
                    grant_reward(revision, str(number), event, time.time())
        process_pending_events()
        update_weights(campaign, time.time())
        leads = seen["visit"] & seen["submit"]
        assert get_totals(campaign) == (
            len(seen["visit"] - (held - seen["submit"])),
            len(leads),
            len(leads & seen["download"]),
        )
        assert histograms.get_current_bins(campaign.pk, time.time()) == aggregates.get_current_bins(
            campaign.pk, time.time()
        )
        assert not check_aggregates(campaign)
        transaction.set_rollback(True)


@given(st.integers(1_700_000_000, 2_500_000_000), st.integers(0, 3000 * periods.DAY))
def test_every_moment_is_read_from_exactly_one_span(now, age):
    at = now - age
    assert sum(at - at % span in starts for span, starts in periods.get_read_windows(now).items()) == 1


def test_a_batch_held_by_a_dead_worker_is_taken_over(campaign, revision, redis, monkeypatch):
    process_pending_events()
    redis.xadd(
        redis_store.VISIT_STREAM, visits.encode_stream_entry([build_event(revision, "a"), build_event(revision, "b")])
    )
    [(_, [(_, fields)])] = redis.xreadgroup(redis_store.VISIT_CONSUMER_GROUP, "dead", {redis_store.VISIT_STREAM: ">"})
    visits.store_visits(json.loads(fields["visits"])[:1])
    monkeypatch.setattr(visits, "CLAIM_TIMEOUT_MS", 0)
    process_pending_events()
    assert (get_totals(campaign), redis.xlen(redis_store.VISIT_STREAM)) == ((2, 0, 0), 0)


def test_a_lead_whose_visit_was_lost_is_kept_out_of_the_ctr(campaign, redis):
    visitor = Visitor(campaign).open()
    visit_buffer.flush_buffer()
    redis.flushall()
    visitor.submit()
    process_pending_events()
    assert (get_totals(campaign), count_leads_without_visit(campaign.pk), campaign.leads.count()) == ((0, 0, 0), 1, 1)


def test_an_emptied_redis_fills_again(campaign, redis):
    Visitor(campaign).submit()
    process_pending_events()
    redis.flushall()
    process_pending_events()
    assert (weights.get_snapshot(campaign.pk).visitors, weights.get_snapshot(campaign.pk).leads) == (1, 1)
    assert not check_aggregates(campaign)


@pytest.mark.parametrize("where", ["sql", "redis"])
def test_check_finds_damage_and_rebuild_repairs_it(campaign, redis, where):
    Visitor(campaign).submit()
    process_pending_events()
    if where == "sql":
        VisitAggregate.objects.update(count=7)
    else:
        key = redis_store.get_histograms_key(campaign.pk)
        redis.hset(key, mapping={field: "7 7 7" for field in redis.hkeys(key) if field != "state"})
    for _ in range(2):
        with pytest.raises(CommandError, match="differ"):
            call_command("rebuild", "--check")
    call_command("rebuild")
    call_command("rebuild", "--check")
    assert get_totals(campaign) == (1, 1, 0)


def test_redis_stays_bounded_over_years(campaign, revision, redis, monkeypatch):
    sizes, start = [], time.time()
    for week in range(0, 160, 2):
        now = start + week * 7 * periods.DAY
        monkeypatch.setattr(time, "time", lambda now=now: now)
        visits.store_visits(
            [build_event(revision, f"{week}-{hour}", hour * 3600, now) for hour in range(0, 14 * 24, 3)]
        )
        update_weights(campaign, now)
        sizes.append(redis.hlen(redis_store.get_histograms_key(campaign.pk)))
    assert max(sizes) < 150
    assert weights.get_snapshot(campaign.pk).visitors == 80 * 112


def test_days_follow_a_change_of_time_zone(db, redis):
    campaign = make_campaign(time_zone="UTC")
    revision = campaign.variants.first().revision
    visits.store_visits([build_event(revision, "v", now=datetime.fromisoformat("2026-03-01T18:40Z").timestamp())])
    campaign.time_zone = "Asia/Kolkata"
    campaign.save()
    rebuild.rebuild_aggregates(campaign)
    assert campaign.daily_aggregates.get(dimension="action", count=1).date.isoformat() == "2026-03-02"
