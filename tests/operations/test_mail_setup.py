import pytest

from harness.campaigns import make_campaign
from harness.receivers import run_mail_server
from harness.stack import find_free_port
from landing.core.models import MailServer
from landing.delivery.tasks import send_due_deliveries
from tests.support.visitors import Visitor

FIELDS = {"host": "127.0.0.1", "security": "none", "sender": "Acme <hi@example.com>", "recipient": "me@example.com"}


@pytest.fixture
def inbox(db):
    with run_mail_server() as inbox:
        yield inbox


def test_a_tested_server_is_saved_and_then_sends_to_leads(campaign, administrator, inbox):
    assert "Nothing was saved" in administrator.post("/admin/mail/", FIELDS | {"port": find_free_port()}).text
    inbox.reply = "550 No such user"
    assert "recipient: No such user" in administrator.post("/admin/mail/", FIELDS | {"port": inbox.port}).text
    assert not MailServer.objects.exists()
    inbox.reply = "250 OK"
    administrator.post("/admin/mail/", FIELDS | {"port": inbox.port})
    Visitor(campaign).submit("ann@example.com")
    campaign.leads.get().deliveries.update(due_at=campaign.created_at)
    send_due_deliveries()
    assert [(to, message["From"].addresses[0].addr_spec) for to, message in inbox.mails] == [
        (["me@example.com"], "hi@example.com"),
        (["ann@example.com"], "hi@example.com"),
    ]


def test_the_saved_password_is_never_shown_or_sent_to_another_server(administrator, inbox):
    MailServer.objects.create(host="smtp.example.com", username="me", password="s3cret", sender="hi@example.com")
    assert "s3cret" not in administrator.get("/admin/mail/").text
    administrator.post("/admin/mail/", FIELDS | {"port": inbox.port, "username": "me"})
    assert MailServer.objects.values_list("host", "password").get() == ("127.0.0.1", "")


def test_the_environment_wins(administrator, inbox, settings):
    MailServer.objects.create(host="127.0.0.1", port=find_free_port(), sender="old@example.com")
    settings.MAILERS = {"default": {"OPTIONS": {"host": "127.0.0.1", "port": inbox.port}}}
    assert 'name="host"' not in administrator.get("/admin/mail/").text
    administrator.post("/admin/mail/", FIELDS | {"port": 25})
    assert inbox.mails[0][1]["From"] == settings.DEFAULT_FROM_EMAIL


def test_the_checklist_follows_the_steps_and_ends_with_a_live_campaign(redis, administrator, editor):
    def count_done_steps():
        return administrator.get("/admin/").text.count('aria-label="Done"')

    assert count_done_steps() == 1  # There is a second user.
    campaign = make_campaign(status="draft")
    assert count_done_steps() == 3
    assert 'id="checklist"' not in editor.get("/admin/").text
    administrator.post(f"/admin/campaigns/campaign/{campaign.pk}/do/publish/")
    assert 'id="checklist"' not in administrator.get("/admin/").text
