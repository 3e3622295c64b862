import pytest

from landing.core import redis_store
from landing.leads.models import Lead
from landing.operations.consistency import check_aggregates
from landing.serving import bursts
from tests.support.visitors import Visitor, get_totals, process_pending_events


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(bursts, "MAX_NEW_VISITORS", 20)


def open_pages(campaign, count):
    return [Visitor(campaign, REMOTE_ADDR="192.0.2.9").open() for _ in range(count)]


def test_a_burst_is_excluded_whole_and_a_person_on_its_network_is_still_a_lead(campaign, redis):
    Visitor(campaign, REMOTE_ADDR="192.0.2.1").open()
    *_, person = open_pages(campaign, 50)
    process_pending_events()
    assert get_totals(campaign) == (1, 0, 0)
    assert redis.hgetall(redis_store.EXCLUDED_REQUESTS) == {f"{campaign.pk}:burst": "50"}
    person.submit()
    process_pending_events()
    assert (Lead.objects.get().status, get_totals(campaign)) == ("accepted", (2, 1, 0))
    assert not check_aggregates(campaign)


def test_an_office_that_converts_keeps_its_visits(campaign):
    open_pages(campaign, 20)[0].submit()
    open_pages(campaign, 5)
    process_pending_events()
    assert get_totals(campaign) == (20, 1, 0)
