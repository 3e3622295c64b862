"""Edited mails, and double opt-in."""

import re

import pytest
from django.test import Client

from harness.campaigns import FILE, make_campaign, make_destination
from landing.campaigns.models import Campaign
from landing.delivery.models import Delivery
from landing.jobs.models import Job
from landing.jobs.services import run_job
from landing.leads import privacy
from landing.leads.models import Lead
from landing.leads.services import release_lead
from landing.serving.cache import campaign_cache
from tests.support.visitors import Visitor, get_totals, process_pending_events


@pytest.fixture
def campaign(db, redis, inbox, receiver):
    campaign = make_campaign(double_opt_in=True, mail_link=False)
    make_destination(campaign, url=receiver.url)
    return campaign


def get_mailed_path(inbox):
    return re.search(r"http://[^/]+(/\S+)", inbox.mails[-1][1].get_body(["plain"]).get_content())[1]


def confirm_address(campaign, inbox):
    return Visitor(campaign).client.post(get_mailed_path(inbox), follow=True).text


def test_the_file_the_delivery_and_the_reward_wait_for_the_button(campaign, inbox, receiver, send_all):
    visitor = Visitor(campaign)
    response = visitor.submit()
    assert "Please confirm your email address" in response.text and "data-download" not in response.text
    send_all()
    own_path, mailed_path = response.redirect_chain[-1][0], get_mailed_path(inbox)
    for path in (own_path.replace("/thanks/", "/file/"), mailed_path.replace("/confirm/", "/file/")):
        assert visitor.client.get(path, follow=True).getvalue() != FILE
    assert visitor.client.post(own_path.replace("/thanks/", "/confirm/")).status_code == 404
    assert visitor.client.get(mailed_path).status_code == 200
    Client(HTTP_USER_AGENT="python-requests/2.32").post(mailed_path)
    send_all(), process_pending_events()
    assert (Lead.objects.get().status, receiver.posts, get_totals(campaign)) == ("pending", [], (1, 0, 0))

    for _ in range(2):
        file_path = re.search(r'data-download href="([^"]+)"', confirm_address(campaign, inbox))[1]
    assert visitor.client.get(file_path).getvalue() == FILE
    send_all(), process_pending_events()
    assert (Lead.objects.get().status, len(receiver.posts), get_totals(campaign)) == ("accepted", 1, (1, 1, 1))
    proof = privacy.collect_person_data("ann@example.com")["leads"][0]["confirmation"]
    assert proof["confirmed_at"] and proof["statement"].endswith("Confirm my address")


def test_a_confirmed_address_opens_nothing_for_a_stranger_and_gets_few_mails(campaign, inbox, send_all):
    Visitor(campaign).submit()
    send_all()
    confirm_address(campaign, inbox)
    assert "data-download" not in Visitor(campaign).submit().text
    send_all()
    assert len(inbox.mails) == 1


def test_a_flood_gets_no_confirmation_mail_and_a_release_does_not_confirm(campaign, inbox, receiver, send_all):
    script = Visitor(campaign)
    for number in range(8):
        script.submit(f"spam{number}@example.com")
    send_all(), process_pending_events()
    assert (inbox.mails, get_totals(campaign)) == ([], (0, 0, 0))
    for _ in range(2):
        release_lead(Lead.objects.get(email="spam0@example.com"))
        send_all()
    assert (len(inbox.mails), receiver.posts, Lead.objects.filter(status="pending").count()) == (1, [], 1)


def test_after_switching_off_an_unconfirmed_lead_is_accepted_when_they_return(campaign, receiver, send_all):
    Visitor(campaign).submit()
    campaign.double_opt_in = False
    campaign.save()
    campaign_cache.refresh()
    assert "data-download" in Visitor(campaign).submit().text
    send_all()
    assert Lead.objects.get().status == "accepted" and receiver.posts


def test_double_opt_in_needs_a_mail_server(db, redis, editor):
    url = f"/admin/campaigns/campaign/{make_campaign().pk}/settings/delivery/"
    assert "needs a mail server" in editor.post(url, {"double_opt_in": "on"}).text


def test_a_mail_is_in_the_campaigns_language_and_can_be_previewed_edited_and_tested(campaign, inbox, editor, send_all):
    Campaign.objects.update(language="de")
    url, form_data = f"/admin/delivery/mail/{campaign.pk}/confirm/", {"subject": "Fast\r\nfertig", "body": "<b>Hallo"}
    assert "Adresse bestätigen" in editor.get(url).text
    assert "<p>&lt;b&gt;Hallo</p>" in editor.post(url, form_data | {"preview": ""}).text
    assert editor.post(url, form_data | {"test": "", "recipient": "nobody"}).context["test_form"].errors
    assert Campaign.objects.get().mail_texts == {}

    editor.post(url, form_data | {"test": "", "recipient": "me@example.com"})
    run_job(Job.objects.get().pk, 0)
    Visitor(campaign).submit()
    send_all()
    assert [recipients for recipients, _ in inbox.mails] == [["me@example.com"], ["ann@example.com"]]
    for _, message in inbox.mails:
        html = message.get_body(["html"]).get_content()
        assert message["Subject"] == "Fast fertig" and "&lt;b&gt;Hallo" in html and "Adresse bestätigen" in html
    assert Delivery.objects.get().get_kind_display() == "Confirmation request"
