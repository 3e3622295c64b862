"""Date ranges and breakdowns, compared with a count of the raw events."""

import csv
import json
import time
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.core import redis_store
from landing.leads import privacy
from landing.operations.consistency import check_aggregates
from landing.reports import breakdowns
from landing.reports.campaign_report import build_campaign_report
from landing.reports.date_ranges import PRESETS, DateRange
from landing.reports.models import SaleOrigin
from landing.reports.tasks import store_sale_origins
from landing.rewards import visit_tags, visits
from landing.rewards.models import Visit
from landing.rewards.rebuild import compute_missing_counts
from landing.rewards.services import count_reward_batch, grant_reward, hold_visit, retract_visits
from landing.sales import money
from landing.sales.services import build_deal, record_deals
from landing.serving import assignment
from tests.api.callers import Caller
from tests.reports.factories import run_stats, set_variant_status
from tests.sales.seeding import NOW, record_sales
from tests.support.results_screen import fetch_page, get_results_url, get_text
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, process_pending_events

ZONE = ZoneInfo("America/Los_Angeles")
ORIGIN = datetime(2025, 10, 31, tzinfo=ZONE)  # The clocks change two days later.
FIXED_KEYS = ("visitors", "leads", "ctr", "qualified", "sales", "revenue", "spend", "cost_per_lead")


def build_event(revision, visitor, at=None, tags="", segment="desktop/direct"):
    campaign_id = revision.variant.campaign_id
    return visits.VisitEvent(
        campaign_id, revision.pk, revision.action, visitor, segment, 0.5, at or time.time(), False, tags
    )


def get_breakdown(campaign, by, *fields):
    rows = json.loads(run_stats(campaign.slug, "--json", "--by", by))["breakdown"]
    return {row["key"]: tuple(row[field] for field in fields) for row in rows}


VISITS = st.tuples(
    st.integers(0, 5 * 48),  # half hours after ORIGIN
    st.sampled_from([0, 1]),  # variant index
    st.sampled_from(["desktop/ads", "mobile/ads", "mobile/email"]),
    st.sampled_from(["", "spring", "fall"]),
    st.sampled_from(["", "", "submit", "held", "trial"]),
    st.sampled_from([60, 90_000]),  # seconds to the reward
)


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(VISITS, max_size=25), st.integers(-32, 5), st.sampled_from([0, 1, 2, 29, 30, 34, 70]))
def test_any_range_equals_a_count_of_the_raw_events(db, redis, rows, start_offset, extra_days):
    start = ORIGIN.date() + timedelta(start_offset)
    date_range, events = DateRange(start, start + timedelta(extra_days)), []
    with transaction.atomic():
        campaign = make_campaign(time_zone=ZONE.key)
        revisions = [variant.revision for variant in campaign.variants.all()]
        for number, (half_hours, index, segment, tag, kind, delay) in enumerate(rows):
            at, revision = ORIGIN.timestamp() + 1800 * half_hours, revisions[index]
            visits.store_visits([build_event(revision, str(number), at, f"utm_campaign={tag}", segment)])
            if kind == "held":
                hold_visit(revision, str(number), at + delay)
                continue
            if kind:
                grant_reward(revision, str(number), kind, at + delay, float(kind == "trial"))
            keys = dict(zip(("device", "source"), segment.split("/"), strict=True))
            keys |= {"variant": "ab"[index], "utm_campaign": tag or "(none)"}
            for event, event_at in {"visit": at, **({kind: at + delay} if kind else {})}.items():
                events.append((event, keys | {"day": datetime.fromtimestamp(event_at, ZONE).date().isoformat()}))
        count_reward_batch()
        reports = [
            build_campaign_report(campaign, date_range, by)
            for by in ("variant", "source", "device", "utm_campaign", "day")
        ]
        assert not rows or compute_missing_counts(campaign).delta.list_changes(campaign.pk).count_rows() == 0
        transaction.set_rollback(True)

    def count_events(period, by):
        return Counter(
            (keys[by], event) for event, keys in events if str(period.start) <= keys["day"] <= str(period.end)
        )

    def count_rows(metrics_by_key):
        return +Counter(
            {
                (key, event): count
                for key, row in metrics_by_key
                for event, count in {"visit": row.visitors, "submit": row.leads, **row.rewards}.items()
            }
        )

    for report in reports:
        assert count_rows((row.key, row) for row in report.breakdown) == count_events(date_range, report.by)
        assert sum(row.leads for row in report.breakdown) == report.totals.leads
        assert sum(row.visitors for row in report.breakdown) == report.totals.visitors
        if report.by != "day":
            previous_rows = ((row.key, row.previous) for row in report.breakdown)
            assert count_rows(previous_rows) == count_events(date_range.previous, report.by)


