import json
import signal
import time

import pytest
from django.db import transaction
from django.http import QueryDict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.campaigns.models import Revision
from landing.console.dashboard.context import build_dashboard_context
from landing.core import redis_store
from landing.leads.models import Lead
from landing.optimization import weights
from landing.optimization.services import IDLE_UPDATE_INTERVAL_SECONDS, update_weights
from landing.reports import formatting
from landing.reports.campaign_report import serialize_report
from landing.reports.date_ranges import ALL_TIME
from landing.rewards.segments import ALL
from landing.rewards.services import grant_reward
from tests.reports.factories import (
    add_aggregate_rows,
    add_counts,
    analyze_campaign,
    draw_visit_rows,
    get_actions,
    set_variant_status,
)
from tests.support.visitors import Visitor, process_pending_events


def get_variants_by_key(campaign):
    campaign.refresh_from_db()
    return {variant.key: variant for variant in analyze_campaign(campaign).variants}


@pytest.fixture
def decided_campaign(campaign):
    add_counts(campaign, "a", 3000, 120)
    add_counts(campaign, "b", 3000, 360)
    return campaign


def test_a_new_idea_is_judged_from_zero_and_no_result_is_lost(decided_campaign):
    decided_campaign.variants.get(key="b").add_revision(Revision(headline="Second thoughts"), reset_baseline=True)
    add_counts(decided_campaign, "a", 2000, 80, at=time.time() - 60)
    add_counts(decided_campaign, "b", 2000, 10, at=time.time() - 60)
    row = get_variants_by_key(decided_campaign)["b"]
    assert (row.visitors, row.leads) == (5000, 370)
    assert [(idea.headline, idea.leads) for idea in row.ideas] == [("Second thoughts", 10), ("Headline b", 360)]
    assert [(bar.reward, bar.visitors) for bar in row.histogram] == [(0, 1990), (1, 10)]
    assert analyze_campaign(decided_campaign).verdict.leader == "a"


def test_variants_of_the_same_name_stay_apart(decided_campaign):
    decided_campaign.variants.update(name="Page")
    assert analyze_campaign(decided_campaign).verdict.sentence.startswith("Page (b) is ahead of Page (a)")


def test_the_weights_are_those_served_even_before_the_learner_hears_of_a_pause(db, redis):
    campaign = make_campaign(keys="abc")
    for key, leads in {"a": 30, "b": 90, "c": 300}.items():
        add_counts(campaign, key, 2000, leads, probability=1 / 3)
    update_weights(campaign, time.time())
    published, actions = weights.get_snapshot(campaign.pk), get_actions(campaign)
    row = get_variants_by_key(campaign)["c"]
    assert row.weight == pytest.approx(published.overall[actions["c"]])
    assert row.weight > 0.9
    assert row.upper_bound == published.bounds[actions["c"]]
    set_variant_status(campaign, "c", "paused")
    rows = get_variants_by_key(campaign)
    assert (rows["c"].weight, rows["c"].chance_best, rows["c"].leads) == (0, None, 300)
    assert rows["a"].weight + rows["b"].weight == pytest.approx(1)


def test_weights_are_stale_only_when_the_learner_is_overdue(decided_campaign):
    now = time.time()
    assert analyze_campaign(decided_campaign, now + 120).weights.stale  # None were ever published.
    update_weights(decided_campaign, now)
    assert not analyze_campaign(decided_campaign, now + IDLE_UPDATE_INTERVAL_SECONDS).weights.stale
    assert "stale" in formatting.build_notices(
        analyze_campaign(decided_campaign, now + 2 * IDLE_UPDATE_INTERVAL_SECONDS)
    )


