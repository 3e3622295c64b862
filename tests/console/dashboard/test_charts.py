import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.campaigns import make_campaign
from landing.console.dashboard import charts
from landing.reports.date_ranges import ALL_TIME
from landing.reports.overview import build_summaries
from landing.reports.timeline import MAX_COLUMNS, ConversionCounts, TimelinePeriod, build_timeline
from tests.reports.factories import add_counts

SERIES = [charts.Series(1, "One", 0, is_live=True), charts.Series(2, "<Two>", 1, is_live=True)]


def get_visitors_by_tick(timeline):
    return {period.tick: sum(result.visitors for result in period.counts.values()) for period in timeline.periods}


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles", "Asia/Kathmandu"])
def test_a_team_outside_utc_sees_its_own_days(db, redis, zone):
    campaign = make_campaign(time_zone=zone)
    midnight = datetime.now(ZoneInfo(zone)).replace(hour=0, minute=0, second=0) - timedelta(5)
    add_counts(campaign, "a", 3, at=midnight.timestamp() - 60)
    add_counts(campaign, "a", 7, at=midnight.timestamp() + 60)
    before, after = (f"{day.day} {day:%b}" for day in (midnight - timedelta(1), midnight))
    assert get_visitors_by_tick(build_timeline(campaign, ALL_TIME, time.time())) == {before: 3, after: 7}
    assert build_summaries([campaign], ALL_TIME, time.time())[0].daily_visitors[-7:] == [3, 7, 0, 0, 0, 0, 0]


def test_a_day_on_which_the_clocks_change_is_one_day(db, redis):
    campaign = make_campaign(time_zone="Europe/Berlin")
    for day, hour in [(25, 23), (26, 0), (26, 23), (27, 0)]:
        add_counts(campaign, "a", 1, at=datetime(2025, 10, day, hour, 30, tzinfo=campaign.zone).timestamp())
    assert get_visitors_by_tick(build_timeline(campaign, ALL_TIME, time.time())) == {
        "25 Oct": 1,
        "26 Oct": 2,
        "27 Oct": 1,
    }


@pytest.mark.parametrize(
    ("hours", "step"), [(0.5, "five minutes"), (10, "hour"), (100, "day"), (24 * 300, "week"), (24 * 900, "2 weeks")]
)
def test_the_periods_grow_with_the_campaign(campaign, hours, step):
    now = time.time()
    add_counts(campaign, "a", 2, at=now - hours * 3600)
    add_counts(campaign, "b", 5, at=now)
    timeline = build_timeline(campaign, ALL_TIME, now)
    assert timeline.step == step
    assert len(timeline.periods) <= MAX_COLUMNS
    assert [list(timeline.periods[end].counts.values()) for end in (0, -1)] == [
        [ConversionCounts(2, 0)],
        [ConversionCounts(5, 0)],
    ]


def test_the_ctr_is_of_all_visitors_so_far_and_the_share_of_each_period():
    periods = [
        TimelinePeriod("", "", {1: ConversionCounts(100, 10), 2: ConversionCounts(100, 0)}),
        TimelinePeriod("", "", {1: ConversionCounts(300, 10)}),
    ]
    ctr, share = charts.build_rate_chart(periods, SERIES), charts.build_share_chart(periods, SERIES)
    assert "One <b>10.0%" in ctr.columns[0].tooltip_rows
    assert "One <b>5.0%" in ctr.columns[1].tooltip_rows
    assert (ctr.levels[0], ctr.shapes[0].line) == ("15%", "M8.33,33.33 25.00,66.67")
    assert "&lt;Two&gt; <b>50%" in share.columns[0].tooltip_rows
    assert "One <b>100%" in share.columns[1].tooltip_rows


@given(st.floats(1e-7, 1.2))
def test_an_axis_holds_its_values_in_few_steps(highest):
    levels = charts.compute_axis_levels(highest)
    assert min(highest, 1) * 0.999999 <= levels[-1] <= 1
    assert 3 <= len(levels) <= 5
