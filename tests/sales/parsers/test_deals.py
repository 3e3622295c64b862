"""Statuses, ids, repeated rows and refunds."""

import pytest

from landing.sales.parsers import ParseError, ParseOptions, parse_sales
from tests.sales.parsers.helpers import get_revenue


def parse_rows(*rows, header="id,email,status,amount,date", **options):
    return parse_sales("\n".join([header, *rows]).replace("@", "@example.com").encode(), ParseOptions(**options))


def get_outcomes(file):
    return [(deal.status, deal.amount) for deal in file.deals]


def test_deals_that_are_not_won_are_returned_and_earn_nothing():
    file = parse_rows(
        "1,a@,6 - Closed Won,10,2026-03-20", "2,,Lost,TBD,Q3", "3,a@,Failed,9,", "4,a@,Refunded,9,2026-03-20"
    )
    assert get_outcomes(file) == [("won", 10), ("lost", 0), ("failed", 0), ("refunded", 0)]


def test_an_unknown_status_raises_an_error():
    rows = ("1,a@,Won,10,2026-03-20", "2,a@,Signed,20,2026-03-20", "3,a@,Almost won,40,2026-03-20")
    for won in ([], ["Singed"]):
        with pytest.raises(ParseError, match=r"Line 3: 'Signed'.*'Almost won'.*--won") as error:
            parse_rows(*rows, won=won)
        assert error.value.option == "won"
    assert get_outcomes(parse_rows(*rows, won=["signed"])) == [("won", 10), ("won", 20), ("open", 40)]
    assert get_outcomes(parse_rows(*rows, won=["won"])) == [("won", 10), ("open", 20), ("open", 40)]


def test_an_empty_status_raises_an_error():
    with pytest.raises(ParseError, match="Line 2: The status is empty"):
        parse_rows("1,a@,,10,2026-03-20")


def test_a_status_column_under_another_name_is_not_overlooked():
    rows, header = ("1,a@,ok,10,2026-03-20", "2,a@,Lost,20,2026-03-20"), "id,email,How it went,amount,date"
    with pytest.raises(ParseError, match=r"Line 3.*'How it went'"):
        parse_rows(*rows, header=header)
    assert get_revenue(parse_rows(*rows, header=header, columns={"status": "how it went"}, won=["ok"])) == {"USD": 10}
    assert get_revenue(parse_rows(*rows, header=header, columns={"status": ""})) == {"USD": 30}


def test_a_partial_refund_needs_its_amount():
    with pytest.raises(ParseError, match="how much was refunded"):
        parse_rows("1,a@,Partially refunded,10,2026-03-20")


def test_derived_ids_keep_equal_rows_apart_and_survive_another_export():
    header = "email,status,amount,date"
    first = parse_rows("a@,won,10,2026-03-20", "a@,won,10,2026-03-20", header=header).deals
    later = parse_rows(
        "b@,won,10,3/19/2026", "A@,won,10.00,3/20/2026", "a@,refunded,$10,3/20/2026", header=header
    ).deals
    assert [deal.id for deal in first] == [deal.id for deal in later[1:]]
    assert len({deal.id for deal in later}) == 3
    assert all(deal.id.startswith("row-") for deal in later)


def test_ids_that_went_through_a_spreadsheet():
    assert [deal.id for deal in parse_rows("7.0,a@,won,1,2026-03-20", "007,a@,won,1,2026-03-20").deals] == ["7", "007"]
    with pytest.raises(ParseError, match="rounded"):
        parse_rows("5.41237E+12,a@,won,1,2026-03-20")


def test_a_visitor_id_can_stand_in_for_the_address():
    (deal,) = parse_rows("v-1,10,2026-03-20", header="Visitor ID,amount,date").deals
    assert (deal.visitor_id, deal.emails) == ("v-1", ())


def test_a_sale_with_no_contact_is_kept_and_totals_are_not():
    file = parse_rows("1,,10,2026-03-20", "2,a@,20,", "Total,,30,2026-03-31", ",,30,", header="id,email,amount,date")
    assert get_outcomes(file) == [("won", 10)]
    assert [row.line for row in file.skipped] == [3, 4, 5]


@pytest.mark.parametrize(
    ("second", "outcome"),
    [
        ("1,a@,won,100,2026-03-20", ("won", 100)),
        ("1,b@,,,", ("won", 100)),
        ("1,a@,failed,100,2026-03-21", ("won", 100)),
        ("1,a@,lost,100,2026-03-19", ("won", 100)),
        ("1,a@,lost,100,2026-03-21", ("lost", 0)),
        ("1,a@,refunded,100,2026-03-21", ("refunded", 0)),
        ("1,a@,refunded,-30,2026-03-21", ("won", 70)),
        ("1,a@,,(30.00),2026-03-21", ("won", 70)),
        ("1,a@,failed,-30,2026-03-21", ("won", 100)),
        ("1,a@,won,-30,2026-03-21\n1,b@,won,-30,2026-03-21", ("won", 70)),
        ("1,a@,won,-30,2026-03-21\n1,a@,won,-30,2026-03-21", ("won", 40)),
        ("2,a@,paid,-30,2026-03-21", ("won", 70)),
        ("2,a@,refund,30,2026-03-21", ("won", 70)),
        (",a@,refunded,−100,2026-03-21", ("refunded", 0)),
    ],
)
def test_further_rows_about_a_deal(second, outcome):
    assert get_outcomes(parse_rows("1,a@,won,100,2026-03-20", second)) == [outcome]
    assert get_outcomes(parse_rows(second, "1,a@,won,100,2026-03-20")) == [outcome]


@pytest.mark.parametrize("second", ["1,a@,won,50,2026-03-20", "1,a@,won,100,2026-04-20", "1,a@,lost,100,2026-03-20"])
def test_rows_of_one_id_that_disagree_are_rejected(second):
    with pytest.raises(ParseError, match="Line 3: '1' is also the id on line 2"):
        parse_rows("1,a@,won,100,2026-03-20", second)


def test_a_refund_prefers_the_sale_of_its_amount():
    file = parse_rows("1,a@,won,30,2026-03-01", "2,a@,won,100,2026-03-02", "3,a@,won,-30,2026-03-03")
    assert get_outcomes(file) == [("refunded", 0), ("won", 100)]


@pytest.mark.parametrize("refund", ["2,b@,won,-30,2026-03-21", "2,a@,won,-30,2026-03-19", "2,a@,won,-€30,2026-03-21"])
def test_a_refund_is_not_taken_from_a_sale_that_cannot_be_its_own(refund):
    file = parse_rows("1,a@,won,100,2026-03-20", refund)
    assert get_outcomes(file) == [("won", 100)]
    assert [refund.amount for refund in file.refunds] == [30]


def test_a_file_whose_sales_all_lack_a_date_is_rejected():
    with pytest.raises(ParseError, match="No won deal has a date in 'date'"):
        parse_rows("1,a@,won,100,", "2,a@,lost,5,2026-03-20")


def test_the_day_a_crm_deal_was_created_is_not_the_day_of_the_sale():
    with pytest.raises(ParseError, match="No column was found for: date"):
        parse_rows(
            "1,a@,Closed Won,100,2026-03-20", header="Record ID,Associated Contact,Deal Stage,Amount,Create Date"
        )
