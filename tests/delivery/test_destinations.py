"""Destinations as an editor sets them up: filters, field mappings, Slack, and the screens."""

import json
import re

import pytest
from django import forms
from standardwebhooks import Webhook

from harness.campaigns import make_campaign, make_destination
from landing.campaigns.models import Revision
from landing.delivery import services
from landing.delivery.lead_fields import OPERATORS
from landing.delivery.models import Delivery, Destination
from landing.delivery.transports import TRANSPORTS, Transport
from landing.jobs.models import Job
from landing.jobs.services import run_job
from landing.leads.models import Lead
from landing.leads.services import hold_leads, release_lead
from tests.support.visitors import Visitor

FIELDS = [{"name": name, "label": name.title(), "kind": "text"} for name in ("email", "size")]
ADD_URL = "/admin/delivery/destinations/add/{}/"


@pytest.fixture
def campaign(db, redis):
    return make_campaign(fields=FIELDS, mail_link=False)


def run_action(client, destination, action):
    response = client.post(f"{destination.get_absolute_url()}action/", {"action": action})
    for job in Job.objects.filter(state="queued"):
        run_job(job.pk, job.attempts)
    return client.get(response["Location"]).text


def get_bodies(receiver):
    return [json.loads(body) for _, body in receiver.posts]


def test_a_webhook_is_set_up_once_for_two_campaigns_and_its_secrets_are_shown_once(
    campaign, editor, receiver, send_all
):
    other = make_campaign("other")
    form_data = {"name": "CRM", "is_active": "on", "campaigns": [campaign.pk], "map_answers.size": "Employees"}
    page = editor.post(ADD_URL.format("webhook"), form_data | {"url": f"{receiver.url}/token123"}, follow=True).text
    secret, destination = re.search(r"data-secret>([^<]+)", page)[1], Destination.objects.get()
    assert "Another destination has this name" in editor.post(ADD_URL.format("webhook"), form_data).text
    assert editor.post(destination.get_absolute_url(), form_data).status_code == 302
    editor.post(f"{destination.get_absolute_url()}campaigns/{other.pk}/")

    Visitor(campaign).submit(size="70"), Visitor(other).submit()
    send_all()
    events = [Webhook(secret).verify(body, headers)["data"] for headers, body in receiver.posts]
    assert [(data["campaign"], data["fields"]) for data in events] == [("guide", {"Employees": "70"}), ("other", {})]
    for path in (
        destination.get_absolute_url(),
        "/admin/delivery/destinations/",
        "/admin/delivery/delivery/",
        f"/admin/campaigns/campaign/{other.pk}/settings/delivery/",
    ):
        page = editor.get(path).text
        assert "CRM" in page and secret not in page and "token123" not in page
    assert "Add Slack" in page
    page = run_action(editor, destination, "rotate")
    assert secret not in page and Destination.objects.get().secrets["signing_secret"] in page


@pytest.mark.parametrize(
    ("kind", "form_data", "invalid_field"),
    [
        ("webhook", {"url": "https://ann:secret@example.com/"}, "url"),
        ("slack", {"url": "hooks.slack.com"}, "url"),
        ("notice", {"recipients": "the sales team"}, "recipients"),
        ("notice", {"field_0": "answers.size", "operator_0": "greater", "value_0": "many"}, "value_0"),
        ("notice", {"value_0": "50"}, "field_0"),
        ("webhook", {"map_email": "Name", "map_answers.size": "Name"}, "map_answers.size"),
    ],
)
def test_an_invalid_setting_is_shown_at_its_field(campaign, editor, kind, form_data, invalid_field):
    valid = {"name": "CRM", "url": "https://crm.example.com/", "recipients": "sales@example.com"}
    assert list(editor.post(ADD_URL.format(kind), valid | form_data).context["form"].errors) == [invalid_field]
    assert not Destination.objects.exists()


def test_a_filter_passes_matching_leads_and_those_that_match_later(campaign, editor, receiver, send_all):
    condition = {"field_0": "answers.size", "operator_0": "greater", "value_0": "50", "sources": ["linkedin"]}
    form_data = {"name": "CRM", "is_active": "on", "campaigns": [campaign.pk], "url": receiver.url}
    editor.post(ADD_URL.format("webhook"), form_data | condition)
    Visitor(campaign).open("?utm_source=linkedin").submit("large@example.com", size="51–200")
    Visitor(campaign).submit("direct@example.com", size="500")
    visitor = Visitor(campaign).open("?utm_source=linkedin")
    visitor.submit("small@example.com", size="11–50")
    send_all()
    assert [body["data"]["email"] for body in get_bodies(receiver)] == ["large@example.com"]
    visitor.open("?utm_source=linkedin").submit("small@example.com", size="More than 1,000")
    send_all()
    assert [(body["type"], body["data"]["email"]) for body in get_bodies(receiver)[1:]] == [
        ("lead.created", "small@example.com")
    ]


