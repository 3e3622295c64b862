import pytest

from harness.campaigns import make_campaign
from landing.leads.models import Lead
from tests.support.visitors import Visitor, process_pending_events

HOST = "guide.example.com"


@pytest.mark.parametrize("path", ["/guide/.", "/guide/).", "/guide,", "/guide/%20", "/guide.%20", "/guide/%22"])
def test_a_link_with_trailing_punctuation_leads_to_the_page_with_its_tags(campaign, client, path):
    assert client.get(f"{path}?utm_source=x", follow=True).redirect_chain[-1][0] == "/guide/?utm_source=x"


def test_trailing_punctuation_never_redirects_to_another_site(campaign, client):
    assert client.get("/", PATH_INFO="//example.com/.").status_code == 404


def test_an_ended_campaign_answers_at_its_own_host_and_takes_an_open_form(db, redis):
    make_campaign("whitepaper")
    campaign = make_campaign(host=HOST)
    visitor = Visitor(campaign, HTTP_HOST=HOST)
    visitor.path = "/"
    visitor.open()
    campaign.status = "archived"
    campaign.save()
    process_pending_events()
    assert [visitor.client.get(path).status_code for path in ("/", "/whitepaper/")] == [410, 404]
    assert "data-download" in visitor.submit().text
    assert Lead.objects.get().campaign == campaign


@pytest.mark.parametrize("status", ["draft", "archived"])
def test_a_campaign_that_was_never_published_is_not_found(db, redis, client, status):
    make_campaign("whitepaper")
    make_campaign(host=HOST, status=status).variants.update(status="draft")
    assert [client.get("/", HTTP_HOST=HOST).status_code, client.get("/guide/").status_code] == [404, 404]
