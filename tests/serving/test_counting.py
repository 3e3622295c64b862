import pytest

from harness.campaigns import FILE
from landing.core import redis_store
from landing.leads.models import Lead
from landing.operations.consistency import check_aggregates
from landing.rewards.models import Visit
from tests.support.visitors import Visitor, get_totals, process_pending_events

CUBOT = "Mozilla/5.0 (Linux; Android 11; CUBOT X50) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Mobile"


def test_a_visit_a_submit_and_a_download_are_each_counted_once(campaign):
    visitor = Visitor(campaign).open()
    for _ in range(2):
        visitor.open().submit()
        assert visitor.download().getvalue() == FILE
    process_pending_events()
    assert get_totals(campaign) == (1, 1, 1)
    assert Lead.objects.get().downloads.count() == 1
    assert Visit.objects.get().probability == 0.5
    assert not check_aggregates(campaign)


@pytest.mark.parametrize(
    "agent",
    [
        "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)",
        "Slackbot-LinkExpanding 1.0",
        "facebookexternalhit/1.1",
        "Mozilla/5.0+(compatible; UptimeRobot/2.0)",
        "curl/8.5.0",
        "",
    ],
)
def test_a_crawler_gets_the_page_and_is_counted_as_a_drop(campaign, redis, agent):
    visitor = Visitor(campaign, agent).open()
    process_pending_events()
    assert visitor.variant in ("a", "b")
    assert "Set-Cookie" not in visitor.page
    assert get_totals(campaign) == (0, 0, 0)
    assert redis.hgetall(redis_store.EXCLUDED_REQUESTS) == {f"{campaign.pk}:crawler": "1"}


def test_a_phone_called_cubot_is_a_visitor(campaign):
    Visitor(campaign, CUBOT).open()
    process_pending_events()
    assert Visit.objects.get().segment == "mobile/direct"


def test_head_and_prefetch_are_not_counted_but_the_navigation_is(campaign, redis):
    visitor = Visitor(campaign)
    assert visitor.client.head(visitor.path).status_code == 200
    declined = visitor.open(headers={"Sec-Purpose": "prefetch;prerender"}).page
    assert (declined.status_code, declined["Cache-Control"]) == (503, "no-store")
    process_pending_events()
    assert get_totals(campaign) == (0, 0, 0)
    assert redis.hgetall(redis_store.EXCLUDED_REQUESTS) == {f"{campaign.pk}:head": "1", f"{campaign.pk}:prefetch": "1"}
    visitor.open()
    process_pending_events()
    assert get_totals(campaign) == (1, 0, 0)
