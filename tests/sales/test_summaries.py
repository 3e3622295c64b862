from datetime import timedelta

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.core import clock
from landing.leads import review
from landing.leads.models import Lead
from landing.sales import arrays, reattribution, summaries
from landing.sales.models import Summary
from tests.sales.factories import START, make_lead, record_sale


def get_today():
    return (clock.get_datetime() - START) / timedelta(days=1)


def refresh_summaries():
    reattribution.apply_pending_changes(wait=True)
    summaries.refresh_stale_summaries(wait=False)


def describe_arrays(each):
    def name_actions(rows):
        return sorted((each.actions[int(index)], *rest) for index, *rest in rows.tolist())

    return name_actions(each.sales), name_actions(each.known), each.last_lead, each.as_of, each.baseline


@pytest.fixture
def campaigns(campaign, monkeypatch):
    """Two campaigns with a sale each, whose summaries count as large."""
    monkeypatch.setattr(summaries, "MAX_INLINE_ROWS", 0)
    campaigns = [campaign, make_campaign("other")]
    for each in campaigns:
        make_lead(each, f"{each.slug}@example.com", get_today() - 9)
        record_sale(f"{each.slug}@example.com", day=get_today() - 8)
    refresh_summaries()
    return campaigns


def test_a_new_lead_leaves_other_campaigns_alone_and_needs_no_full_rebuild(campaigns, monkeypatch):
    before = dict(Summary.objects.values_list("pk", "version"))
    monkeypatch.delattr(arrays, "build_arrays")
    lead = make_lead(campaigns[0], "new@example.com", get_today())
    refresh_summaries()
    assert [Summary.objects.get(pk=each.pk).version == before[each.pk] for each in campaigns] == [False, True]
    assert summaries.get_arrays(campaigns[0]).last_lead == lead.created_at.timestamp()


ACTIONS = st.sampled_from(["lead", "lead", "lead", "old lead", "sale", "spam"])
PEOPLE = st.sampled_from(["guide", "other", "new", "second"])


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(ACTIONS, st.integers(0, 1), PEOPLE, st.sampled_from("ab")), max_size=6))
def test_updated_summaries_equal_rebuilt_ones(campaigns, events):
    with transaction.atomic():
        for action, index, person, key in events:
            email = f"{person}@example.com"
            leads = Lead.objects.filter(campaign=campaigns[index], email=email)
            if action == "sale":
                record_sale(email, day=get_today())
            elif action == "spam":
                review.review_leads("spam", leads, None)
            elif not leads:
                make_lead(campaigns[index], email, get_today() - 20 * (action == "old lead"), key)
            refresh_summaries()
            for each in filter(summaries.has_sales, campaigns):
                assert describe_arrays(summaries.get_arrays(each)) == describe_arrays(arrays.build_arrays(each, None))
        transaction.set_rollback(True)
