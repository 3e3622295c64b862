import numpy as np
import pytest

from landing.alerts import patterns

WEEKDAY = [0] * 8 + [40] * 10 + [0] * 6
WEEK = WEEKDAY * 5 + [0] * 48


@pytest.mark.parametrize("week_count", [1, 2, 5])
def test_nights_and_weekends_are_usual_but_a_silent_monday_is_not(week_count):
    visitors = np.array(WEEK * (week_count + 1) + [0] * 24)
    monday = len(visitors) - 24
    assert not any(patterns.find_traffic_shortfall(visitors[:hour]) for hour in range(monday + 9))
    assert patterns.find_traffic_shortfall(visitors[: monday + 10]).expected == 80


def test_last_weeks_newsletter_is_not_the_usual_traffic():
    visitors = np.array(WEEK * 2)
    visitors[8:18] *= 50
    assert patterns.find_traffic_shortfall(visitors[: len(WEEK) + 18]) is None


def test_missing_leads_are_judged_by_visitors_and_not_by_time():
    visitors = np.array(WEEK * 4 + WEEKDAY)
    leads = visitors // 20
    assert patterns.find_lead_shortfall(visitors[:-24], leads[:-24], 54) is None
    assert patterns.find_lead_shortfall(visitors, leads, 24).visitors == 400
