import socket
import threading
import time
from datetime import timedelta
from ipaddress import ip_address
from unittest.mock import patch

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from harness.campaigns import make_campaign, make_destination
from harness.stack import wait_until
from landing.delivery import dispatcher, http_client, networks, services
from landing.delivery.models import Delivery, Destination
from landing.delivery.tasks import send_due_deliveries
from landing.delivery.transports.webhook import SECRET_OVERLAP_SECONDS, generate_signing_secret
from landing.leads.models import Lead
from landing.leads.services import hold_leads, release_lead
from tests.sales.factories import make_lead
from tests.support.visitors import Visitor

FIELDS = [{"name": name, "label": name.title(), "kind": "text"} for name in ("email", "company")]


@pytest.fixture
def campaign(db, redis):
    return make_campaign(fields=FIELDS)


@pytest.fixture
def webhook(campaign, receiver):
    return make_destination(campaign, url=receiver.url)


def verify_posts(receiver, secret):
    return [Webhook(secret).verify(body, headers) for headers, body in receiver.posts]


def resend_delivery(client):
    return client.post(f"/admin/delivery/delivery/{Delivery.objects.get().pk}/resend/")


def test_a_lead_is_posted_once_and_signed(campaign, webhook, receiver, send_all):
    visitor = Visitor(campaign).open("?utm_source=news")
    for _ in range(2):
        visitor.submit("Zoë@example.com")
        send_all()
    [event] = verify_posts(receiver, webhook.secrets["signing_secret"])
    assert (event["type"], event["data"]["email"]) == ("lead.created", "Zoë@example.com")
    assert event["data"]["tags"] == {"utm_source": "news"}
    with pytest.raises(WebhookVerificationError):
        verify_posts(receiver, generate_signing_secret())


def test_each_repeat_submission_is_an_event_with_its_own_id_and_waits_for_the_first(
    campaign, webhook, receiver, send_all
):
    receiver.status = 500
    for company in ("Acme", "Acme Inc", "Acme Ltd"):
        Visitor(campaign).submit(company=company)
    send_all()
    assert len(receiver.posts) == 1
    hold_leads(Lead.objects.all(), "Checking")
    release_lead(Lead.objects.get())
    receiver.status, receiver.posts = 200, []
    send_all()
    created, *updates = verify_posts(receiver, webhook.secrets["signing_secret"])
    assert (created["type"], created["data"]["answers"]) == ("lead.created", {"company": "Acme"})
    assert [(event["type"], event["data"]["submission"]["answers"]["company"]) for event in updates] == [
        ("lead.updated", "Acme Inc"),
        ("lead.updated", "Acme Ltd"),
    ]
    assert len({headers["webhook-id"] for headers, _ in receiver.posts}) == 3


@pytest.mark.parametrize("status", [500, 307])
def test_failures_are_retried_logged_and_can_be_resent(campaign, webhook, receiver, send_all, admin_client, status):
    Visitor(campaign).submit()
    receiver.status = status
    for _ in range(len(dispatcher.RETRY_DELAYS_SECONDS) + 3):
        send_all()
    delivery = Delivery.objects.get()
    assert (delivery.state, len(receiver.posts)) == ("failed", len(dispatcher.RETRY_DELAYS_SECONDS) + 1)
    assert f"HTTP {status}" in admin_client.get(f"/admin/delivery/delivery/{delivery.pk}/change/").text

    receiver.status = 200
    resend_delivery(admin_client)
    send_all()
    assert Delivery.objects.get().state == "sent"
    assert len({headers["webhook-id"] for headers, _ in receiver.posts}) == 1


def test_retry_delays_have_jitter(campaign, webhook, receiver, send_all):
    receiver.status, delays = 500, []
    Visitor(campaign).submit()
    for _ in range(12):
        Delivery.objects.update(attempt_count=3)
        send_all()
        delays.append((Delivery.objects.get().due_at - timezone.now()).total_seconds())
    assert 1400 < min(delays) < max(delays) - 30 < 2160


@pytest.mark.parametrize(
    ("status", "retry_after", "min_seconds", "max_seconds"),
    [(429, "900", 890, 900), (503, "Fri, 01 Jan 2100 00:00:00 GMT", 21_000, 21_600), (429, "soon", 1, 6)],
)
def test_an_overloaded_receiver_pauses_all_its_deliveries(
    campaign, webhook, receiver, send_all, status, retry_after, min_seconds, max_seconds
):
    receiver.status, receiver.response_headers = status, {"Retry-After": retry_after}
    for name in ("ann", "bo"):
        Visitor(campaign).submit(f"{name}@example.com")
    send_all()
    assert len(receiver.posts) == 1
    paused_until = Destination.objects.get().paused_until
    assert min_seconds < (paused_until - timezone.now()).total_seconds() <= max_seconds
    assert Delivery.objects.earliest("pk").due_at >= paused_until
    receiver.status = 200
    send_all()
    assert Delivery.objects.filter(state="sent").count() == 2


