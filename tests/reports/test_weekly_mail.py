from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User

from harness.campaigns import make_campaign
from harness.receivers import run_mail_server
from harness.stack import find_free_port
from landing.reports.weekly_mail import send_due_mails
from tests.reports.factories import add_counts, analyze_campaign
from tests.support.staff import signed_in

MONDAY = datetime(2026, 3, 9, 8, tzinfo=UTC)


@pytest.fixture
def inbox(settings):
    with run_mail_server() as server:
        settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": server.port}}}
        yield server


@pytest.fixture
def viewer(campaign):
    for age_days, leads in {3: 30, 10: 20}.items():
        add_counts(campaign, "a", 400, leads, at=(MONDAY - timedelta(age_days)).timestamp())
    client = signed_in("Viewer")
    User.objects.update(email="vera@example.com")
    return client


def test_each_subscriber_gets_last_week_once(campaign, viewer, inbox):
    add_counts(make_campaign("demo", is_demo=True), "a", 900, 90, at=(MONDAY - timedelta(3)).timestamp())
    User.objects.create_user("outsider", "outsider@example.com", is_staff=True)
    sentence = analyze_campaign(campaign).recommendation.sentence
    send_due_mails(MONDAY - timedelta(hours=2))
    assert inbox.mails == []
    for hours in (0, 1, 30):
        send_due_mails(MONDAY + timedelta(hours=hours))
    [(_, message)] = inbox.mails
    assert (message["To"], message["Subject"]) == ("vera@example.com", "Last week: 30 leads from 400 visitors")
    text = message.get_body(["plain"]).get_content()
    for expected in ("Leads: 30 (the week before: 20)", sentence, "Direct (30)", "?from=2026-03-02&to=2026-03-08"):
        assert expected in text
    assert "+50%" in message.get_body(["html"]).get_content()


def test_a_failed_mail_is_retried(viewer, inbox, settings):
    working_mailers = settings.MAILERS
    settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": find_free_port()}}}
    send_due_mails(MONDAY)
    settings.MAILERS = working_mailers
    send_due_mails(MONDAY)
    assert len(inbox.mails) == 1


def test_no_mail_goes_out_if_switched_off_or_without_activity(viewer, inbox):
    viewer.post("/admin/dashboard/weekly-mail/", {"enabled": "0"})
    send_due_mails(MONDAY)
    viewer.post("/admin/dashboard/weekly-mail/", {"enabled": "1"})
    send_due_mails(MONDAY + timedelta(weeks=5))
    assert inbox.mails == []
    send_due_mails(MONDAY + timedelta(weeks=1))
    assert len(inbox.mails) == 1
