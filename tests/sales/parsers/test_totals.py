"""Files whose obvious reading gives a wrong total."""

import pytest

from landing.sales.parsers import ParseError, ParseOptions, build_preview
from tests.sales.parsers.helpers import get_revenue, parse_text

PAYPAL = """\
Date,Type,Status,Currency,Gross,From Email Address,To Email Address,Transaction ID,Reference Txn ID
3/20/2026,Invoice Sent,Paid,USD,90.00,shop@,eve@,INV2-1,
3/21/2026,Express Checkout Payment,Completed,USD,90.00,eve@,shop@,T1,INV2-1
3/21/2026,Shopping Cart Item,Completed,USD,90.00,eve@,shop@,T1,
3/22/2026,Subscription Payment,Completed,USD,40.00,ida@,shop@,T2,
3/23/2026,Payment Refund,Completed,USD,-15.00,shop@,ida@,T3,T2
3/23/2026,General Payment,Completed,USD,-25.00,shop@,eve@,T4,
3/24/2026,Payment Refund,Completed,USD,25.00,eve@,shop@,T5,T4
3/24/2026,Payment Release,Completed,USD,90.00,,shop@,T6,T1
3/25/2026,General Currency Conversion,Completed,EUR,70.00,,shop@,T7,
3/26/2026,Bank Deposit to PP Account,Completed,USD,500.00,,shop@,T8,
"""
CASES = {
    "payment intents": (
        "id,amount,amount_received,currency,created,status,receipt_email\n"
        "pi_a,12000,12000,usd,1774001700,succeeded,eve@\npi_b,900,0,usd,1774001700,processing,ida@",
        [120],
    ),
    "checkout sessions": (
        "id,amount_total,currency,created,status,payment_status,customer_email\n"
        "cs_a,12000,usd,1774001700,complete,paid,eve@\ncs_b,900,usd,1774001700,complete,unpaid,ida@",
        [120],
    ),
    "partial captures, with and without the remainder as a refund": (
        "id,amount,amount_captured,amount_refunded,captured,currency,created,status,receipt_email\n"
        "ch_a,9000,3000,500,true,usd,1774001700,succeeded,eve@\nch_b,9000,0,0,false,usd,1774001700,succeeded,eve@\n"
        "ch_c,9000,3000,6500,true,usd,1774001700,succeeded,eve@",
        [25, 25],
    ),
    "a dashboard export with whole amounts and test payments": (
        "id,Created date (UTC),Amount,Amount Refunded,Refunded date (UTC),Captured,Mode,Status,Customer Email\n"
        "ch_a,2026-03-20,120,20,2026-03-21,true,Live,Paid,eve@\nch_b,2026-03-20,9,0,,false,Live,Paid,eve@\n"
        "ch_c,2026-03-20,9,0,,true,Test,Paid,eve@",
        [100],
    ),
    "deal currencies without a currency column": (
        "Record ID,Deal Stage,Close Date,Amount,Amount in company currency,Associated Contact\n"
        "1,Closed Won,2026-03-20,300000,2000,eve@\n2,Closed Won,2026-03-20,80,80,ida@",
        [2000, 80],
    ),
    "a cancelled order that is still paid": (
        "Name,Email,Financial Status,Total,Created at,Lineitem name,Cancelled at\n"
        "#1,eve@,paid,30,2026-03-20,Desk,\n#2,ida@,paid,70,2026-03-20,Lamp,2026-03-21",
        [30],
    ),
    "a second status column": (
        "id,email,amount,date,Payment status,Order status\n"
        "1,eve@,30,2026-03-20,Paid,Shipped\n2,ida@,70,2026-03-20,Paid,Cancelled",
        [30],
    ),
    "a test order": ("id,email,amount,date,test\n1,eve@,30,2026-03-20,false\n2,ida@,70,2026-03-20,true", [30]),
    "a payout": ("id,email,type,amount,date\n1,eve@,charge,30,2026-03-20\n2,,Payout,28,2026-03-21", [30]),
    "a ledger": (PAYPAL, [90, 25]),
    "line items": (
        "Order Number,Order Status,Order Date,Email (Billing),Item Cost,Order Total Amount\n"
        "7,wc-processing,2026-03-20,eve@,10,30\n7,wc-processing,2026-03-20,eve@,20,30\n8,wc-on-hold,2026-03-20,ida@,5,5",
        [30],
    ),
    **{
        f"{header} = {flag}": (
            f"id,email,amount,date,{header}\n1,eve@,30,2026-03-20,{unset}\n2,ida@,70,2026-03-20,{flag}",
            [30],
        )
        for header, unset, flag in [
            ("Refunded?", "0", "1"),
            ("is_refunded", "FALSE", "TRUE"),
            ("Refund", "", "x"),
            ("Refund date", "", "2026-03-22"),
            ("Canceled", "No", "Yes"),
        ]
    },
}


def parse_file(text, **options):
    return parse_text(text.replace("@", "@example.com"), **options)


def get_amounts(text, **options):
    return [deal.amount for deal in parse_file(text, **options).deals if deal.is_won]


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_the_total_is_right_without_options_and_with_the_detected_mapping(text, expected):
    assert get_amounts(text) == expected
    assert get_amounts(text, columns=parse_file(text).mapping) == expected


