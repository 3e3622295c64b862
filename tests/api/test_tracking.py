import gzip

import pytest
from django.core.management import call_command

from harness.campaigns import make_campaign
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.services import promote_variant
from landing.leads.models import Lead
from landing.rewards.models import Reward
from tests.support.admin_forms import AdminForm
from tests.support.visitors import Visitor, get_totals, process_pending_events

SITE = "https://www.example.com"


def send_event(visitor, event, token="", path="/offer/", origin=SITE, **fields):
    body = {"event": event, "token": token, "url": origin + path, **fields}
    return visitor.client.post("/embed/guide/track", body, "application/json", headers={"Origin": origin})


@pytest.fixture
def variant(db, redis, editor):
    campaign = make_campaign(consent_text="Not shown there.", consent_checkbox=True)
    form = AdminForm(editor, f"/admin/campaigns/campaign/{campaign.pk}/variants/add/url/")
    assert form.save(name="Site", url="example.com/offer?v=2#top", thanks_url=f"{SITE}/thanks")
    return campaign.variants.get(key="site")


@pytest.fixture
def visitor(variant):
    """One who was redirected, with their `token`."""
    send_event(Visitor(variant.campaign), "view")
    promote_variant(variant)
    process_pending_events()
    visitor = Visitor(variant.campaign).open("?utm_source=linkedin&gclid=1")
    visitor.token = visitor.client.cookies[f"leadgen{variant.campaign_id}"].value
    return visitor


def test_a_url_cannot_go_live_until_its_tag_has_been_seen_there(variant, editor):
    stranger = Visitor(variant.campaign)
    send_event(stranger, "view", path="/other/")
    assert send_event(stranger, "view", origin="https://example.com.other.example").status_code == 403
    with pytest.raises(InvalidTransitionError, match="has not been seen"):
        promote_variant(variant)
    send_event(stranger, "view")
    assert editor.get(variant.get_absolute_url()).text.count("Tag not seen yet") == 1
    promote_variant(variant)


def test_the_redirect_keeps_the_tags_and_the_fragment(visitor):
    location = visitor.page["Location"]
    assert location.startswith("https://example.com/offer?v=2&utm_source=linkedin&gclid=1&_leadgen=")
    assert location.endswith("#top")
    assert len(gzip.compress(visitor.client.get("/embed/track.js").content)) < 3000


@pytest.mark.parametrize("event", [{"event": "view", "path": "/thanks/"}, {"event": "convert", "name": "trial"}])
def test_a_visitor_converts_once(variant, visitor, event):
    send_event(visitor, "view", visitor.token)
    send_event(visitor, token="forged", **event)
    process_pending_events()
    assert get_totals(variant.campaign) == (1, 0, 0)
    for _ in range(2):
        send_event(visitor, token=visitor.token, **event)
    process_pending_events()
    assert get_totals(variant.campaign) == (1, 1, 0)
    assert set(Reward.objects.values_list("kind", flat=True)) == {"submit", event.get("name", "submit")}


def test_a_submit_is_a_lead_whose_answers_are_exported(variant, visitor, capsys):
    answers = [["contact[company]", "Acme"], ["note", "4242 4242 4242 4242"], ["ticket", "a"], ["ticket", "b"]]
    send_event(visitor, "submit", visitor.token, email="not an address", answers=[["junk", "1"]])
    send_event(visitor, "submit", visitor.token, email="ann@example.com", answers=answers)
    send_event(visitor, "view", visitor.token, path="/thanks")
    process_pending_events()
    lead = Lead.objects.get()
    assert (lead.answers, lead.consent) == ({"contact_company": "Acme", "answer_ticket": "a; b"}, "")
    assert (lead.latest_source, get_totals(variant.campaign)) == ("linkedin", (1, 1, 0))
    call_command("export_leads", "guide")
    exported = capsys.readouterr().out
    assert "contact_company" in exported and "Acme" in exported and "junk" not in exported