def test_presets_and_their_previous_periods():
    ranges = {name: resolve(date(2027, 3, 7)) for name, (_, resolve) in PRESETS.items()}  # a Sunday
    assert (str(ranges["last-week"]), str(ranges["7d"])) == ("22 Feb 2027 – 28 Feb 2027", "1 Mar 2027 – 7 Mar 2027")
    assert ranges["7d"].previous == ranges["last-week"]
    assert str(ranges["last-month"].previous) == "1 Jan 2027 – 31 Jan 2027"
    assert (ranges["today"].previous, ranges["all"].previous) == (ranges["yesterday"], None)


@pytest.fixture
def advertised_campaign(campaign):
    """Three visitors from a Google ad, of whom two become leads and one buys, and one direct visitor."""
    for number, tag in enumerate(["Spring+Sale", "spring%20sale", "SPRING+SALE"]):
        visitor = Visitor(campaign).open(f"?utm_source=google&utm_medium=cpc&utm_campaign={tag}&gclid=x{number}")
        if number:
            visitor.submit(f"lead{number}@example.com")
    Visitor(campaign).open()
    process_pending_events()
    record_sales(["lead1@example.com"], days_ago=(NOW - time.time()) / 86_400, amount=900)
    for tag, amount in {"Spring Sale": "101.00", "=brand": "20.00"}.items():
        units = money.to_units(Decimal(amount))
        campaign.spend.create(
            date=datetime.now(campaign.zone).date(), source="ads", utm_campaign=tag, units=units, currency="USD"
        )
    return campaign


def test_sales_and_spend_join_the_tags_of_the_visit(advertised_campaign):
    assert get_breakdown(advertised_campaign, "utm_campaign", *FIXED_KEYS) == {
        "spring sale": (3, 2, pytest.approx(2 / 3), 0, 1, "900.00", "101.00", "50.50"),
        "(none)": (1, 0, 0, 0, 0, "0.00", "0.00", None),
        "=brand": (0, 0, 0, 0, 0, "0.00", "20.00", None),
    }
    assert get_breakdown(advertised_campaign, "source", "sales", "cost_per_lead")["ads"] == (1, "60.50")
    assert get_breakdown(advertised_campaign, "device", "sales", "spend") == {"desktop": (1, None)}
    assert list(get_breakdown(advertised_campaign, "day", "leads", "sales", "spend").values()) == [(2, 1, "121.00")]


def test_an_erased_buyer_moves_no_figure(advertised_campaign):
    expected = [(row.key, row.sales) for row in build_campaign_report(advertised_campaign, by="utm_campaign").breakdown]
    privacy.erase_person("lead1@example.com")
    rows = build_campaign_report(advertised_campaign, by="utm_campaign").breakdown
    assert [(row.key, row.sales) for row in rows] == expected
    assert ("spring sale", 1) in expected


def test_the_screen_the_export_and_the_api_agree(advertised_campaign):
    viewer, url = signed_in("Viewer"), get_results_url(advertised_campaign)
    page = fetch_page(viewer, f"{url}?range=7d&by=utm_campaign&sort=spend")
    assert [row["data-row"] for row in page.select("[data-row]")] == ["(none)", "=brand", "spring sale"]
    assert get_text(page.select_one("[data-total=cost_per_lead]")) == "60.50 USD"
    export = viewer.get(page.select_one("#breakdown a[href*='export.csv']")["href"])
    rows = {row["utm_campaign"]: row for row in csv.DictReader(export.content.decode("utf-8-sig").splitlines())}
    assert rows.keys() == {"spring sale", "(none)", "'=brand"}
    assert [rows["spring sale"][name] for name in ("leads", "revenue_USD", "cost_per_lead")] == ["2", "900.00", "50.50"]

    client, path = Caller.with_key(["figures"]).client, "/api/v1/campaigns/guide/figures"
    options = {"from": "2026-01-01", "to": "2099-01-01", "by": "utm_campaign"}
    printed = json.loads(run_stats("guide", "--json", *(f"--{name}={value}" for name, value in options.items())))
    assert client.get(path, options).json()["breakdown"] == printed["breakdown"]
    for name in options:
        assert client.get(path, {name: "x"}).json()["error"]["fields"][0]["field"] == name
    assert "is not a date" in fetch_page(viewer, f"{url}?from=x&by=x&sort=x&page=x").select_one("[role=alert]").text


