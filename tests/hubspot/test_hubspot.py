from datetime import UTC, datetime, timedelta
from ipaddress import ip_network

import pytest
from django.utils import timezone

from harness.campaigns import make_campaign
from harness.hubspot import CONTACTS, DEALS, TOKEN, run_hubspot
from landing.delivery.models import Delivery, Destination
from landing.delivery.tasks import send_due_deliveries
from landing.hubspot import client, sync
from landing.hubspot.models import ContactLink
from landing.hubspot.tasks import sync_hubspot
from landing.jobs.models import Job
from landing.jobs.services import run_job
from landing.leads import privacy
from landing.leads.models import Lead
from landing.sales.models import Sale
from tests.support.visitors import Visitor

FIELDS = [{"name": name, "label": name.title(), "kind": "text"} for name in ("email", "name", "company", "size")]


@pytest.fixture
def campaign(db, redis):
    return make_campaign(fields=FIELDS)


@pytest.fixture
def hubspot(settings, monkeypatch, campaign, editor):
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with run_hubspot() as server:
        settings.HUBSPOT_URL = server.url
        for name, value in {"SEARCH_INTERVAL_SECONDS": 0, "SEARCH_PAGE_SIZE": 2}.items():
            monkeypatch.setattr(client, name, value)
        monkeypatch.setattr(sync, "SYNC_INTERVAL_SECONDS", 0)
        form_data = {"name": "HubSpot", "is_active": "on", "campaigns": [campaign.pk], "map_answers.size": "employees"}
        form_data |= {"token": TOKEN, "currency": "eur", "sales_source": "hubspot"}
        assert TOKEN not in editor.post("/admin/delivery/destinations/add/hubspot/", form_data, follow=True).text
        server.contact_properties.add("employees")
        yield server


def run_tasks():
    Delivery.objects.update(due_at=timezone.now())
    Destination.objects.update(paused_until=None)
    send_due_deliveries()
    sync_hubspot()


def get_contact(hubspot):
    [contact] = hubspot.objects[CONTACTS].values()
    return contact["properties"]


def add_deal(hubspot, contact_id, amount, state="won", **properties):
    closed = {"hs_is_closed": str(state != "open").lower(), "hs_is_closed_won": str(state == "won").lower()}
    deal_id = hubspot.save_object(DEALS, amount=amount, closedate=datetime.now(UTC).isoformat(), **closed | properties)
    hubspot.deal_contacts[deal_id] = [contact_id] if contact_id else []
    return deal_id


def test_a_lead_becomes_a_contact_and_an_update_keeps_what_sales_edited(hubspot, campaign):
    visitor = Visitor(campaign).open("?utm_source=linkedin")
    visitor.submit("Ann@example.com", name="Ann van Dijk", company="Acme", size="10")
    run_tasks()
    assert get_contact(hubspot) == {
        "email": "ann@example.com",
        "firstname": "Ann",
        "lastname": "van Dijk",
        "company": "Acme",
        "employees": "10",
        "leadgen_campaign": "guide",
        "leadgen_variant": visitor.variant,
        "leadgen_source": "linkedin",
        "lifecyclestage": "lead",
    }
    hubspot.save_object(CONTACTS, "101", email="ann@acme.example", company="Acme Inc.", lastname="")
    visitor.open().submit("ann@example.com", name="Ann Dijk", company="ACME", size="70")
    run_tasks()
    assert [get_contact(hubspot)[name] for name in ("company", "lastname", "employees")] == ["Acme Inc.", "", "70"]
    assert privacy.collect_person_data("ann@example.com")["hubspot_contacts"][0]["contact_id"] == "101"
    privacy.erase_person("ann@example.com")
    assert not ContactLink.objects.exists()


def test_an_existing_customer_keeps_their_values_and_does_not_make_the_lead_won(hubspot, campaign):
    last_year = datetime.now(UTC) - timedelta(days=365)
    hubspot.save_object(CONTACTS, at=last_year, email="ann@example.com", company="Acme", lifecyclestage="customer")
    Visitor(campaign).submit(company="Other", size="10")
    run_tasks()
    assert (get_contact(hubspot)["company"], get_contact(hubspot)["employees"]) == ("Acme", "10")
    assert Lead.objects.get().stage == "new"