@pytest.mark.parametrize(
    ("value", "operator", "expected", "is_match"),
    [
        ("1.000+", "greater", "999", True),
        ("2,5", "less", "3", True),
        ("", "less", "3", False),
        ("head of sales", "contains", "sales", True),
        ("", "not_equals", "student", True),
        ("", "filled", "", False),
    ],
)
def test_operators(value, operator, expected, is_match):
    assert OPERATORS[operator][1](value, expected) is is_match


def test_slack_gets_a_visitors_text_as_plain_text(campaign, receiver, send_all):
    make_destination(campaign, "slack", url=receiver.url)
    campaign.name = "<!here>"
    campaign.save()
    Visitor(campaign).submit(size="<!channel> <https://example.org|click>")
    receiver.status, receiver.response_body = 404, b"channel_not_found"
    send_all()
    assert Delivery.objects.get().outcome == "HTTP 404 from 127.0.0.1: channel not found"
    [message] = get_bodies(receiver)
    section = message["blocks"][0]["text"]
    assert section["type"] == "plain_text" and "Size: <!channel>" in section["text"]
    assert message["text"] == "New lead for &lt;!here&gt;: ann@example.com"


def test_earlier_leads_are_sent_once(campaign, receiver, send_all, editor):
    for size in ("5", "70"):
        Visitor(campaign).submit(f"size{size}@example.com", size=size)
    filters = {"conditions": [{"field": "answers.size", "operator": "equals", "value": "70"}]}
    destination = make_destination(campaign, url=receiver.url, filters=filters)
    for expected in ("Queued 1 lead.", "Queued 0 leads."):
        assert expected in run_action(editor, destination, "send_earlier")
        send_all()
    assert [body["data"]["email"] for body in get_bodies(receiver)] == ["size70@example.com"]


@pytest.mark.parametrize(("status", "expected"), [(204, "arrived: HTTP 204"), (404, "did not arrive. HTTP 404")])
def test_a_test_lead_has_every_field_and_is_not_stored(receiver, redis, editor, status, expected):
    fields = [{"name": kind, "label": kind, "kind": kind} for kind in ("email", "text", "checkbox")]
    size = {"name": "size", "label": "Size", "kind": "choice", "choices": ["Small", "Large"]}
    campaign = make_campaign(fields=fields)
    campaign.variants.last().add_revision(Revision(headline="Sizes", fields=[fields[0], size]), reset_baseline=True)
    receiver.status = status
    assert expected in run_action(editor, make_destination(campaign, url=receiver.url), "test")
    [event] = get_bodies(receiver)
    assert (event["type"], event["data"]["simulated"]) == ("lead.test", True)
    assert event["data"]["answers"] == {"text": "Test", "checkbox": True, "size": "Small"}
    assert not campaign.leads.exists()


def test_slack_and_email_have_a_test_button(campaign, receiver, inbox, editor):
    for kind in ("slack", "notice"):
        destination = make_destination(campaign, kind, url=receiver.url, recipients="sales@example.com")
        assert "arrived" in run_action(editor, destination, "test")
    assert get_bodies(receiver)[0]["text"] == inbox.mails[0][1]["Subject"] == "Test lead for Guide: test@example.com"


def test_nothing_goes_to_a_detached_or_deleted_destination(campaign, receiver, send_all, editor):
    detached, deleted = (make_destination(campaign, url=receiver.url) for _ in range(2))
    Visitor(campaign).submit()
    editor.post(f"{detached.get_absolute_url()}campaigns/{campaign.pk}/", {"detach": ""})
    run_action(editor, deleted, "delete")
    send_all()
    assert receiver.posts == [] and "was deleted" in editor.get("/admin/delivery/delivery/").text


def test_a_long_text_is_cut_for_slack_and_whole_by_email(campaign, receiver, inbox):
    for kind in ("slack", "notice"):
        destination = make_destination(campaign, kind, url=receiver.url, recipients="sales@example.com")
        destination.transport.send_text("Alert", "word " * 1000)
    assert len(get_bodies(receiver)[0]["blocks"][0]["text"]["text"]) == 3000
    assert inbox.mails[0][1].get_content().count("word") == 1000


def test_a_new_kind_is_one_class(campaign, editor, send_all, monkeypatch):
    payloads = []

    class RecordingTransport(Transport):
        kind, label, form_class, receives_leads = "recording", "Recording", forms.Form, False

        def send_event(self, event):
            payloads.append(event.payload)
            return "Recorded"

        def describe_target(self):
            return "a list"

    monkeypatch.setitem(TRANSPORTS, "recording", RecordingTransport)
    editor.post(ADD_URL.format("recording"), {"name": "List", "is_active": "on", "campaigns": [campaign.pk]})
    Visitor(campaign).submit()
    services.queue_payload(Destination.objects.get(), Lead.objects.get(), {"stage": "won"})
    hold_leads(Lead.objects.all(), "Checking")
    send_all()
    assert payloads == []
    release_lead(Lead.objects.get())
    send_all()
    assert payloads == [{"stage": "won"}] and "Recorded" in editor.get("/admin/delivery/delivery/").text
