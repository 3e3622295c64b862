import json
import re
import time
from datetime import timedelta
from ipaddress import ip_network

import numpy as np
import pytest
from redis import RedisError

from harness.campaigns import make_destination
from harness.receivers import run_mail_server, run_webhook_receiver
from landing.alerts import checks, services, tasks, traffic, watchdog
from landing.alerts.models import Alert, HourlyTraffic, Notification
from landing.campaigns.models import Campaign
from landing.core import clock
from landing.delivery.models import Delivery
from landing.delivery.tasks import send_due_deliveries
from landing.jobs.models import Job
from landing.leads.services import release_lead
from tests.reports.factories import add_counts, analyze_campaign, set_variant_status, store_visit_rows
from tests.sales.factories import make_lead
from tests.support.visitors import Visitor, process_pending_events


@pytest.fixture
def slack(campaign, settings, editor):
    """A local receiver that is subscribed to alerts as a Slack destination."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    with run_webhook_receiver() as server:
        destination = make_destination(campaign, "slack", url=server.url)
        destination.campaigns.clear()
        editor.post("/admin/delivery/alerts/", {"destination": destination.pk})
        yield server


def get_subjects(slack):
    Notification.objects.exclude(due_at=None).update(due_at=clock.get_datetime())
    services.send_due_notifications()
    return [json.loads(body)["text"] for _, body in slack.posts]


def get_future(**duration):
    return clock.get_datetime() + timedelta(**duration)


def get_findings(client):
    """Return the level and the link of each finding on the status page."""
    process_pending_events()
    findings = re.findall(r'data-level="(\w+)".*?href="([^"]+)"', client.get("/admin/status/").text)
    return [(level, url.replace("&amp;", "&")) for level, url in findings]


def test_failing_destination_alerts_after_15_minutes_and_at_recovery(campaign, slack, administrator):
    with run_webhook_receiver() as crm:
        name, crm.status = make_destination(campaign, url=crm.url).name, 500
        assert get_findings(administrator) == []
        make_lead(campaign)
        send_due_deliveries()
        ((level, url),) = get_findings(administrator)
        assert level == "warning" and "HTTP 500" in administrator.get(url).text
        checks.check_deliveries_and_held_leads(get_future(minutes=14))
        assert get_subjects(slack) == []

        for minutes in (16, 17):
            checks.check_deliveries_and_held_leads(get_future(minutes=minutes))
        assert get_subjects(slack) == [f"{name} is failing"]
        assert f"{name} is failing" in administrator.get("/admin/").text
        Delivery.objects.get().attempts.update(at=get_future(minutes=-16))
        assert get_findings(administrator) == [("error", url)]

        crm.status = 200
        Delivery.objects.update(due_at=clock.get_datetime())
        send_due_deliveries()
    tasks.check_deliveries(), tasks.check_deliveries()
    assert get_subjects(slack) == [f"{name} is failing", f"{name} is no longer failing"]
    assert get_findings(administrator) == []
    assert "is failing" not in administrator.get("/admin/").text


@pytest.mark.parametrize("reply", ["550 No such user", "450 Domain not found"])
def test_one_mistyped_address_is_no_failure_but_three_in_a_row_are(campaign, administrator, settings, reply):
    with run_mail_server() as inbox:
        options = {"host": "127.0.0.1", "port": inbox.port}
        settings.MAILERS, inbox.reply = (
            {"default": {"BACKEND": "landing.core.smtp.EmailBackend", "OPTIONS": options}},
            reply,
        )
        for index, expected_count in enumerate([0, 0, 1]):
            make_lead(campaign, f"typo{index}@example.com")
            send_due_deliveries()
            Delivery.objects.latest("pk").attempts.update(at=get_future(hours=-1))
            tasks.check_deliveries()
            ((level, url),) = get_findings(administrator)
            assert (level, Alert.objects.count()) == (["warning", "error"][expected_count], expected_count)
    assert "typo0@example.com" in administrator.get(url).text


def test_held_leads_alert_once_and_a_failed_message_is_retried_in_order(campaign, slack, editor):
    leads, slack.status = [make_lead(campaign, f"p{index}@example.com", status="held") for index in range(2)], 500
    for minutes in (0, 15, 30):
        checks.check_deliveries_and_held_leads(get_future(minutes=minutes))
    for lead in leads:
        release_lead(lead)
    checks.check_deliveries_and_held_leads(get_future(minutes=45))
    assert get_subjects(slack) == ["2 leads held for review"]
    assert "HTTP 500" in editor.get("/admin/delivery/alerts/").text
    slack.status, slack.posts = 200, []
    assert get_subjects(slack) == ["2 leads held for review", "No leads are held any more"]


def test_an_alert_goes_to_every_recipient_of_an_email_destination(campaign, settings, editor):
    destination = make_destination(campaign, "notice", recipients="ann@example.com\nbo@example.com")
    editor.post("/admin/delivery/alerts/", {"destination": destination.pk})
    make_lead(campaign, status="held")
    with run_mail_server() as inbox:
        options = {"host": "127.0.0.1", "port": inbox.port}
        settings.MAILERS = {"default": {"BACKEND": "landing.core.smtp.EmailBackend", "OPTIONS": options}}
        for minutes in (0, 15, 30):
            checks.check_deliveries_and_held_leads(get_future(minutes=minutes))
        Notification.objects.update(due_at=clock.get_datetime())
        services.send_due_notifications()
    ((recipients, message),) = inbox.mails
    assert (message["Subject"], recipients) == ("1 lead held for review", ["ann@example.com", "bo@example.com"])
    assert "/admin/leads/" in message.get_body().get_content()


def test_watchdog_sends_without_workers_or_redis(slack, monkeypatch):
    first, second = watchdog.Watchdog(0), watchdog.Watchdog(0)

    def run_checks(seconds, *watchdogs, has_heartbeat):
        if has_heartbeat:
            tasks.record_counting_heartbeat(), tasks.record_chores_heartbeat()
        for each in watchdogs:
            each.check_workers(seconds)

    def raise_error():
        raise RedisError

    for seconds in (15, 200, 400):
        run_checks(seconds, first, second, has_heartbeat=True)
    with monkeypatch.context() as patch:
        patch.setattr(watchdog, "get_heartbeats", raise_error)
        run_checks(570, first, second, has_heartbeat=False)
        assert not slack.posts
        run_checks(600, first, second, has_heartbeat=False)
    assert len(slack.posts) == 1 and b"Redis does not answer" in slack.posts[0][1]

    restarted = watchdog.Watchdog(610)
    run_checks(625, restarted, has_heartbeat=False)
    assert get_subjects(slack) == ["The workers are down"]
    run_checks(640, restarted, first, second, has_heartbeat=True)
    assert get_subjects(slack) == ["The workers are down", "The workers are running again"]

    Job.objects.create(title="Export")
    run_checks(900, first, has_heartbeat=True)
    assert "minutes: jobs." in Alert.objects.get(ended_at=None).detail


def test_stopped_traffic_alerts_until_it_is_back(campaign, slack):
    Campaign.objects.update(cache_version=1)
    hour = int(time.time() // 3600 * 3600)
    rows = [
        HourlyTraffic(campaign=campaign, start=hour - age * 3600, visitors=15, leads=1) for age in range(1, 28 * 24)
    ]
    HourlyTraffic.objects.bulk_create(rows)
    for hours, expected_count in [(0, 0), (1, 0), (4, 1), (5, 1)]:
        checks.check_traffic(get_future(hours=hours))
        assert len(get_subjects(slack)) == expected_count
    HourlyTraffic.objects.update_or_create(
        campaign=campaign, start=hour + 6 * 3600, defaults={"visitors": 14, "leads": 1}
    )
    for hours in (7, 8):
        checks.check_traffic(get_future(hours=hours))
    assert get_subjects(slack) == ["Traffic to Guide has stopped", "Traffic to Guide is back"]


def test_broken_form_is_noticed_from_stored_visits_and_ends_with_a_lead(campaign, slack):
    action, now = campaign.variants.first().revision.action, time.time()
    ages = np.arange(3600, 5 * 86_400, 200).tolist()
    stages = [int(age > 86_400 and index % 10 == 0) for index, age in enumerate(ages)]
    store_visit_rows(
        campaign,
        [(now - age, action, "desktop/direct", s, 0.0, 0.5, None) for age, s in zip(ages, stages, strict=True)],
    )
    checks.check_traffic(clock.get_datetime())
    assert sum(HourlyTraffic.objects.values_list("visitors", flat=True)) == len(ages)
    assert get_subjects(slack) == ["Guide gets visitors but no leads"]
    Visitor(campaign).submit()
    process_pending_events()
    checks.check_traffic(clock.get_datetime())
    assert get_subjects(slack)[1:] == ["Guide gets leads again"]
    assert HourlyTraffic.objects.filter(start__gt=now - 3600, leads=1).exists()
    assert traffic.check_campaign(campaign, time.time()) == []


def test_recommendation_alerts_until_a_variant_is_promoted(campaign, slack):
    add_counts(campaign, "a", 3000, 300)
    add_counts(campaign, "b", 3000, 100)
    sentence = analyze_campaign(campaign).recommendation.sentence
    for hours in (0, 1, 2):
        checks.check_recommendations(get_future(hours=hours))
    assert get_subjects(slack) == ["Guide has a recommendation"] and Alert.objects.get().detail == sentence
    set_variant_status(campaign, "b", "paused")
    checks.check_recommendations(get_future(hours=3))
    assert get_subjects(slack)[1:] == ["No longer applies: Guide has a recommendation"]
