import re
import time

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.optimization import fitting
from landing.optimization.services import update_weights
from landing.reports import analysis_cache, sales_measures
from landing.reports.campaign_report import build_campaign_report
from landing.rewards.periods import DAY
from tests.api.callers import Caller
from tests.reports.factories import add_counts, analyze_campaign, set_variant_status
from tests.sales.seeding import create_leads, record_sales
from tests.support.results_screen import fetch_page, get_results_url, get_text
from tests.support.staff import signed_in


@pytest.fixture
def decided_campaign(campaign):
    add_counts(campaign, "a", 3000, 120)
    add_counts(campaign, "b", 3000, 360)
    return campaign


def test_a_clear_winner_is_recommended_with_the_cost_of_an_error(decided_campaign):
    report = analyze_campaign(decided_campaign)
    assert re.fullmatch(
        r"Promote Variant b\. It gets about \d+% more leads than Variant a\. "
        r"Allowing for the chance that this is wrong, expect to lose under one lead a month\.",
        report.recommendation.sentence,
    )
    assert (report.recommendation.variant, report.recommendation.is_ready) == ("b", True)
    assert (report.verdict.leader, report.verdict.runner_up, report.verdict.settled) == ("b", "a", True)


def test_equal_variants_are_called_equivalent(campaign):
    add_counts(campaign, "a", 40_000, 8000)
    add_counts(campaign, "b", 40_000, 8005)
    report = analyze_campaign(campaign)
    assert "as good as each other; keep either" in report.recommendation.sentence
    assert (report.recommendation.is_ready, report.verdict.settled) == (True, False)


def test_an_open_test_gives_the_days_at_the_recent_traffic(campaign):
    for age_days in range(1, 4):
        add_counts(campaign, "a", 100, 5, at=time.time() - age_days * DAY)
        add_counts(campaign, "b", 100, 5 + age_days % 2, at=time.time() - age_days * DAY)
    recommendation = analyze_campaign(campaign).recommendation
    assert not recommendation.is_ready
    assert recommendation.more_visitors / 200 <= recommendation.more_days <= recommendation.more_visitors / 150 + 1
    assert recommendation.sentence.startswith(f"About {recommendation.more_days} more days at your traffic.")


def test_segments_with_different_winners_are_named(campaign):
    for segment, leads in {"desktop/direct": (900, 300), "mobile/linkedin": (300, 700)}.items():
        for key, lead_count in zip("ab", leads, strict=True):
            add_counts(campaign, key, 5000, lead_count, segment=segment)
    assert (
        "Variant b does better with mobile visitors from LinkedIn" in analyze_campaign(campaign).recommendation.sentence
    )


@pytest.mark.parametrize(("promoted", "paused"), ["ba", "ab"])
def test_after_a_promotion_the_past_result_is_reported(decided_campaign, promoted, paused):
    set_variant_status(decided_campaign, paused, "paused")
    add_counts(decided_campaign, promoted, 1000, 80, at=time.time() - 60, probability=1)
    report = analyze_campaign(decided_campaign)
    assert report.recommendation.sentence.startswith(
        f"Variant {promoted} gets all the traffic. While the variants competed, Variant b was ahead of Variant a"
    )
    assert (report.verdict.leader, report.imbalance) == ("b", None)
    assert {variant.key: variant.weight for variant in report.variants} == {promoted: 1, paused: 0}


def test_an_archived_campaign_asks_for_no_more_visitors(campaign):
    add_counts(campaign, "a", 500, 40)
    add_counts(campaign, "b", 500, 42)
    campaign.status = "archived"
    report = analyze_campaign(campaign)
    assert report.recommendation.sentence.startswith("The campaign has ended")
    assert report.recommendation.more_visitors is None


def test_the_reward_is_compared_and_not_the_conversion_rate(campaign):
    campaign.download_reward = 5
    add_counts(campaign, "a", 3000, 300, downloads=290)
    add_counts(campaign, "b", 3000, 330, downloads=10)
    recommendation = analyze_campaign(campaign).recommendation
    assert (recommendation.variant, recommendation.unit) == ("a", "leads and downloads")


def test_a_late_challenger_is_compared_on_the_same_period(campaign):
    add_counts(campaign, "a", 8000, 2800, at=time.time() - 40 * DAY, probability=1)
    add_counts(campaign, "a", 3000, 180, at=time.time() - DAY)
    add_counts(campaign, "b", 3000, 300, at=time.time() - DAY)
    report = analyze_campaign(campaign)
    incumbent, challenger = report.variants
    assert report.recommendation.variant == "b"
    assert incumbent.ctr > challenger.ctr
    assert incumbent.comparable_rate.value == pytest.approx(0.06, abs=0.01)
    assert challenger.comparable_rate.value == pytest.approx(0.10, abs=0.01)


