import time
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from harness.campaigns import make_campaign
from harness.web import parse_hidden_fields
from landing.leads import privacy, services, signals, spam
from landing.leads.models import Lead, Submission
from landing.pages.forms import HONEYPOT_FIELD
from tests.support.visitors import Visitor, get_totals, process_pending_events

STEPS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True},
    {"name": "size", "label": "Size", "kind": "multiple", "choices": ["S", "M"], "step": 2},
    {"name": "name", "label": "Name", "kind": "text", "required": True, "step": 3},
]


@pytest.fixture
def events():
    """The names of the signals that lead to messages, in order."""
    names = []
    receivers = {name: lambda name=name, **signal: names.append(name) for name in ("accepted", "repeated")}
    for name, receiver in receivers.items():
        getattr(signals, name).connect(receiver, weak=False)
    yield names
    for name, receiver in receivers.items():
        getattr(signals, name).disconnect(receiver)


def test_a_correction_updates_the_lead_and_a_double_click_does_not_count(campaign, events, editor):
    visitor = Visitor(campaign)
    visitor.submit(name="Anm", company="Acme")
    for _ in range(2):
        page = visitor.submit(name="Ann", phone="+49 30 1234567")
    process_pending_events()

    lead = Lead.objects.get()
    assert lead.answers == {"name": "Ann", "company": "Acme", "phone": "+49 30 1234567", "news": False}
    assert (events, get_totals(campaign)) == (["accepted", "repeated"], (1, 1, 0))
    assert "Sent as ann@example.com" in page.text
    assert "Anm" in editor.get(lead.get_absolute_url()).text
    [exported] = privacy.collect_person_data("ann@example.com")["leads"]
    assert [submission["answers"]["name"] for submission in exported["submissions"]] == ["Anm", "Ann"]


def test_another_browser_is_stored_beside_the_lead_and_cannot_tell_that_it_exists(campaign, events):
    campaign.conversion_tag = "<script>converted()</script>"
    campaign.save()
    process_pending_events()
    pages = []
    for name in ("Ann", "Someone else"):
        visitor = Visitor(campaign)
        page = visitor.submit(name=name)
        link = visitor.file_link.split("/")[-2]
        pages.append((link[0], len(link), "converted()" in page.text, "Sent as ann@example.com" in page.text))
        assert Lead.objects.get().key not in link
    assert pages[0] == pages[1] and all(pages[0])
    assert Lead.objects.get().answers["name"] == "Ann"
    assert [(one.answers["name"], one.is_applied) for one in Submission.objects.order_by("pk")] == [
        ("Ann", True),
        ("Someone else", False),
    ]
    assert events == ["accepted", "repeated"]


def test_a_flood_of_repeats_is_held_without_the_lead_and_can_be_released(campaign, events, editor):
    Visitor(campaign).submit(name="Ann")
    for number in range(spam.MAX_REPEATS_PER_LEAD + 2):
        Visitor(campaign).submit(name=f"Spam {number}")
    assert (Lead.objects.get().status, events.count("repeated")) == ("accepted", spam.MAX_REPEATS_PER_LEAD)
    for _ in range(2):
        editor.post(f"/admin/leads/lead/submissions/{Submission.objects.latest('pk').pk}/release/")
    assert events.count("repeated") == spam.MAX_REPEATS_PER_LEAD + 1


def test_people_who_share_a_tablet_are_each_a_lead(campaign):
    tablet = Visitor(campaign).open()
    for number in range(7):
        with patch("time.time", return_value=time.time() + 15 * (number + 1)):
            tablet.submit(f"person{number}@example.com")
    tablet.submit("person3@example.com", name="Corrected")
    process_pending_events()
    assert list(Lead.objects.values_list("status", flat=True)) == ["accepted"] * 7
    assert get_totals(campaign) == (7, 7, 0)
    assert Lead.objects.get(email="person3@example.com").answers["name"] == "Corrected"


