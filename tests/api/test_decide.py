from collections import Counter
from types import SimpleNamespace

import pytest
from django.db import connection
from redis import Redis, RedisError

from harness.campaigns import make_campaign
from landing.api import sticky_assignment
from landing.api.outputs import Decision
from landing.campaigns.models import Revision
from landing.campaigns.services import pause_variant, resume_variant
from landing.rewards import segments
from landing.rewards.models import Visit
from landing.serving import visit_buffer
from landing.serving.cache import campaign_cache
from tests.api.callers import assert_api_error
from tests.support.visitors import Visitor, get_totals, process_pending_events

PHONE = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36"


def set_weights(campaign, **shares):
    by_action = {one.revision.action: shares[one.key] for one in campaign.variants.all()}
    campaign_cache.by_path["/guide/"].set_weights(
        SimpleNamespace(by_segment=dict.fromkeys(segments.ALL, by_action), version=None)
    )


def collect_variants(api, count=20):
    return [api.request_decision(f"v{number}")["variant"] for number in range(count)]


def test_a_decision_has_the_variants_content_and_counts_beside_the_hosted_page(api, campaign):
    decision = Decision.model_validate(api.request_decision())
    assert decision.content.headline == f"Headline {decision.variant}"
    Visitor(campaign).open()
    process_pending_events()
    assert get_totals(campaign) == (2, 0, 0)


def test_picks_follow_the_weights_and_log_them(api, campaign):
    set_weights(campaign, a=0.8, b=0.2)
    picked = Counter(collect_variants(api, 400))
    assert 270 < picked["a"] < 365  # six standard deviations, since the draws depend on the secret key
    process_pending_events()
    logged = Counter(round(share, 6) for share in Visit.objects.values_list("probability", flat=True))
    assert logged == {0.8: picked["a"], 0.2: picked["b"]}


def test_a_retry_keeps_the_variant_before_and_after_the_visit_is_stored(api, campaign):
    first = collect_variants(api)
    set_weights(campaign, a=1, b=0)
    assert collect_variants(api) == first
    process_pending_events()
    sticky_assignment._get_recent_assignment.cache_clear()  # another server
    set_weights(campaign, a=0, b=1)
    assert collect_variants(api) == first
    process_pending_events()
    assert get_totals(campaign) == (20, 0, 0)


def test_two_servers_make_the_same_pick_before_it_is_stored(api, campaign):
    first = collect_variants(api)
    sticky_assignment._get_recent_assignment.cache_clear()
    assert collect_variants(api) == first
    process_pending_events()
    assert get_totals(campaign) == (20, 0, 0)


def test_one_id_is_a_visitor_of_each_campaign(api, campaign):
    other = make_campaign("other", keys=["x"])
    api.request_decision()
    process_pending_events()
    assert api.request_decision(campaign="other")["variant"] == "x"
    process_pending_events()
    assert get_totals(campaign) == get_totals(other) == (1, 0, 0)


@pytest.mark.parametrize("stored", [False, True])
def test_a_visitor_moves_when_their_variant_is_paused_and_stays_when_it_is_back(api, campaign, stored):
    first = campaign.variants.get(key=api.request_decision()["variant"])
    if stored:
        process_pending_events()
    pause_variant(first)
    campaign_cache.refresh()
    second = api.request_decision()["variant"]
    assert second != first.key
    resume_variant(first)
    process_pending_events()
    assert api.request_decision()["variant"] == second


def test_a_new_idea_keeps_its_visitors_and_counts_them_once_more(api, campaign):
    variant = campaign.variants.get(key=api.request_decision()["variant"])
    process_pending_events()
    variant.add_revision(Revision(headline="Better"), reset_baseline=True)
    for _ in range(2):
        process_pending_events()
        assert api.request_decision()["content"]["headline"] == "Better"
    process_pending_events()
    assert sorted(Visit.objects.values_list("probability", flat=True)) == [0.5, 1.0]


@pytest.mark.parametrize(
    ("context", "segment"),
    [
        ({}, "desktop/direct"),
        ({"user_agent": PHONE, "url": "https://example.com/?gclid=é~#top"}, "mobile/ads"),
        ({"url": "https://example.com/b", "referrer": "https://example.com/a"}, "desktop/direct"),
        ({"referrer": "https://www.google.com/"}, "desktop/search"),
        ({"device": "mobile", "source": "email", "referrer": "https://www.google.com/"}, "mobile/email"),
    ],
)
def test_the_context_gives_the_segment(api, context, segment):
    assert api.request_decision(**context)["segment"] == segment


def test_a_crawler_gets_a_variant_and_is_not_counted(api, campaign):
    assert not api.request_decision(user_agent="Googlebot/2.1", device="mobile")["counted"]
    process_pending_events()
    assert get_totals(campaign) == (0, 0, 0)
    assert api.get_figures().json()["not_counted"] == {"crawler": 1}


def test_decisions_go_on_without_redis_and_are_counted_when_it_is_back(api, campaign, monkeypatch):
    def raise_unavailable(*arguments, **options):
        raise RedisError

    with monkeypatch.context() as patch:
        patch.setattr(Redis, "execute_command", raise_unavailable)
        assert collect_variants(api) == collect_variants(api)
        with pytest.raises(RedisError):
            visit_buffer.flush_buffer()
    process_pending_events()
    process_pending_events()
    assert get_totals(campaign) == (20, 0, 0)


def test_a_failing_database_is_a_503_and_no_second_pick(api, campaign):
    api.request_decision()
    with connection.cursor() as cursor, pytest.MonkeyPatch.context() as patch:
        if connection.vendor == "sqlite":
            patch.setattr(sticky_assignment, "_VISITS_QUERY", "SELECT 1 FROM gone WHERE 1 =")
        else:
            cursor.execute("SET statement_timeout = 50")
            patch.setattr(sticky_assignment, "_VISITS_QUERY", "SELECT pg_sleep(5) WHERE 'bob' =")
        response = api.post("decide", campaign="guide", visitor="bob")
    assert_api_error(response, 503)
    assert response["Retry-After"] == "1"


def test_a_campaign_that_is_not_live_says_so(api):
    make_campaign("draft", status="draft")
    assert_api_error(api.post("decide", campaign="draft", visitor="ann"), 409)
    assert_api_error(api.post("decide", campaign="missing", visitor="ann"), 404)