def test_distinct_tag_values_are_bounded_and_a_running_campaign_keeps_its_row(campaign, monkeypatch):
    monkeypatch.setattr(visit_tags, "MAX_VALUES_PER_DAY", 5)
    revision, now = campaign.variants.first().revision, time.time()
    visits.store_visits([build_event(revision, "first", now - 86_400, "utm_campaign=brand")])
    for number in range(30):
        visits.store_visits([build_event(revision, str(number), now, f"utm_campaign={number}{'x' * 400}%00")])
    visits.store_visits([build_event(revision, "last", now, "utm_campaign=brand&utm_source=ann@example.com")])
    counts = get_breakdown(campaign, "utm_campaign", "visitors")
    assert (len(counts), counts["brand"], counts["(other)"]) == (7, (2,), (25,))
    assert get_breakdown(campaign, "utm_source", "visitors") == {"(none)": (31,), "(other)": (1,)}
    monkeypatch.setattr(breakdowns, "MAX_TAG_ROWS", 2)
    assert get_breakdown(campaign, "utm_campaign", "visitors") == {"brand": (2,), "(other)": (30,)}
    process_pending_events()
    assert not check_aggregates(campaign)


def test_a_format_1_stream_entry_is_reported_as_having_no_recorded_tags(campaign, redis):
    event = build_event(campaign.variants.first().revision, "old")
    redis.xadd(redis_store.VISIT_STREAM, {"visits": json.dumps([event[:7]])})
    process_pending_events()
    assert get_breakdown(campaign, "utm_medium", "visitors", "label") == {
        "(not recorded)": (1, "(from before tags were recorded)")
    }


def test_a_visitor_who_returns_after_a_pause_counts_once_in_the_totals(campaign):
    visitor = Visitor(campaign).open("?utm_source=newsletter")
    set_variant_status(campaign, visitor.variant, "paused")
    process_pending_events()
    visitor.open().submit()
    process_pending_events()
    report = build_campaign_report(campaign, by="utm_source")
    assert (report.totals.visitors, report.totals.leads, report.returning_visitors) == (1, 1, 1)
    assert [variant.visitors for variant in report.variants] == [1, 1]
    assert [(row.key, row.visitors, row.leads) for row in report.breakdown] == [("newsletter", 1, 1)]
    assert not check_aggregates(campaign)


def test_an_erased_person_who_signs_up_again_is_counted(campaign, monkeypatch):
    monkeypatch.setattr(assignment, "RESEND_DELAY_SECONDS", 0)
    visitor = Visitor(campaign)
    visitor.open().open().submit("ann@example.com")
    process_pending_events()
    privacy.erase_person("ann@example.com")
    visitor.open().submit("ann@example.com")
    process_pending_events()
    report = build_campaign_report(campaign)
    assert (report.totals.visitors, report.totals.leads, report.leads_without_visit) == (2, 2, 0)


def test_a_retracted_visit_returns_with_its_reward(campaign):
    revision = campaign.variants.first().revision
    visits.store_visits([build_event(revision, name) for name in "xy"])
    assert (retract_visits(campaign.pk, ["x", "y"]), build_campaign_report(campaign).totals.visitors) == (2, 0)
    grant_reward(revision, "x", "submit", time.time())
    process_pending_events()
    totals = build_campaign_report(campaign).totals
    assert (totals.visitors, totals.leads, Visit.objects.count()) == (1, 1, 2)
    assert not check_aggregates(campaign)


def test_stored_sale_origins_give_the_same_report(campaign):
    for number, source in enumerate(["newsletter", "partner"], 1):
        Visitor(campaign).open(f"?utm_source={source}").submit(f"{source}@example.com")
        process_pending_events()
        record_deals("crm", [build_deal(source, timezone.now(), Decimal(1), "USD", emails=[f"{source}@example.com"])])
        expected = get_breakdown(campaign, "utm_source", "sales")
        store_sale_origins()
        assert SaleOrigin.objects.count() == number
        assert get_breakdown(campaign, "utm_source", "sales") == expected
    assert expected == {"newsletter": (1,), "partner": (1,)}