def test_with_redis_frozen_the_counts_are_there_and_the_weights_unknown(decided_campaign, redis_process):
    redis_process.send_signal(signal.SIGSTOP)
    try:
        report = analyze_campaign(decided_campaign)
    finally:
        redis_process.send_signal(signal.SIGCONT)
    assert [(variant.leads, variant.weight) for variant in report.variants] == [(120, None), (360, None)]
    assert report.not_counted is None
    assert "weights are unknown" in formatting.build_notices(report)["unknown"]
    assert analyze_campaign(decided_campaign).weights.known


def get_oscillating_weights(progress):
    high = 0.97 if int(progress * 13) % 2 else 0.1
    return [high, 1 - high]


@pytest.mark.parametrize("seed", range(3))
def test_weights_that_move_all_day_raise_no_alarm(campaign, seed):
    add_aggregate_rows(
        campaign, draw_visit_rows(campaign, {"a": 0.05, "b": 0.05}, 8000, get_oscillating_weights, seed=seed)
    )
    assert analyze_campaign(campaign).imbalance is None


def test_visits_that_go_missing_do(campaign):
    rows, lossy = draw_visit_rows(campaign, {"a": 0.05, "b": 0.05}, 8000), get_actions(campaign)["b"]
    add_aggregate_rows(campaign, [row for number, row in enumerate(rows) if row[1] != lossy or number % 3])
    assert "Variant" in formatting.build_notices(analyze_campaign(campaign))["imbalance"]


def test_leads_are_gained_when_the_better_variant_got_the_traffic(campaign):
    add_aggregate_rows(campaign, draw_visit_rows(campaign, {"a": 0.04, "b": 0.12}, 10_000, lambda progress: [0.1, 0.9]))
    gained = analyze_campaign(campaign).leads_gained
    assert 0 < gained.low < 10_000 * 0.4 * 0.08 < gained.high


def test_what_is_left_out_is_named(db, redis):
    campaign, other = make_campaign(use_cookies=False), make_campaign("other")
    Visitor(campaign).submit()
    Visitor(campaign, "curl/8.5.0").open()
    process_pending_events()
    redis.hset(redis_store.EXCLUDED_REQUESTS, f"{other.pk}:head", 5)
    Lead.objects.update(status="held")
    grant_reward(campaign.variants.first().revision, "never-seen", "submit", time.time())
    report = analyze_campaign(campaign)
    assert (report.held_leads, report.leads_without_visit, report.not_counted) == (1, 1, {"crawler": 1})
    assert formatting.build_notices(report).keys() == {"held", "lost", "cookies"}
    assert formatting.build_notices(analyze_campaign(other)) == {}


VISITS = st.tuples(
    st.sampled_from([0, 600, 7200, 3 * 86_400, 100 * 86_400, 800 * 86_400]),  # age
    st.sampled_from("ab"),
    st.sampled_from(ALL[:3]),
    st.integers(0, 2),
    st.sampled_from([0.0, 0.0, 0.5, 1200.0]),
    st.sampled_from([0.01, 0.5, 1.0]),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(VISITS, max_size=40))
def test_every_view_of_any_traffic_adds_up_to_the_visits(campaign, visits):
    actions, now = get_actions(campaign), time.time()
    with transaction.atomic():
        add_aggregate_rows(campaign, [(now - age, actions[key], *rest, None) for age, key, *rest in visits])
        context = build_dashboard_context(campaign, ALL_TIME, QueryDict("advanced=1"))
        transaction.set_rollback(True)
    report, expected = context["report"], (len(visits), sum(visit[3] > 0 for visit in visits))
    periods = [result for period in context["timeline"].periods for result in period.counts.values()]
    for parts in ([report.totals], report.variants, report.segments, report.breakdown, periods):
        assert (sum(part.visitors for part in parts), sum(part.leads for part in parts)) == expected
    assert sum(bar.visitors for _, _, bars, _ in context["histograms"] for bar in bars) == len(visits)
    assert all(row.ctr_low <= row.ctr <= row.ctr_high for row in report.variants)
    json.dumps(serialize_report(report), allow_nan=False)
