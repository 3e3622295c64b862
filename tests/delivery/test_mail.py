import re
import time
from unittest.mock import patch

import pytest
from django.core.exceptions import ValidationError

from harness.campaigns import FILE, make_campaign, make_destination
from landing.delivery.models import Delivery
from landing.delivery.tasks import send_due_deliveries
from landing.delivery.transports.email import parse_recipients, validate_recipients
from landing.leads.models import Lead
from landing.leads.services import release_lead
from tests.support.visitors import Visitor, get_totals, process_pending_events

FIELDS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True},
    {"name": "company", "label": "Company", "kind": "text", "required": False},
]


def get_plain_text(message):
    return message.get_body(["plain"]).get_content()


def test_the_mailed_link_outlives_a_scanner_and_the_scan_is_no_download(inbox, send_all):
    campaign = make_campaign()
    assert "on its way to you by email" in Visitor(campaign).submit().text
    send_all()
    [(to, message)] = inbox.mails
    link = re.search(r"http://[^/]+(/\S+)", get_plain_text(message))[1]
    assert to == ["ann@example.com"]

    assert Visitor(campaign).client.get(link).status_code == 200
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 0)
    assert Visitor(campaign).client.post(link, follow=True).getvalue() == FILE
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 1)


def test_what_a_visitor_typed_is_text_for_sales_and_absent_from_the_link_mail(inbox, send_all):
    campaign = make_campaign(fields=FIELDS)
    make_destination(campaign, "notice", recipients="Sales <sales@example.com>; lead@example.com")
    Visitor(campaign).submit("josé@münchen.example", company="<b>=SUM(A1)</b> Café\r\nBcc: x@example.org")
    send_all()
    (to_lead, link), (to_team, notice) = inbox.mails
    assert to_lead == ["josé@münchen.example"]
    assert "SUM" not in link.as_string()
    assert to_team == ["sales@example.com", "lead@example.com"]
    assert notice.get_content_type() == "text/plain"
    assert "Company: <b>=SUM(A1)</b> Café" in get_plain_text(notice)


def test_the_form_cannot_flood_an_inbox(inbox, send_all):
    for campaign in (make_campaign("one"), make_campaign("two")):
        for address in ["ann@example.com"] * 3 + ["a.nn@example.com", "ann+1@example.com", "ANN+2@example.com"]:
            Visitor(campaign).submit(address)
    send_all()
    assert len(inbox.mails) == 3


def test_a_flood_sends_nothing_until_a_lead_is_released(inbox, receiver, send_all):
    campaign = make_campaign()
    make_destination(campaign, "notice", recipients="sales@example.com")
    make_destination(campaign, url=receiver.url)
    script = Visitor(campaign)
    for number in range(20):
        script.submit(f"spam{number}@example.com")
        send_due_deliveries()
    send_all()
    assert (inbox.mails, receiver.posts) == ([], [])

    release_lead(Lead.objects.get(email="spam0@example.com"))
    send_all()
    assert (len(inbox.mails), len(receiver.posts)) == (2, 1)


def test_a_script_that_waits_like_a_person_gets_one_mail_out(inbox, send_all):
    script = Visitor(make_campaign()).open()
    with patch("time.time", return_value=time.time() + 20):
        for number in range(8):
            script.submit(f"spam{number}@example.com")
            send_due_deliveries()
    send_all()
    assert [recipients for recipients, _ in inbox.mails] == [["spam0@example.com"]]


@pytest.mark.parametrize(("reply", "state", "mails"), [("451 Later", "sent", 1), ("550 No such user", "failed", 0)])
def test_a_refusal_is_tried_again_only_if_it_is_temporary(inbox, send_all, reply, state, mails):
    Visitor(make_campaign()).submit()
    inbox.reply = reply
    send_all()
    assert reply in Delivery.objects.get().outcome
    inbox.reply = "250 OK"
    send_all()
    assert (Delivery.objects.get().state, len(inbox.mails)) == (state, mails)


def test_with_no_mail_server_the_page_delivers_and_the_admin_says_so(campaign, admin_client):
    visitor = Visitor(campaign)
    assert "on its way to you by email" not in visitor.submit().text
    assert visitor.download().getvalue() == FILE
    assert not Delivery.objects.exists()
    assert "No mail server is set" in admin_client.get("/admin/delivery/delivery/").text


def test_recipients_as_people_paste_them():
    pasted = 'a@example.com, b@example.com;\r\n\r\n"Team, Sales" <c@example.com>\n'
    assert parse_recipients(pasted) == ["a@example.com", "b@example.com", "c@example.com"]
    with pytest.raises(ValidationError, match="sales"):
        validate_recipients("a@example.com\nsales")


def test_only_the_recipient_with_a_temporary_error_is_retried(inbox, send_all):
    campaign = make_campaign(mail_link=False)
    make_destination(campaign, "notice", recipients="a@example.com, b@example.com, c@example.com")
    Visitor(campaign).submit()
    inbox.replies = {"b@example.com": "451 Mailbox busy", "c@example.com": "550 No such user"}
    send_all()
    assert "b@example.com: 451 Mailbox busy; c@example.com: 550 No such user" in Delivery.objects.get().outcome
    send_all()
    del inbox.replies["b@example.com"]
    send_all(), send_all()
    assert [recipients for recipients, _ in inbox.mails] == [["a@example.com"], ["b@example.com"]]
    assert Delivery.objects.get().state == "sent"


@pytest.mark.parametrize(("reply", "state"), [("554 Rejected as spam", "failed"), ("452 Disk full", "waiting")])
def test_a_refused_message_is_retried_only_if_the_error_is_temporary(inbox, send_all, reply, state):
    Visitor(make_campaign()).submit()
    inbox.data_reply = reply
    send_all()
    assert Delivery.objects.values_list("state", "outcome").get() == (
        state,
        f"The mail server refused the message: {reply}",
    )


def test_a_repeat_submission_is_a_notice_with_its_own_answers(inbox, send_all):
    campaign = make_campaign(fields=FIELDS, mail_link=False)
    make_destination(campaign, "notice", recipients="sales@example.com")
    for company in ("Acme", "Budget approved"):
        Visitor(campaign).submit(company=company)
        send_all()
    _, (_, update) = inbox.mails
    assert update["Subject"] == "Updated lead for Guide: ann@example.com"
    assert "Company: Budget approved" in get_plain_text(update) and "another browser" in get_plain_text(update)
