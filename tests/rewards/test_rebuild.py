import io

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.core import clock, redis_store
from landing.rewards import aggregates, rebuild, table_scans, visits
from landing.rewards.models import AggregateVersion, DailyAggregate, VisitAggregate
from landing.rewards.services import count_reward_batch, grant_reward, hold_visit

TAGS = ["", "utm_source=a", "utm_source=null&utm_campaign=%22%5C%09%C3%A9%E2%80%A8,]"]
ARRIVALS = st.tuples(
    st.integers(0, 2),
    st.floats(1e-6, 1),
    st.floats(0, 1e8),
    st.sampled_from(TAGS),
    st.sampled_from([None, "submit", "demo", "held", "return", "format 1"]),
)


def make_campaigns():
    zones = ["Pacific/Auckland", "America/St_Johns", "Pacific/Auckland"]
    return [make_campaign(f"campaign-{index}", time_zone=zone) for index, zone in enumerate(zones)]


@pytest.fixture
def campaigns(db, redis):
    return make_campaigns()


def store_arrivals(campaigns, arrivals):
    for number, (index, probability, age, tags, outcome) in enumerate(arrivals):
        revision, at = campaigns[index].variants.first().revision, clock.get_timestamp() - age
        event = (campaigns[index].pk, revision.pk, revision.action, str(number), "mobile/ads", probability, at)
        visits.store_visits([event if outcome == "format 1" else (*event, outcome == "return", tags)])
        if outcome == "held":
            hold_visit(revision, str(number), at)
        elif outcome in ("submit", "demo"):
            grant_reward(revision, str(number), outcome, at + age / 2, 1e-5 * (outcome == "demo"))
    count_reward_batch()


def load_aggregates():
    return (
        {pk: aggregates.load_bins(VisitAggregate.objects.filter(campaign=pk).exclude(count=0)) for pk in list_ids()},
        set(
            DailyAggregate.objects.exclude(count=0).values_list(
                "campaign", "dimension", "date", "key", "event", "count"
            )
        ),
        {version.pk: version.delays for version in AggregateVersion.objects.all() if any(version.delays)},
    )


def list_ids():
    return sorted(set(VisitAggregate.objects.exclude(count=0).values_list("campaign", flat=True)))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ARRIVALS, max_size=12))
def test_a_rebuild_in_chunks_agrees_with_ingestion(campaigns, monkeypatch, arrivals):
    monkeypatch.setattr(table_scans, "CHUNK_SIZE", 4)
    with transaction.atomic():
        store_arrivals(campaigns, arrivals)
        expected, progress = load_aggregates(), []
        assert set(rebuild.rebuild_aggregates(None, progress.append).values()) == {0}
        assert progress[-1] == len(arrivals)

        VisitAggregate.objects.all().delete()
        DailyAggregate.objects.update(count=F("count") + 1)
        AggregateVersion.objects.update(delays=[])
        rebuild.rebuild_aggregates(campaigns[0])
        assert rebuild.rebuild_aggregates(None)[campaigns[0]] == 0
        assert load_aggregates() == expected
        transaction.set_rollback(True)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_several_processes_correct_sql_and_redis(transactional_db, redis, monkeypatch):
    monkeypatch.setattr(rebuild, "MIN_PARALLEL_VISIT_COUNT", 0)
    campaigns = make_campaigns()
    store_arrivals(campaigns, [(index, 0.5, 100, "", "submit") for index in range(3)])
    expected = load_aggregates()
    campaigns[1].daily_aggregates.filter(dimension="total").delete()
    with pytest.raises(CommandError, match="differ"):
        call_command("rebuild", "--check", campaigns[1].slug, stdout=io.StringIO())

    call_command("rebuild", stdout=(output := io.StringIO()))
    assert [line.split()[2] for line in output.getvalue().splitlines()] == ["0", "2", "0"]
    assert load_aggregates() == expected
    assert all(redis.hlen(redis_store.get_histograms_key(campaign.pk)) > 1 for campaign in campaigns)
    call_command("rebuild", "--check", stdout=io.StringIO())