def test_the_button_promotes_and_the_outdated_advice_disappears(decided_campaign):
    analyze_campaign(decided_campaign)
    editor, url = signed_in("Editor"), get_results_url(decided_campaign)
    assert not fetch_page(signed_in("Viewer"), url).select(".db-recommendation form")
    editor.post(fetch_page(editor, url).select_one(".db-recommendation form")["action"])
    assert [variant.status for variant in decided_campaign.variants.all()] == ["paused", "live"]
    assert "being updated" in get_text(fetch_page(editor, url).select_one("[data-recommendation]"))
    assert analysis_cache.list_due_campaigns(time.time()) == [decided_campaign.pk]
    analyze_campaign(decided_campaign)
    assert "Variant b gets all the traffic" in get_text(fetch_page(editor, url).select_one("[data-recommendation]"))
    assert analysis_cache.list_due_campaigns(time.time() + 10) == []


def test_web_requests_fit_no_model_and_show_current_counts(decided_campaign, monkeypatch):
    analyze_campaign(decided_campaign)
    add_counts(decided_campaign, "a", 10, 1)
    monkeypatch.setattr(fitting, "create_learner", None)
    page = fetch_page(signed_in("Viewer"), get_results_url(decided_campaign))
    figures = Caller.with_key(["figures"]).get_figures().json()
    assert (get_text(page.select_one("[data-total=leads]")), figures["totals"]["leads"]) == ("481", 481)
    assert get_text(page.select_one("[data-recommendation]")) == figures["recommendation"]["sentence"]
    assert figures["recommendation"]["is_ready"]
    assert analysis_cache.list_due_campaigns(time.time() + 10) == [decided_campaign.pk]


def test_a_cached_analysis_of_another_format_is_recomputed(decided_campaign):
    analyze_campaign(decided_campaign)
    analysis_cache.CachedAnalysis.objects.update(data='{"comparison": {}}')
    assert build_campaign_report(decided_campaign).recommendation.status == "updating"
    assert analysis_cache.list_due_campaigns(time.time()) == [decided_campaign.pk]


COHORTS = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from([2, 20, 50]),  # age in days
    st.sampled_from([20, 300, 1000]),  # visitors
    st.sampled_from([0, 0.02, 0.05, 0.15]),  # conversion rate
    st.sampled_from([0, 0, 0.1, 0.5]),  # close rate
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(COHORTS, min_size=2, max_size=6), st.sampled_from(["leads", "leads", "sales", "revenue"]))
def test_no_sentence_contradicts_the_figures_beside_it(db, redis, cohorts, goal):
    redis.flushall()
    with transaction.atomic():
        campaign = make_campaign(keys="abc", goal=goal)
        for key, age_days, visitors, rate, close_rate in cohorts:
            emails = create_leads(campaign, key, visitors, round(visitors * rate), age_days)
            record_sales(emails[: round(len(emails) * close_rate)], age_days - 1)
        analyze_campaign(campaign)
        update_weights(campaign, time.time())
        report = build_campaign_report(campaign)
        transaction.set_rollback(True)

    recommendation, variants = report.recommendation, {variant.name: variant for variant in report.variants}
    for sentence in (recommendation.sentence, report.verdict.sentence):
        claim = re.search(r"(Variant .) is ahead of (Variant .), with about ([\d,]+)%", sentence)
        promotion = re.search(r"Promote (Variant .)\. .* about ([\d,]+)% more .* than (Variant .)", sentence)
        if claim or promotion:
            leader, runner_up, percent = claim.groups() if claim else promotion.group(1, 3, 2)
            ratio = variants[leader].comparable_rate.value / variants[runner_up].comparable_rate.value
            assert int(percent.replace(",", "")) == round(100 * (ratio - 1))
            assert variants[leader].key == recommendation.variant
    assert (
        recommendation.is_ready == recommendation.sentence.startswith("Promote")
        or "keep either" in recommendation.sentence
    )
    assert recommendation.is_ready or not report.verdict.settled
    if recommendation.status == "ready":
        leader = next(variant for variant in report.variants if variant.key == recommendation.variant)
        assert leader.chance_best == max(variant.chance_best for variant in report.variants)
        assert leader.comparable_rate.value == max(variant.comparable_rate.value for variant in report.variants)
    if report.sales:
        for name, measures in re.findall(r"(Variant .) has the most ([^,.]+)", report.sales.disagreement or ""):
            assert measures == "leads" or variants[name].sales
        for measure in sales_measures.build_measures(report.sales, report.variants):
            values = [float(row.value.replace(",", "").replace("−", "-")) for row in measure.rows]
            assert all(value == max(values) for row, value in zip(measure.rows, values, strict=True) if row.is_highest)
        assert report.sales.sales == report.totals.sales == sum(variant.sales for variant in report.variants)