@pytest.mark.parametrize("is_same_browser", [True, False])
def test_a_clean_submit_takes_over_an_address_that_the_honeypot_got_held(campaign, events, is_same_browser):
    first = Visitor(campaign)
    first.submit(name="Ann" if is_same_browser else "Buy pills", **{HONEYPOT_FIELD: "x"})
    (first if is_same_browser else Visitor(campaign)).submit(name="Ann")
    process_pending_events()
    lead = Lead.objects.get()
    assert (lead.status, lead.answers["name"], events) == ("accepted", "Ann", ["accepted"])
    assert get_totals(campaign) == (1, 1, 0)


def test_a_lead_has_an_original_and_a_latest_source(campaign, editor):
    Visitor(campaign).open().open("?utm_source=linkedin&utm_medium=cpc").open().submit()
    lead = Lead.objects.get()
    assert (lead.original_source, lead.original_tags) == ("direct", {})
    assert (lead.latest_source, lead.tags) == ("linkedin", {"utm_source": "linkedin", "utm_medium": "cpc"})
    queries = ["source=direct", "latest_source=linkedin", "source=linkedin"]
    assert [lead.email in editor.get(f"/admin/leads/lead/?{query}").text for query in queries] == [True, True, False]


@pytest.mark.parametrize(
    "typed", ["kim.o’day@example.com", "kim.o'day\u200b@example.com", "<mailto:Kim.O'Day@example.com>"]
)
def test_an_address_is_found_however_it_was_pasted(campaign, editor, typed):
    Visitor(campaign).submit(typed)
    assert Lead.objects.get().email.lower() == "kim.o'day@example.com"
    assert "1 lead" in editor.get("/admin/leads/lead/", {"q": "O’Day"}).text
    assert privacy.erase_person("kim.o’day@example.com") == 1


def post_step(visitor, page, **answers):
    return visitor.client.post(visitor.path, parse_hidden_fields(page.text) | answers, follow=True)


def test_each_step_is_stored_and_the_lead_is_sent_once_it_is_whole(db, redis, events):
    campaign = make_campaign(fields=STEPS, consent_text="I agree.", consent_checkbox=True)
    visitor = Visitor(campaign).open()
    assert 'name="size"' not in visitor.page.text
    second = visitor.submit(consent="on")
    assert (Lead.objects.get().is_partial, events) == (True, [])
    assert "Step 2 of 3" in second.text and "data-download" not in second.text

    third = post_step(visitor, second, size="M")
    refused = post_step(visitor, third, name="")
    assert "Please fill in this field." in refused.text
    assert "data-download" in post_step(visitor, refused, name="Ann").text
    process_pending_events()
    lead = Lead.objects.get()
    assert (lead.is_partial, lead.answers, lead.consent) == (False, {"size": "M", "name": "Ann"}, "[ticked] I agree.")
    assert (events, lead.submissions.count(), get_totals(campaign)) == (["accepted"], 1, (1, 1, 0))


@pytest.mark.parametrize(("first_email", "lead_count"), [("bob@praxs.de", 1), ("carol@praxis.de", 2)])
def test_a_typo_that_is_corrected_after_the_first_step_makes_one_lead(db, redis, events, first_email, lead_count):
    campaign = make_campaign(fields=STEPS)
    visitor = Visitor(campaign).open()
    first_page = visitor.page
    post_step(visitor, first_page, email=first_email)
    second_page = post_step(visitor, first_page, email="bob@praxis.de")
    assert "data-download" in post_step(visitor, post_step(visitor, second_page, size="M"), name="Bob").text
    process_pending_events()
    lead = Lead.objects.get(email="bob@praxis.de")
    assert (lead.is_partial, events, get_totals(campaign)) == (False, ["accepted"], (lead_count, lead_count, 0))
    assert set(Submission.objects.values_list("email", flat=True)) == {first_email, "bob@praxis.de"}
    assert Lead.objects.count() == lead_count


def test_an_abandoned_form_is_sent_as_a_partial_lead(db, redis, events):
    visitor = Visitor(make_campaign(fields=STEPS))
    second = visitor.submit()
    services.announce_abandoned_leads(timezone.now())
    assert events == []
    for _ in range(2):
        services.announce_abandoned_leads(timezone.now() + timedelta(hours=1))
    assert events == ["accepted"]
    post_step(visitor, post_step(visitor, second), name="Ann")
    assert events == ["accepted", "repeated"]