def test_410_switches_the_destination_off_and_its_leads_wait(campaign, webhook, receiver, send_all, admin_client):
    receiver.status = 410
    for name in ("ann", "bo"):
        Visitor(campaign).submit(f"{name}@example.com")
        send_all()
    assert len(receiver.posts) == 1
    assert "HTTP 410" in admin_client.get(webhook.get_absolute_url()).text
    receiver.status = 200
    services.set_destination_active(webhook, True)
    send_all()
    assert list(Delivery.objects.values_list("state", flat=True)) == ["sent", "sent"]


def test_the_old_secret_signs_too_for_a_day_after_a_rotation(campaign, webhook, receiver, send_all):
    old_secret, new_secret = webhook.secrets["signing_secret"], services.rotate_secret(webhook)
    Visitor(campaign).submit()
    send_all()
    assert verify_posts(receiver, old_secret) == verify_posts(receiver, new_secret) != []

    receiver.posts.clear()
    Delivery.objects.update(state="waiting")
    later = time.time() + SECRET_OVERLAP_SECONDS + 1
    with patch("landing.core.clock.get_timestamp", return_value=later):
        send_all()
    [(headers, _)] = receiver.posts
    assert len(headers["webhook-signature"].split()) == 1


def test_send_again_is_one_message_after_a_double_click_or_during_an_attempt(
    campaign, webhook, receiver, send_all, admin_client
):
    Visitor(campaign).submit()
    check_status = http_client.Response.check_status

    def resend_during_attempt(response):
        resend_delivery(admin_client)
        assert Delivery.objects.get().due_at > timezone.now()
        return check_status(response)

    with patch.object(http_client.Response, "check_status", resend_during_attempt):
        send_all()
    assert (Delivery.objects.get().state, len(receiver.posts)) == ("sent", 1)
    for _ in range(2):
        resend_delivery(admin_client)
        send_all()
    assert len(receiver.posts) == 2
    Delivery.objects.update(resent_at=timezone.now() - timedelta(minutes=1))
    resend_delivery(admin_client)
    send_all()
    assert len(receiver.posts) == 3


def test_a_receiver_that_never_answers_times_out(campaign, receiver, send_all, monkeypatch):
    monkeypatch.setattr(http_client, "RESPONSE_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(http_client, "SLOW_FAILURE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as server:
        make_destination(campaign, url=f"http://127.0.0.1:{server.getsockname()[1]}/")
        Visitor(campaign).submit()
        send_all()
    assert Delivery.objects.filter(state="waiting", outcome__startswith="No answer").exists()
    assert Destination.objects.get().paused_until > timezone.now()


@pytest.mark.django_db(transaction=True)
def test_a_receiver_that_hangs_occupies_one_thread_and_delays_no_other(campaign, receiver):
    def run_task():
        send_due_deliveries()
        connection.close()

    with socket.create_server(("127.0.0.1", 0)) as server:
        hanging = make_destination(campaign, url=f"http://127.0.0.1:{server.getsockname()[1]}/")
        make_destination(campaign, url=receiver.url)
        for number in range(4):
            make_lead(campaign, f"p{number}@example.com")
        threads = [threading.Thread(target=run_task) for _ in range(4)]
        for thread in threads:
            thread.start()
        wait_until(lambda: len(receiver.posts) == 4)
        assert hanging.deliveries.filter(attempt_count__gt=0).count() == 1
    for thread in threads:
        thread.join()


@pytest.mark.parametrize("kind", ["webhook", "slack"])
def test_a_private_address_is_not_reached_unless_the_operator_allows_it(campaign, receiver, send_all, settings, kind):
    settings.WEBHOOK_NETWORKS = []
    with pytest.raises(ValidationError, match="LEADGEN_WEBHOOK_NETWORKS"):
        networks.validate_url(receiver.url)
    make_destination(campaign, kind, url=receiver.url.replace("127.0.0.1", "localhost"))
    Visitor(campaign).submit()
    send_all()
    assert (Delivery.objects.get().state, receiver.posts) == ("failed", [])


def test_which_addresses_count_as_private():
    """Only classifies: nothing is sent."""
    private = (
        "10.0.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    )
    public = ("203.1.2.3", "2a00::1", "::ffff:203.1.2.3")
    assert [text for text in private.split() if networks.is_allowed_address(ip_address(text))] == []
    assert all(networks.is_allowed_address(ip_address(text)) for text in public)
