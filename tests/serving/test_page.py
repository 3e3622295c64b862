import time
from collections import Counter

import pytest
from django.test import Client

from harness.campaigns import FILE, make_campaign
from landing.leads.models import Lead
from landing.rewards.models import Visit
from landing.serving.cache import campaign_cache
from tests.support.visitors import Visitor, get_totals, process_pending_events


def test_a_visitor_keeps_one_variant(campaign):
    visitor = Visitor(campaign)
    assert len({visitor.open().variant for _ in range(30)}) == 1


def test_a_visitor_of_a_paused_variant_moves_to_another_and_earns_no_second_reward(campaign):
    visitor = Visitor(campaign).open()
    visitor.submit()
    first = campaign.variants.get(key=visitor.variant)
    first.status = "paused"
    first.save()
    process_pending_events()
    assert visitor.open().variant != first.key
    visitor.submit(name="Bo")
    process_pending_events()
    assert get_totals(campaign) == (2, 1, 0)


def test_no_proxy_may_keep_a_page(campaign):
    visitor = Visitor(campaign).open()
    assert visitor.page["Cache-Control"] == "private, no-cache"
    for response in (visitor.submit(), visitor.download()):
        assert response["Cache-Control"] == "private, no-store"


def test_a_page_view_makes_no_query(campaign, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert Visitor(campaign).open().page.status_code == 200


def test_a_submit_with_no_cookie_is_credited_to_the_variant_shown(campaign):
    visitor = Visitor(campaign).open("?utm_source=google&gclid=A~b%2Fc&other=1")
    visitor.client.cookies.clear()
    visitor.submit()
    process_pending_events()
    lead = Lead.objects.get()
    assert (lead.revision.variant.key, lead.segment) == (visitor.variant, "desktop/ads")
    assert lead.tags == {"utm_source": "google", "gclid": "A~b/c"}
    assert get_totals(campaign) == (1, 1, 0)


def test_a_form_left_open_for_a_month_still_submits(campaign, monkeypatch):
    then = time.time() - 30 * 86_400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: then)
        visitor = Visitor(campaign).open()
    visitor.submit()
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 0)


@pytest.mark.parametrize("token", ["", "1~1~1.1~v~desktop/direct~p~0~~" + "0" * 32, "é~é"])
def test_a_forged_ticket_makes_no_lead(campaign, token):
    assert Client().post("/guide/", {"email": "ann@example.com", "ticket": token}).status_code == 400
    assert not Lead.objects.exists()


def test_a_ticket_is_good_for_one_campaign(campaign):
    visitor = Visitor(campaign).open()
    visitor.path = f"/{make_campaign('other').slug}/"
    assert visitor.submit().status_code == 400


def test_a_download_in_ranges_is_the_whole_file_and_counts_once(campaign):
    visitor = Visitor(campaign)
    visitor.submit()
    parts = [visitor.download(headers={"Range": f"bytes={span}"}) for span in ("0-99", "100-4999", "5000-")]
    assert [part.status_code for part in parts] == [206] * 3
    assert b"".join(part.getvalue() for part in parts) == FILE
    assert visitor.download(headers={"Range": "bytes=-10"}).getvalue() == FILE[-10:]
    assert visitor.download(headers={"Range": "bytes=5-", "If-Range": '"older"'}).getvalue() == FILE
    assert visitor.download(headers={"Range": "bytes=999999-"}).status_code == 416
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 1)


def test_a_preview_counts_nothing_and_makes_no_lead(campaign, admin_client):
    address = f"/admin/preview/{campaign.variants.first().revision_id}/"
    assert "Headline a" in admin_client.get(address).text
    assert "data-download" in admin_client.post(address, {"email": "ann@example.com"}).text
    process_pending_events()
    assert (get_totals(campaign), Lead.objects.count()) == ((0, 0, 0), 0)
    assert Client().get(address).status_code == 302


def test_variants_are_served_as_often_as_their_logged_probability(campaign):
    cached_campaign = campaign_cache.by_path["/guide/"]
    for number in range(200):
        visitor = Visitor(campaign, REMOTE_ADDR=f"127.0.1.{number}").open()
        if visitor.variant == "b" and number % 2:
            visitor.submit(f"{number}@example.com")
    process_pending_events()
    recent_assignment = Counter(
        (page.revision.variant.key, p)
        for page, p in (cached_campaign.draw_page("desktop/direct") for _ in range(20_000))
    )
    assert dict(recent_assignment.keys())["b"] > 0.8
    for (_, probability), count in recent_assignment.items():
        assert count / 20_000 == pytest.approx(probability, abs=0.015)
    assert set(Visit.objects.values_list("probability", flat=True)) == {0.5}


def test_addresses_near_a_campaign(campaign, client):
    assert client.get("/guide?utm_source=x").url == "/guide/?utm_source=x"
    assert client.get("/Guide/").url == "/guide/"
    assert client.get("/nothing/").status_code == 404
    make_campaign("draft", status="draft").variants.update(status="draft")
    assert [client.get(address).status_code for address in ("/draft/", "/draft")] == [404, 404]


def test_a_form_open_when_the_campaign_ends_still_makes_a_lead(campaign, client):
    visitor = Visitor(campaign).open()
    campaign.status = "archived"
    campaign.save()
    process_pending_events()
    assert client.get("/guide/").status_code == 410
    visitor.submit()
    assert visitor.download().getvalue() == FILE
