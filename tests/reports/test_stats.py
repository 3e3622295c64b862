import json

import pytest
from django.core.management import CommandError

from tests.reports.factories import add_counts, run_stats
from tests.support.visitors import Visitor, process_pending_events

FIXED_KEYS = ("key", "visitors", "leads", "downloads", "ctr", "weight", "sales", "revenue")


def get_fixed_keys(campaign):
    return [tuple(row[key] for key in FIXED_KEYS) for row in json.loads(run_stats(campaign.slug, "--json"))["variants"]]


def test_before_any_visitor_the_shares_are_equal(campaign):
    assert get_fixed_keys(campaign) == [("a", 0, 0, 0, 0, 0.5, 0, "0.00"), ("b", 0, 0, 0, 0, 0.5, 0, "0.00")]
    assert run_stats("guide").startswith("No visitors yet")


def test_a_real_visit_is_counted_for_the_variant_shown(campaign):
    visitor = Visitor(campaign).open()
    visitor.submit()
    visitor.download().getvalue()
    process_pending_events()
    rows = {row[0]: row[1:] for row in get_fixed_keys(campaign)}
    assert rows[visitor.variant][:4] == (1, 1, 1, 1.0)
    assert sum(row[4] for row in rows.values()) == pytest.approx(1)


def test_the_table_has_the_recommendation_and_each_variant(campaign):
    add_counts(campaign, "a", 2000, 80, 40)
    add_counts(campaign, "b", 2000, 240, 120)
    lines = run_stats("guide").splitlines()
    assert lines[0].startswith("Promote Variant b.")
    assert ["a", "2,000", "80", "4.0%"] in [line.split()[:4] for line in lines]
    assert ["all", "4,000", "320", "8.0%"] in [line.split()[:4] for line in lines]


def test_an_unknown_campaign_gets_the_known_ones(campaign):
    with pytest.raises(CommandError, match="The campaigns are: guide"):
        run_stats("nothing")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "01/02/2027"], "year-month-day"),
        (["--to", "2027-02-30"], "not a date"),
        (["--from", "0001-01-01"], "not between"),
        (["--from", "2027-01-02", "--to", "2027-01-01"], "after the end date"),
        (["--by", "colour"], "invalid choice"),
    ],
)
def test_an_invalid_option_is_named(campaign, arguments, message):
    with pytest.raises(CommandError, match=message):
        run_stats("guide", *arguments)


def test_the_recommendation_follows_new_data_without_a_worker(campaign):
    add_counts(campaign, "a", 2000, 80)
    add_counts(campaign, "b", 2000, 240)
    assert json.loads(run_stats("guide", "--json"))["recommendation"]["variant"] == "b"
    add_counts(campaign, "a", 2000, 900)
    assert json.loads(run_stats("guide", "--json"))["recommendation"]["variant"] == "a"
