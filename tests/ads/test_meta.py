"""The stand-in for Meta is a local HTTP server. The expected requests follow Meta's parameter reference."""

import hashlib
import json
import re
import time
from ipaddress import ip_network

import pytest
from django.db.models import F

from harness.receivers import run_webhook_receiver
from landing.ads.tasks import queue_meta_conversions
from landing.delivery.events import Event, EventType
from landing.delivery.models import Delivery, Destination
from landing.delivery.tasks import send_due_deliveries
from landing.leads import privacy, services
from landing.leads.models import Lead, Review


@pytest.fixture
def meta(settings, campaign, administrator):
    with run_webhook_receiver() as server:
        settings.WEBHOOK_NETWORKS, settings.META_API_URL = [ip_network("127.0.0.1")], server.url
        server.status, server.response_body = 200, b'{"events_received": 1}'
        data = {"name": "Meta", "is_active": "on", "campaigns": [campaign.pk], "test_event_code": "TEST1"}
        url = "/admin/delivery/destinations/add/meta/"
        page = administrator.post(url, data | {"dataset_id": "123456", "access_token": "EAAsecret"}, follow=True)
        assert "Saved." in page.text and "EAAsecret" not in page.text
        yield server


def send_conversions(meta):
    queue_meta_conversions()
    send_due_deliveries()
    return [json.loads(body) for _, body in meta.posts]


def test_each_conversion_is_sent_once(meta, convert):
    lead = convert("Ann@Example.com", "?fbclid=IwAR_x-1", "99.50")
    convert("organic@example.com", "", "10")
    send_conversions(meta)
    requests = send_conversions(meta)
    assert [(body["access_token"], "test_event_code" in body) for body in requests] == [("EAAsecret", False)] * 2
    qualified, purchase = (body["data"][0] for body in requests)
    assert (qualified["event_name"], purchase["event_name"]) == ("QualifiedLead", "Purchase")
    assert qualified["event_id"] != purchase["event_id"]
    assert purchase["custom_data"] == {"value": 99.5, "currency": "EUR"}
    assert purchase["action_source"] == "system_generated" and abs(purchase["event_time"] - time.time()) < 600
    assert purchase["user_data"]["em"] == [hashlib.sha256(b"ann@example.com").hexdigest()]
    assert re.fullmatch(r"fb\.1\.\d{13}\.IwAR_x-1", purchase["user_data"]["fbc"])
    assert "IwAR_x-1" in str(privacy.collect_person_data(lead.email)["deliveries"])
    privacy.erase_person(lead.email)
    assert not Delivery.objects.exists()


def test_old_and_spam_conversions_are_not_sent(meta, convert):
    convert("old@example.com", "?fbclid=old")
    Review.objects.update(at=F("at") - 7 * 86_400)
    lead = convert("spam@example.com", "?fbclid=spam")
    queue_meta_conversions()
    services.mark_as_spam(lead)
    assert send_conversions(meta) == []
    services.release_lead(Lead.objects.get(pk=lead.pk))
    assert len(send_conversions(meta)) == 1


def test_conversion_that_expires_in_the_queue_is_not_sent(meta, convert):
    convert("ann@example.com", "?fbclid=x")
    queue_meta_conversions()
    Delivery.objects.update(payload=Delivery.objects.get().payload | {"event_time": int(time.time()) - 7 * 86_400})
    assert send_conversions(meta) == [] and Delivery.objects.get().state == "failed"


@pytest.mark.parametrize(
    ("error", "state", "is_paused"),
    [
        ({"code": 190}, "waiting", False),
        ({"code": 17}, "waiting", True),
        ({"code": 100, "error_subcode": 33}, "waiting", False),
        ({"code": 100}, "failed", False),
    ],
)
def test_errors_are_classified_without_their_message(meta, convert, error, state, is_paused):
    meta.status, meta.response_body = 400, json.dumps({"error": error | {"message": "Bad EAAsecret"}}).encode()
    convert("ann@example.com", "?fbclid=x")
    send_conversions(meta)
    delivery = Delivery.objects.get()
    assert (delivery.state, bool(delivery.destination.paused_until)) == (state, is_paused)
    assert str(error["code"]) in delivery.outcome and "EAAsecret" not in delivery.outcome


def test_test_event_has_the_test_code(meta):
    Destination.objects.get().transport.send_event(Event(EventType.TEST, Lead(email="test@example.com")))
    assert json.loads(meta.posts[0][1])["test_event_code"] == "TEST1"