def test_one_rejected_property_does_not_hold_back_the_contact(hubspot, campaign):
    hubspot.contact_properties.remove("employees")
    Visitor(campaign).submit(company="Acme", size="10")
    run_tasks()
    assert get_contact(hubspot)["company"] == "Acme"
    assert Delivery.objects.filter(state="failed", outcome__endswith="name or value of: employees.").exists()


@pytest.mark.parametrize("failure", [401, 429, 500, "INTERNAL_ERROR"])
def test_a_failed_push_is_retried_without_a_second_contact(hubspot, campaign, failure):
    Visitor(campaign).submit(company="Acme")
    hubspot.failures["batch/update"] = failure
    run_tasks()
    assert Delivery.objects.get().status == "Retrying"
    assert bool(Destination.objects.get().paused_until) == (failure == 429)
    hubspot.failures.clear()
    run_tasks()
    assert (Delivery.objects.get().state, get_contact(hubspot)["company"]) == ("sent", "Acme")


def test_stages_come_back_across_pages(hubspot, campaign):
    changes = [{"lifecyclestage": "salesqualifiedlead"}, {"hs_lead_status": "UNQUALIFIED"}, {"company": "Acme"}]
    for number in range(3):
        hubspot.save_object(CONTACTS, email=f"stranger{number}@example.com", lifecyclestage="customer")
        Visitor(campaign, REMOTE_ADDR=f"203.0.113.{number}").submit(f"p{number}@example.com")
    run_tasks()
    for number, properties in enumerate(changes):
        hubspot.save_object(CONTACTS, hubspot.find_contact_id(f"p{number}@example.com"), **properties)
    run_tasks()
    assert list(Lead.objects.order_by("pk").values_list("stage", flat=True)) == ["qualified", "disqualified", "new"]


def test_deals_come_back_once_and_follow_edits_and_deletions(hubspot, campaign):
    Visitor(campaign).submit()
    run_tasks()
    hubspot.save_object(CONTACTS, "101", email="ann@acme.example")
    won = add_deal(hubspot, "101", "900000", deal_currency_code="JPY", amount_in_home_currency="5000")
    open_deal = add_deal(hubspot, "101", "70", "open")
    add_deal(hubspot, None, "", "lost")

    def get_won_sales():
        run_tasks()
        return [
            (sale.amount, sale.currency, sale.campaign) for sale in Sale.objects.filter(status="won").order_by("pk")
        ]

    assert get_won_sales() == get_won_sales() == [(5000, "EUR", campaign)] and Sale.objects.count() == 3
    hubspot.save_object(DEALS, open_deal, hs_is_closed="true", hs_is_closed_won="true")
    del hubspot.objects[DEALS][won]
    assert get_won_sales() == [(70, "EUR", campaign)]


@pytest.mark.parametrize("failure", [429, "INTERNAL_ERROR"])
def test_a_failed_sync_is_shown_and_loses_no_deal(hubspot, campaign, editor, failure):
    Visitor(campaign).submit()
    run_tasks()
    add_deal(hubspot, "101", "70")
    hubspot.failures["associations"] = failure
    run_tasks()
    assert not Sale.objects.exists() and "Sync failing" in editor.get("/admin/delivery/destinations/").text
    hubspot.failures.clear()
    run_tasks()
    assert Sale.objects.get().campaign == campaign and not Destination.objects.get().sync_error


def test_the_test_button_checks_the_scope_for_deals(hubspot, editor):
    for failures, expected in (({DEALS: 403}, "lacks one of the required scopes"), ({}, "Created the HubSpot contact")):
        hubspot.failures = failures
        editor.post(f"{Destination.objects.get().get_absolute_url()}action/", {"action": "test"})
        run_job(Job.objects.latest("pk").pk, 0)
        assert expected in Job.objects.latest("pk").result["summary"]
