from datetime import timedelta

import pytest
from django.utils import timezone
from pydantic import TypeAdapter

from landing.api import limits
from landing.campaigns.models import Campaign
from landing.reports import results
from landing.sales.models import Sale
from tests.api.callers import assert_api_error
from tests.reports.factories import analyze_campaign
from tests.support.visitors import process_pending_events


def build_sale(**changes):
    at = (timezone.now() + timedelta(minutes=1)).isoformat()
    return {"id": "1", "date": at, "amount": "4900.10", "currency": "EUR", "emails": ["Ann@Example.com "]} | changes


def state(api, *sales, source="crm"):
    response = api.post("sales", source=source, sales=sales)
    assert response.status_code == 200, response.text
    return [(one["change"], one["matched"]) for one in response.json()["sales"]]


def get_revenue(api):
    analyze_campaign(Campaign.objects.get(slug="guide"))
    sales = TypeAdapter(results.CampaignReport).validate_json(api.get_figures().content).sales
    return sales and sales.revenue_by_currency


def test_a_sale_is_credited_once_and_corrected_by_a_refund(api):
    api.post("leads", token=api.get_token(), email="ann@example.com")
    process_pending_events()
    won, stranger = build_sale(), build_sale(id="2", emails=["bob@example.com"], amount=12.1, date="2027-03-01")
    assert state(api, won, stranger) == [("created", True), ("created", False)]
    assert state(api, won, stranger) == [("unchanged", True), ("unchanged", False)]
    assert sorted(float(one.amount) for one in Sale.objects.all()) == [12.1, 4900.1]
    assert get_revenue(api) == {"EUR": "4900.10"}
    assert state(api, {"id": "1", "status": "refunded"})[0][0] == "corrected"
    assert get_revenue(api) is None
    assert state(api, won, source="shop") == [("created", True)]
    assert Sale.objects.count() == 3


def test_the_largest_amounts_add_up_exactly(api):
    api.post("leads", token=api.get_token(), email="ann@example.com")
    process_pending_events()
    state(api, *(build_sale(id=str(number), amount="9999999999999.99") for number in range(100)))
    assert get_revenue(api) == {"EUR": "999999999999999.00"}


def test_a_sale_can_name_its_visitor(api):
    api.post("leads", token=api.get_token("user-7"), email="ann@example.com")
    assert state(api, build_sale(emails=[], visitor="user-7")) == [("created", True)]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"id": "1"}, "id"),
        ({"id": " "}, ""),
        ({"date": None}, ""),
        *(({"date": date}, "date") for date in ("01/02/2027", "0001-01-01T00:00+14:00", "2027-02-30")),
        *(({"amount": amount}, "amount") for amount in ("1,5", "NaN", "1e999999", "1e-999999", -1, True)),
        *(({"currency": currency}, "currency") for currency in (None, "ABC", "€")),
        ({"amount": 0, "currency": None}, "currency"),
        ({"emails": ["ann"]}, "emails"),
        ({"status": "maybe"}, "status"),
    ],
)
def test_one_bad_sale_refuses_the_call(api, change, field):
    response = api.post("sales", source="crm", sales=[build_sale(amount="1"), build_sale(id="2") | change])
    assert assert_api_error(response, 422) == [f"sales.1.{field}".rstrip(".")]
    assert not Sale.objects.exists()


def test_the_source_and_the_number_of_sales_are_checked(api):
    assert assert_api_error(api.post("sales", source=" ", sales=[]), 422) == ["source"]
    assert assert_api_error(api.post("sales", source="crm", sales=[build_sale()] * (limits.MAX_SALES + 1)), 422) == [
        "sales"
    ]
