import pytest
from django.test import Client

from harness.campaigns import make_campaign
from harness.web import DESKTOP, parse_hidden_fields
from landing.campaigns.services import archive_campaign
from landing.leads.models import Lead
from tests.support.visitors import get_totals, process_pending_events

SITE = "https://www.example.com"


@pytest.fixture
def browser(db, redis):
    return Client(enforce_csrf_checks=True, headers={"User-Agent": DESKTOP, "Origin": SITE})


def request_assignment(browser, **fields):
    return browser.post("/embed/guide/decide", fields).json()


@pytest.mark.parametrize("origin", ["", "null", "http://www.example.com", f"{SITE}.example.net", f"{SITE}:8443"])
def test_only_a_listed_origin_gets_a_decision(browser, origin):
    campaign = make_campaign(embed_origins=SITE)
    assert browser.post("/embed/guide/decide", headers={"Origin": origin}).status_code == 403
    process_pending_events()
    assert get_totals(campaign) == (0, 0, 0)


def test_a_campaign_without_cookies_stores_nothing_in_the_browser(browser):
    make_campaign(embed_origins=SITE, use_cookies=False)
    assert request_assignment(browser)["keep"] is None


def test_a_form_that_was_open_when_the_campaign_ended_makes_a_lead(browser):
    campaign = make_campaign(embed_origins=SITE)
    frame = request_assignment(browser)["frame"]
    form = parse_hidden_fields(browser.get(frame).text)
    archive_campaign(campaign)
    process_pending_events()
    thanks = browser.post(frame, form | {"email": "ann@example.com"}, follow=True)
    assert f"frame-ancestors {SITE}" in thanks["Content-Security-Policy"].split("; ")
    assert Lead.objects.count() == 1


def test_the_next_page_is_left_to_the_host(browser):
    make_campaign(embed_origins=SITE, file=None, next_url="https://example.com/book?a=1&b=2")
    frame = request_assignment(browser)["frame"]
    thanks = browser.post(
        frame, parse_hidden_fields(browser.get(frame).text) | {"email": "ann@example.com"}, follow=True
    )
    assert "Refresh" not in thanks
    assert 'data-next="https://example.com/book?a=1&amp;b=2"' in thanks.text


def test_forged_and_oversized_input_is_refused(browser):
    make_campaign(embed_origins=SITE)
    make_campaign("other", embed_origins=SITE)
    token = request_assignment(browser, ticket="1~1~é~\0", url="?utm_source=\0" + "é" * 20_000, referrer="://\0")[
        "keep"
    ]
    assert browser.post("/embed/guide/decide", {"url": "a" * 3_000_000}).status_code == 413
    for address in ("guide/", f"guide/?ticket={token}0", f"other/?ticket={token}", "missing/", "guide/thanks/a~b/"):
        assert browser.get(f"/embed/{address}").status_code == 404
    assert browser.post("/embed/guide/", {"email": "ann@example.com", "ticket": token[1:]}).status_code == 400
    assert browser.post("/embed/guide/", {"email": "a" * 300_000, "ticket": token}).status_code == 413
    assert not Lead.objects.exists()
