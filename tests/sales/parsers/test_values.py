"""Amounts, currencies and dates."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from landing.sales.parsers import ParseError, ParseOptions, parse_sales


def parse_deals(amounts=("5",), dates=("2026-03-20",), header="amount", **options):
    rows = [f"eve@example.com\t{amount}\t{day}" for amount in amounts for day in dates]
    return parse_sales("\n".join([f"email\t{header}\tdate", *rows]).encode(), ParseOptions(**options)).deals


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("1234.5", "1234.50", "USD"),
        ("1,234.50", "1234.50", "USD"),
        ("1.234,50 €", "1234.50", "EUR"),
        ("1\u202f234,5\u00a0EUR", "1234.50", "EUR"),
        ("CHF 1'234.50", "1234.50", "CHF"),
        ("Fr. 1200.-", "1200.00", "CHF"),
        ("₹12,34,567", "1234567.00", "INR"),
        ("R$ 1.234.567", "1234567.00", "BRL"),
        ("$1,200", "1200.00", "USD"),
        ("$.50", "0.50", "USD"),
        ("JPY 1,200", "1200.00", "JPY"),
        ("0.125 KWD", "0.125", "KWD"),
        ("1.200E+03", "1200.00", "USD"),
        ("１２００", "1200.00", "USD"),
        ("1199.9999999998", "1200.00", "USD"),
        ("", "0.00", "USD"),
    ],
)
def test_amount_spellings(text, amount, currency):
    (deal,) = parse_deals([text])
    assert (str(deal.amount), deal.currency) == (amount, currency)


@pytest.mark.parametrize("text", ["NaN", "#REF!", "about 12", "1,2,3", "12 34", "1e99", "5k", "10-20", "12%", "--5"])
def test_what_is_no_amount_is_rejected(text):
    with pytest.raises(ParseError) as error:
        parse_deals([text])
    assert (error.value.line, error.value.value) == (2, text)


def test_the_column_determines_the_decimal_mark():
    assert parse_deals(["1.200", "3,50"])[0].amount == 1200
    assert parse_deals(["1.200", "3.50"])[0].amount == Decimal("1.2")


@pytest.mark.parametrize("others", [["7"], ["3,50", "3.50"]])
def test_an_ambiguous_amount_names_its_option(others):
    with pytest.raises(ParseError, match=r"Line 2: '1.200' could be 1200 or 1.2.*--decimal-mark") as error:
        parse_deals(["1.200", *others])
    assert error.value.option == "decimal_mark"


def test_a_given_decimal_mark_is_obeyed():
    assert parse_deals(["1.200"], decimal_mark=",")[0].amount == 1200
    with pytest.raises(ParseError, match=r"'12\.50'"):
        parse_deals(["12.50"], decimal_mark=",")


def test_shared_signs_follow_the_default_currency():
    assert [deal.currency for deal in parse_deals(["$5", "5", "€5"], currency="cad")] == ["CAD", "CAD", "EUR"]
    assert parse_deals(["5 kr."], currency="DKK")[0].currency == "DKK"
    with pytest.raises(ParseError, match=r"JPY or CNY.*--currency"):
        parse_deals(["¥5"])


def test_the_header_can_give_the_currency_and_the_unit():
    assert parse_deals(header="Amount (€)")[0].currency == "EUR"
    assert parse_deals(header="amount_gbp")[0].currency == "GBP"
    assert parse_deals(header="Amount in cents")[0].amount == Decimal("0.05")
    with pytest.raises(ParseError, match="different currencies"):
        parse_deals(["£5"], header="Amount (EUR)")


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-20 14:05",
        "2026-03-20T13:05:00.000Z",
        "2026-03-20 08:05:00 -0500",
        "2026/3/20 14:05",
        "3/20/2026, 2:05 PM",
        "3/20/26 2:05\u202fp.m.",
        "20.03.2026 14:05 Uhr",
        "20. März 2026 14:05",
        "20-Mar-26 14:05",
        "March 20th, 2026 at 9:05am EDT",
        "Fri, 20 Mar 2026 13:05:00 GMT",
        "Fri Mar 20 2026 18:35:00 GMT+0530 (India Standard Time)",
        "2026年3月20日 14:05",
        "1774011900",
        "1774011900000",
        "46101.586805556",
    ],
)
def test_date_spellings(text):
    (deal,) = parse_deals(dates=[text], time_zone="Europe/Berlin")
    assert (deal.at, deal.has_time) == (datetime(2026, 3, 20, 13, 5, tzinfo=UTC), True)


@pytest.mark.parametrize("text", ["2026-03-04", "20260304", "04.03.2026", "4 mars 2026", "46085", "2026-03-04 0:00"])
def test_a_bare_date_starts_its_day_in_the_time_zone(text):
    (deal,) = parse_deals(dates=[text], time_zone="Europe/Berlin")
    assert (deal.at, deal.has_time) == (datetime(2026, 3, 3, 23, tzinfo=UTC), False)


@pytest.mark.parametrize("text", ["March 2026", "3/20", "2026-02-30", "soon", "2026-03-20 25:00", "0001-01-01", "7"])
def test_what_is_no_date_is_rejected(text):
    with pytest.raises(ParseError, match=r"Line 2.*is not a date"):
        parse_deals(dates=[text])


def test_the_column_determines_the_date_order():
    assert parse_deals(dates=["3/4/2026", "3/20/2026"])[0].at.month == 3
    assert parse_deals(dates=["3/4/2026", "20/3/2026"])[0].at.month == 4
    assert parse_deals(dates=["03/04/26", "20/03/26"])[0].at.date().isoformat() == "2026-04-03"
    assert parse_deals(dates=["26/04/03", "26/03/20"])[0].at.date().isoformat() == "2026-04-03"
    assert parse_deals(dates=["3/3/2026"])[0].at.month == 3


@pytest.mark.parametrize("others", [[], ["3/20/2026", "20/3/2026"]])
def test_an_ambiguous_date_names_its_option(others):
    with pytest.raises(ParseError, match=r"Line 2: '3/4/2026'.*--date-order") as error:
        parse_deals(dates=["3/4/2026", *others])
    assert error.value.option == "date_order"


def test_a_given_date_order_is_obeyed():
    assert parse_deals(dates=["3/4/2026"], date_order="dmy")[0].at.month == 4
    with pytest.raises(ParseError, match="day first"):
        parse_deals(dates=["3/20/2026"], date_order="dmy")


def test_a_zone_name_with_several_meanings_needs_the_option():
    with pytest.raises(ParseError, match="--time-zone"):
        parse_deals(dates=["2026-03-20 14:05 IST"])
    assert parse_deals(dates=["2026-03-20 14:05 IST"], time_zone="Asia/Kolkata")[0].at.astimezone(UTC).hour == 8


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.decimals(0, 10**9, places=2), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{:,.2f}", "{:,.3f}", "{:,f}", "€{:,.2f}", "{:.2f} EUR"]),
)
def test_amounts_are_read_right_or_called_ambiguous(amounts, marks, spelling):
    text = [spelling.format(amount.normalize()).translate(str.maketrans(",.", marks)) for amount in amounts]
    assert [deal.amount for deal in parse_deals(text, decimal_mark=marks[1])] == amounts
    try:
        assert [deal.amount for deal in parse_deals(text)] == amounts
    except ParseError as error:
        assert error.option == "decimal_mark"


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.dates(date(2020, 1, 1), date(2029, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d/%m/%y", "%y-%m-%d", "%d.%m.%y", "%b %d, %Y", "%A %d %B %Y"]
    ),
)
def test_dates_are_read_right_or_called_ambiguous(days, spelling):
    try:
        assert [deal.at.date() for deal in parse_deals(dates=[day.strftime(spelling) for day in days])] == days
    except ParseError as error:
        assert error.option == "date_order"
