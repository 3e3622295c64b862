import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.reports import formatting
from landing.rewards.periods import DAY
from landing.sales import contacts, services
from tests.reports.factories import analyze_campaign, get_actions, run_stats, store_visit_rows
from tests.sales.seeding import NOW, create_leads, get_time_ago, record_sales
from tests.support.results_screen import fetch_page, get_results_url, get_text
from tests.support.staff import signed_in


def open_results(campaign, role="Editor"):
    analyze_campaign(campaign)
    return fetch_page(signed_in(role), get_results_url(campaign))


def get_highest_variants(page):
    return {
        each["data-measure"]: get_text(each.select_one(".db-who:has(.db-pill)"))
        for each in page.select("[data-measure]")
    }


def test_three_measures_name_three_variants(db, redis):
    campaign = make_campaign(keys="abc", goal="sales", attribution_days=30)
    a, b, c = (create_leads(campaign, key, 1000, leads) for key, leads in zip("abc", (200, 100, 50), strict=True))
    others = [f"{number}@known.example" for number in range(100)]
    contacts.insert_contacts(dict.fromkeys(b + others, get_time_ago(200)), None, None)
    record_sales(others[:40], days_ago=69)
    record_sales(others[40:80], days_ago=45)  # 40% of the 200 known contacts buy in a window anyway.
    for buyers in (a[:5], b[:45], c[:25], ["unmatched@x.example"]):
        record_sales(buyers, days_ago=37 if len(buyers) > 1 else 0)

    page = open_results(campaign)
    assert get_highest_variants(page) == {
        "leads": "Variant a Most",
        "last_touch_sales": "Variant b Most",
        "extra_sales": "Variant c Most",
    }
    assert get_text(page.select_one("[data-disagreement]")) == (
        "The measures disagree: per visitor, Variant a has the most leads, Variant b has the most last-touch sales, "
        "but Variant c has the most estimated extra sales."
    )
    extra_rates = [float(get_text(cell)) for cell in page.select("[data-measure=extra_sales] b")]
    compared_rates = [float(get_text(page.select_one(f"[data-compared={key}] b"))) for key in "abc"]
    assert extra_rates == pytest.approx(compared_rates, abs=0.06)
    assert "Variant c is ahead of Variant b" in get_text(page.select_one("[data-recommendation]"))
    assert "40.0 purchases per 100 people" in get_text(page.select_one(".db-assumptions"))
    row = [get_text(each) for each in page.select("[data-funnel=c] td b")]
    assert row == ["1,000", "50", "0", "25", "2,500 USD", "0"]
    assert not page.select("[data-notice=feed]")
    assert "Variant c has the most estimated extra sales" in run_stats(campaign.slug)


def test_currencies_are_never_added(campaign):
    campaign.goal = "revenue"
    campaign.save()
    a, b = create_leads(campaign, "a", 100, 10), create_leads(campaign, "b", 100, 10)
    record_sales(a[:3], amount="1000.10")
    record_sales(a[3:4] + b[:1], amount=7, currency="EUR")
    record_sales(b[1:2], status="lost")
    rows = json.loads(run_stats("guide", "--json"))["variants"]
    assert [(row["sales"], row["revenue"]) for row in rows] == [(4, "3000.30"), (1, "0.00")]
    assert rows[0]["revenue_by_currency"] == {"EUR": "7.00", "USD": "3000.30"}
    assert "14 EUR and 3,000.30 USD" in run_stats("guide")
    page = open_results(campaign)
    assert [get_text(each) for each in page.select("[data-total=revenue]")] == ["14 EUR and 3,000.30 USD"]
    assert "No currency is converted" in page.text
    assert "Nothing is discounted" in get_text(page.select_one("[data-measure=extra_revenue]"))


@pytest.mark.parametrize(("role", "may_import"), [("Editor", True), ("Viewer", False)])
def test_missing_and_old_sales_are_asked_for(campaign, role, may_import):
    client, buyers = signed_in(role), create_leads(campaign, "a", 100, 10)
    page = fetch_page(client, get_results_url(campaign))
    assert "No sale is credited" in page.text
    assert bool(page.select("main.db a[href^='/admin/sales/upload/']")) == may_import
    record_sales(buyers[:3])
    create_leads(campaign, "b", 100, 10, days_ago=5)
    analyze_campaign(campaign)
    page = fetch_page(client, get_results_url(campaign))
    assert (
        f"known only up to {get_time_ago(37).day} {get_time_ago(37):%b}" in page.select_one("[data-notice=feed]").text
    )
    assert bool(page.select("main.db a[href^='/admin/sales/upload/']")) == may_import
    assert buyers[0] not in page.text


def test_intention_to_treat_weighs_sales_by_the_logged_probability(campaign):
    for key in "ab":
        create_leads(campaign, key, 100, 0)
    actions = get_actions(campaign)
    store_visit_rows(campaign, [(NOW - 40 * DAY, actions[key], "desktop/direct", 0, 0.0, 0.5, None) for key in "abbb"])
    services.record_deals("shop", [services.build_deal(str(n), get_time_ago(39), visitor_id=f"v{n}") for n in range(4)])
    page = open_results(campaign)
    assert [get_text(each) for each in page.select("[data-measure=intention_to_treat] b")] == ["10.0", "30.0"]
    assert "3 of them without the form" in get_text(page.select_one("[data-funnel=b]"))
    assert "Here 4 of 4 do, and 4 skipped it" in page.text


@given(st.floats(-1e12, 1e12))
def test_a_shown_number_is_near_the_true_one(value):
    for shown, true, error in [
        (formatting.format_estimate(value), value, 0.005),
        (formatting.format_approximate(abs(value)), abs(value), 0.05),
    ]:
        assert float(shown.replace(",", "").replace("−", "-")) == pytest.approx(true, rel=error, abs=0.056)
        assert shown != "−0.0"
