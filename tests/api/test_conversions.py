import pytest

from harness.campaigns import FILE, make_campaign
from harness.web import DESKTOP
from landing.api import limits
from landing.api.outputs import LeadReceipt
from landing.campaigns.services import archive_campaign
from landing.leads.models import Lead
from landing.leads.services import mark_as_spam
from landing.rewards.models import Visit
from tests.api.callers import assert_api_error
from tests.support.visitors import get_totals, process_pending_events

FIELDS = [
    {"name": "email", "label": "Email", "kind": "email", "required": True},
    {"name": "company", "label": "Company", "kind": "text", "required": True},
    {"name": "call", "label": "Call me", "kind": "checkbox"},
]
GOOD = {"email": "ann@example.com", "answers": {"company": "Acme", "call": True}, "consent": True}


@pytest.fixture
def campaign(db, redis):
    return make_campaign(fields=FIELDS, consent_text="I agree", consent_checkbox=True, refuse_free_mail=True)


def test_a_lead_is_kept_once_with_its_tags_and_gets_the_file(api, campaign):
    token = api.get_token(url="https://example.com/?utm_source=news&other=1")
    first, again = (api.post("leads", token=token, **GOOD) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert again.json() == first.json() | {"created": False}
    receipt = LeadReceipt.model_validate(first.json())
    lead = receipt.lead
    assert (lead.answers, lead.tags, lead.consent) == (GOOD["answers"], {"utm_source": "news"}, "[ticked] I agree")

    assert api.client.get(receipt.download_url, HTTP_USER_AGENT=DESKTOP).getvalue() == FILE
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 1)
    figures = api.get_figures().json()
    assert [variant["key"] for variant in figures["variants"] if variant["leads"]] == [lead.variant]


def test_a_second_visitor_with_the_address_learns_nothing_and_earns_nothing(api, campaign):
    api.post("leads", token=api.get_token("ann"), **GOOD)
    receipt = api.post("leads", token=api.get_token("bob"), **GOOD | {"answers": {"company": "Other"}}).json()
    assert (receipt["created"], receipt["lead"]) == (False, None)
    assert Lead.objects.get().answers == GOOD["answers"]
    process_pending_events()
    assert get_totals(campaign) == (2, 1, 0)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"email": "ann"}, "email"),
        ({"email": "ann@gmail.com"}, "email"),
        ({"consent": False}, "consent"),
        ({"answers": {}}, "answers.company"),
        ({"answers": {"company": "A" * 501}}, "answers.company"),
        ({"answers": {"company": "A\0"}}, "answers.company"),
        ({"answers": {"company": True}}, "answers.company"),
        ({"answers": {"company": "Acme", "call": "no"}}, "answers.call"),
        ({"answers": {"company": "Acme", "compnay": "Acme"}}, "answers.compnay"),
        ({"answers": {"company": "Acme", "email": "bob@example.com"}}, "answers.email"),
        ({"sender": {"ip": "203.0.113.7:5000"}}, "sender.ip"),
        ({"emial": "ann@example.com"}, "emial"),
    ],
)
def test_a_bad_lead_is_refused_at_its_field(api, change, field):
    assert assert_api_error(api.post("leads", token=api.get_token(), **GOOD | change), 422) == [field]
    assert not Lead.objects.exists()


def test_the_spam_rules_apply_when_the_sender_is_given(api):
    def last_status(visitor, **more):
        token = api.get_token(visitor)
        for number in range(7):
            receipt = api.post("leads", token=token, **GOOD | {"email": f"{visitor}{number}@example.com"} | more)
        return receipt.json()["lead"]["status"]

    assert last_status("ann") == "accepted"
    assert last_status("bob", sender={"ip": "2001:db8::1"}) == "held"


def test_a_token_outlives_its_campaign_being_live(api, campaign):
    token = api.get_token()
    archive_campaign(campaign)
    process_pending_events()
    assert api.post("leads", token=token, **GOOD).status_code == 201


def test_each_kind_of_reward_is_earned_once_and_its_first_value_stands(api, campaign):
    token = api.get_token()
    sent = [("submit", None), ("submit", None), ("trial", 2), ("trial", 9), ("demo", 0.5)]
    replies = [api.post("rewards", token=token, kind=kind, value=value) for kind, value in sent]
    assert [reply.status_code for reply in replies] == [201, 200, 201, 200, 201]
    assert replies[3].json()["value"] == 2
    api.post("leads", token=token, **GOOD)
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 0)
    assert Visit.objects.get().bonus == 2.5


def test_a_reward_does_not_bring_back_what_a_held_lead_lost(api, campaign):
    token = api.get_token()
    api.post("leads", token=token, **GOOD)
    mark_as_spam(Lead.objects.get())
    assert not api.post("rewards", token=token, kind="submit").json()["created"]
    process_pending_events()
    assert get_totals(campaign) == (0, 0, 0)


def test_a_crawler_earns_nothing(api):
    assert not api.post("rewards", token=api.get_token(user_agent="Googlebot/2.1"), kind="submit").json()["created"]


def test_rewards_are_bounded(api):
    token = api.get_token()
    for kind, value in [("submit", 1), ("trial", None), ("trial", -1), ("trial", 1e9), ("trial", "1")]:
        assert assert_api_error(api.post("rewards", token=token, kind=kind, value=value), 422) == ["value"]
    for number in range(limits.MAX_KINDS):
        assert api.post("rewards", token=token, kind=f"step{number}", value=1).status_code == 201
    assert_api_error(api.post("rewards", token=token, kind="more", value=1), 409)
