from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from landing.sales.parsers import ParseError, ParseOptions, parse_spend
from landing.sales.parsers.spend import split_by_day

EXPORTS = {
    "": "date,utm_campaign,spend,currency\n2026-03-02,Spring,1200.50,EUR\n2026-03-03,spring,30,EUR\nTotal,,1230.50,",
    "google": """\
Campaign report
"March 2, 2026 - March 3, 2026"
Day,Campaign status,Campaign,Budget,Currency code,Cost,Impr.
2026-03-02,Enabled,Spring,50.00,EUR,"1,200.50","9,000"
2026-03-03,Enabled,Spring,50.00,EUR,30.00,400
2026-03-03,Total: Campaigns, --, --,EUR,30.00,400
,Total: Account, --, --,EUR,"1,230.50","9,400"
""",
    "meta": """\
Reporting starts,Reporting ends,Campaign name,Ad set name,Platform,Amount spent (EUR),Ends
2026-03-02,2026-03-03,,,,1230.5,
2026-03-02,2026-03-02,Spring,Owners,facebook,1000,Ongoing
2026-03-02,2026-03-02,Spring,Managers,instagram,200.5,Ongoing
2026-03-03,2026-03-03,Spring,Owners,facebook,30,Ongoing
""",
    "linkedin": """\
Campaign Performance Report (in UTC)
"Report Start: March 2, 2026, 12:00 AM"
"Report End: March 3, 2026, 11:59 PM"

Start Date (in UTC)\tCurrency\tCampaign Group Name\tCampaign Name\tCampaign End Date\tTotal Budget\tTotal Spent
3/2/2026\tEUR\tDefault\tSpring\t6/1/2026\t5000\t1200.5
3/3/2026\tEUR\tDefault\tSpring\t6/1/2026\t5000\t30
""",
}


def get_daily_spend(text):
    return {str(key.date): amount for key, amount in parse_spend(text.encode(), ParseOptions()).daily_spend.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("platform", EXPORTS)
def test_an_export_needs_no_mapping(platform, encoding):
    assert parse_spend(EXPORTS[platform].encode(encoding), ParseOptions()).daily_spend == {
        (date(2026, 3, 2), platform, "Spring", "EUR"): Decimal("1200.50"),
        (date(2026, 3, 3), platform, "Spring", "EUR"): 30,
    }


@pytest.mark.parametrize(
    "text",
    [
        "Reporting starts,Reporting ends,Campaign name,Amount spent (USD)\n2026-03-30,2026-03-31,Spring,50",
        'Campaign report\n"March 30, 2026 - March 31, 2026"\nCampaign,Clicks,Cost\nSpring,7,50\nTotal: Account,7,50',
        "Campaign report\n30 March 2026 - 31 March 2026\nMonth,Campaign,Cost\nMarch 2026,Spring,50",
        "Campaign report\n30 March 2026 - 31 March 2026\nWeek,Campaign,Cost\n2026-03-30,Spring,50",
    ],
)
def test_a_period_is_split_evenly(text):
    assert get_daily_spend(text) == {"2026-03-30": 25, "2026-03-31": 25}


@given(st.decimals(0, 10**7, places=2), st.integers(0, 400))
def test_daily_shares_add_up(amount, extra_days):
    start = date(2026, 1, 1)
    shares = dict(split_by_day(amount, start, start + timedelta(extra_days)))
    assert (len(shares), sum(shares.values())) == (extra_days + 1, amount) and min(shares.values()) >= 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Campaign report\nAll time\nCampaign,Clicks,Cost\nSpring,7,50", "No column was found for: date"),
        ("date,utm_campaign,spend\n3/4/2026,Spring,5", "Line 2.*--date-order"),
        ("date,utm_campaign,spend\n,Spring,5", "Line 2.*not a date"),
        ("date,utm_campaign,spend\n2026-03-02,Spring,-5", "Line 2: '-5' is negative"),
        ("date,spend,currency\n2026-03-02,£5,EUR", "different currencies"),
        ("from,to,spend\n2026-03-02,2026-03-01,5", "ends before it starts"),
        ("from,to,spend" + "\n1900-01-01,2199-01-01,5" * 5, "over 500,000 days"),
    ],
)
def test_an_invalid_file_names_the_cause(text, message):
    with pytest.raises(ParseError, match=message):
        get_daily_spend(text)