def test_a_refund_in_a_later_paypal_file_names_its_sale_and_buyer():
    lines = PAYPAL.splitlines()
    [refund] = parse_file(f"{lines[0]}\n{lines[5]}").refunds
    assert (refund.id, refund.buyer_keys, refund.amount) == ("T2", ("ida@example.com",), 15)


def test_an_amount_column_of_zeros_and_ones_is_not_a_flag():
    assert get_amounts("id,email,amount,date,Amount refunded\n1,eve@,30,2026-03-20,1") == [29]


@pytest.mark.parametrize(
    "text",
    [
        "id,amount,date,email\nch_a,1200,2026-03-20,eve@",
        "id,amount,amount_refunded,created,receipt_email\n1,1200,0,2026-03-20,eve@",
        "id,amount,amount_refunded,created,receipt_email\nch_a,1200.0,0,2026-03-20,eve@",
        "id,amount,amount_refunded,created,receipt_email\nch_a,1 200,0,2026-03-20,eve@",
    ],
)
def test_an_ambiguous_unit_names_its_option(text):
    with pytest.raises(ParseError, match=r"Line 2.*minor units.*--amount-unit"):
        parse_file(text)
    assert (get_amounts(text, amount_unit="minor"), get_amounts(text, amount_unit="major")) == ([12], [1200])


@pytest.mark.parametrize(
    ("header", "sale", "other", "field", "expected"),
    [
        ("Tila", "Sold", "Dropped", "status", [30]),
        ("Tila", "Sold", "Open", "status", [30]),
        ("Pipeline stage", "Sold", "Shelved", "status", [30]),
        ("Paid?", "yes", "no", "status", [30]),
        ("Cancel reason", "", "Changed their mind", "cancelled", [30]),
        ("Returned", "no", "yes", "cancelled", [30]),
        ("Refund issued", "0.00", "20.00", "refunded", [30, 50]),
        ("Refund state", "Not refunded", "Full", "cancelled", [30]),
        ("Refunded amount,Fully refunded?", "0,0", "0,1", "cancelled", [30]),
        ("Refunded?,Partial refund", "0,0", "0,20", "refunded", [30, 50]),
        ("Status,Tila", "Paid,Shipped", "Paid,Cancelled", "cancelled", [30]),
    ],
)
def test_an_unmapped_status_column_is_reported_and_the_advice_gives_the_right_total(
    header, sale, other, field, expected
):
    text = f"id,email,amount,date,{header}\n1,eve@,30,2026-03-20,{sale}\n2,ida@,70,2026-03-20,{other}"
    column = header.split(",")[-1]
    with pytest.raises(ParseError, match=f"Line 3.*Map the field {field} to the column") as error:
        parse_file(text)
    assert repr(column) in str(error.value)
    assert get_amounts(text, columns={field: column}, won=["won"]) == expected
    assert get_amounts(text, ignored_columns=[column]) == [30, 70]


def test_a_partial_refund_in_another_column_needs_its_amount():
    text = "id,email,amount,date,Refund state\n1,eve@,30,2026-03-20,Partial"
    for columns in ({}, {"cancelled": "Refund state"}):
        with pytest.raises(ParseError, match="how much was refunded"):
            parse_file(text, columns=columns)


def test_refunds_are_not_silently_taken_from_a_net_amount():
    text = "id,email,Net sales,Refunds,date\n1,eve@,70,30,2026-03-20"
    with pytest.raises(ParseError, match="net of refunds already"):
        parse_file(text, columns={"amount": "Net sales"})
    assert get_amounts(text, columns={"amount": "Net sales", "refunded": ""}) == [70]


def test_ordinary_columns_are_not_taken_for_statuses():
    text = "id,email,amount,date,State,Customer type,Medium,Refund policy\n1,eve@,30,2026-03-20,Ohio,New,paid,30 days"
    assert get_amounts(text) == [30]


def test_line_items_without_a_mapped_id_are_not_counted_twice():
    text = "Tilaus,Tuote,email,total,date\n7,Desk,eve@,30,2026-03-20\n7,Lamp,eve@,30,2026-03-20"
    with pytest.raises(ParseError, match=r"Line 3.*Map the field id"):
        parse_file(text)
    assert get_amounts(text, columns={"id": "Tilaus"}) == [30]


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize(
    "preamble", ["Revenue", "Currency,USD", "Revenue\nDate,2026-04-01\nTotal,30", "Sales,by,day,for,all,teams"]
)
def test_a_title_is_not_the_header(preamble, delimiter):
    text = f"{preamble}\nNro,Osoite,Summa,Päivä\n1,eve@example.com,30,2026-03-20".replace(",", delimiter)
    assert build_preview(text.encode(), ParseOptions()).header == ["Nro", "Osoite", "Summa", "Päivä"]


def test_the_header_line_can_be_chosen():
    text = "id,email,amount,date\nNro,Osoite,Summa,Päivä\n1,eve@example.com,30,2026-03-20"
    assert build_preview(text.encode(), ParseOptions(header_line=2)).header[0] == "Nro"
    with pytest.raises(ParseError, match="--header-line"):
        parse_text(text, header_line=9)


@pytest.mark.parametrize("line", ["Currency,EUR", "Report currency: €"])
def test_a_currency_above_the_header_applies(line):
    assert get_revenue(parse_file(f"{line}\nemail,amount,date\neve@,30,2026-03-20")) == {"EUR": 30}
