"""Separators, encodings, workbooks, previews, contact lists, limits and broken files."""

import io
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from landing.sales.parsers import (
    ParseError,
    ParseOptions,
    build_preview,
    limits,
    parse_contacts,
    parse_sales,
    parse_spend,
)

CLEAN = "id,email,amount,date\n1,zoë@example.com,€750,2026-03-20\n2,ida@example.net,€250,2026-03-21\n"
HEADER = ["id", "email", "amount", "date"]


def summarize_deals(data, **options):
    return [(d.id, d.emails, d.amount, d.currency, d.at) for d in parse_sales(data, ParseOptions(**options)).deals]


def build_workbook(**sheets):
    """Each sheet's rows start at B3."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yy", "remove_timezone": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows, 2):
                sheet.write_row(number, 1, row)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        "sep=^\n" + CLEAN.replace(",", "^"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n\r\n  \n,,,\n"),
        "Sales, by day, for March, all, teams\nDate,2026-04-01\nBy,sam@example.com\n\n" + CLEAN,
        CLEAN.replace("id,email,amount,date", " ID ,E-Mail,AMOUNT,Close_Date"),
        CLEAN.replace("\n2,", "\nid,email,amount,date\n2,"),
        CLEAN.replace("ida@example.net", '"Ida\n<mailto:IDA@example.net\u200b>"'),
    ],
)
def test_malformed_but_unambiguous_files_parse_like_a_clean_one(text):
    assert summarize_deals(text.encode()) == summarize_deals(CLEAN.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_what_excel_saves_needs_no_option(encoding):
    assert summarize_deals(CLEAN.encode(encoding))[0][:4] == ("1", ("zoë@example.com",), 750, "EUR")


def test_another_encoding_can_be_named():
    assert summarize_deals(CLEAN.encode("mac-roman"), encoding="mac-roman") == summarize_deals(CLEAN.encode())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("encoding", "ascii"),
        ("encoding", "hex"),
        ("time_zone", "../Mars"),
        ("time_zone", "Europe"),
        ("currency", "dollars"),
        ("date_order", "dym"),
        ("decimal_mark", ";"),
        ("columns", {"price": "amount"}),
        ("columns", {"amount": "Net"}),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(ParseError) as error:
        summarize_deals(CLEAN.encode(), **{name: value})
    assert error.value.option == name


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("\0".join(CLEAN), "--encoding"),
        (CLEAN.replace("€750", '"750'), "Line 2: A quoted cell"),
        ("email,date,amount\na@example.com,2026-03-20,1,200.00", "Line 2.*4 cells"),
        ("email,date,amount,note\na@example.com,2026-03-20,1,200.00,\nb@example.com,2026-03-20,5,", "Line 2.*5 cells"),
        ("email,date,amount,Amount\na@example.com,2026-03-20,1,2", r"'Amount'.*--column"),
        ("email,date,amount\nEve,2026-03-20,1", "Line 2: 'Eve' is not an email address"),
    ],
)
def test_a_broken_table_is_rejected(text, message):
    with pytest.raises(ParseError, match=message):
        summarize_deals(text.encode())


def test_unknown_headers_are_previewed_and_mapped_by_hand():
    data = "Myynti\n\nNro;Osoite;Summa;Päivä\n1;eve@example.com;7,50;20.3.2026\n".encode()
    preview = build_preview(data, ParseOptions())
    assert preview.header == ["Nro", "Osoite", "Summa", "Päivä"]
    assert preview.rows == [["1", "eve@example.com", "7,50", "20.3.2026"]]
    assert preview.missing_fields == ["email", "amount", "date"]
    with pytest.raises(ParseError, match=r"email, amount, date.*'Osoite'.*--column"):
        summarize_deals(data)
    (deal,) = parse_sales(data, ParseOptions(columns={"email": "osoite", "amount": "Summa", "date": "Päivä"})).deals
    assert (deal.amount, deal.line) == (Decimal("7.5"), 4)


def test_a_workbooks_numbers_and_dates_need_no_guessing():
    rows = [
        ["March"],
        HEADER,
        [5412370000001, "eve@example.com", 1.234, date(2026, 3, 4)],
        [2, "ida@example.net", 0.1 + 0.2, datetime(2026, 3, 4, 9, 30, tzinfo=UTC)],
    ]
    file = parse_sales(build_workbook(Empty=[], Notes=[["Read me"]], Sales=rows), ParseOptions(decimal_mark=","))
    assert [(deal.id, str(deal.amount), deal.at.isoformat(), deal.has_time, deal.line) for deal in file.deals] == [
        ("5412370000001", "1.234", "2026-03-04T00:00:00+00:00", False, 5),
        ("2", "0.30", "2026-03-04T09:30:00+00:00", True, 6),
    ]


def test_several_sheets_of_sales_need_the_option():
    data = build_workbook(**{name: [HEADER, [name, "eve@example.com", 5, "2026-03-20"]] for name in ("March", "April")})
    assert build_preview(data, ParseOptions()).sheet_names == ["March", "April"]
    assert summarize_deals(data, sheet="april")[0][0] == "April"
    for sheet in (None, "May"):
        with pytest.raises(ParseError, match=r"'March', 'April'.*--sheet"):
            summarize_deals(data, sheet=sheet)


def test_an_error_cell_is_not_an_empty_one():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, [1, "eve@example.com", "", "2026-03-20"])
        sheet.write_formula(1, 2, "=1/0", value="#DIV/0!")
    with pytest.raises(ParseError, match="Line 2: '#DIV/0!'"):
        summarize_deals(file.getvalue())


def test_cells_in_opposite_corners_do_not_exhaust_memory():
    with pytest.raises(ParseError, match="too many cells"):
        summarize_deals(build_workbook(Sales={0: HEADER, 1_048_575: [None] * 16_000 + ["stray"]}))


def test_other_archives_and_old_workbooks_are_rejected():
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("sales.csv", CLEAN)
    for data in (other.getvalue(), build_workbook(Sales=[HEADER])[:-40], b"\xd0\xcf\x11\xe0"):
        with pytest.raises(ParseError, match="XLSX or CSV"):
            summarize_deals(data)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_BYTES", "larger than"),
        ("MAX_ROWS", "1 rows"),
        ("MAX_COLUMNS", "1 columns"),
        ("MAX_UNCOMPRESSED_BYTES", "unpacks"),
        ("MAX_CELLS", "too many cells"),
    ],
)
def test_limits(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(ParseError, match=message):
        summarize_deals(build_workbook(Sales=[line.split(",") for line in CLEAN.splitlines()]))


@pytest.mark.parametrize(
    "text",
    [
        "Eve@example.com\nida@example.net\neve@example.com",
        "Email\neve@example.com\nnone\nida@example.net",
        "Eve;eve@example.com\nIda;ida@example.net",
        "Nimi,Osoite\nEve,eve@example.com\nIda,ida@example.net",
        "Eve <eve@example.com>, Ida <ida@example.net>",
        "eve@example.com;ida@example.net;",
    ],
)
def test_contact_lists(text):
    assert parse_contacts(text.encode(), ParseOptions()).known_since == {
        "eve@example.com": None,
        "ida@example.net": None,
    }


def test_a_contact_is_known_since_the_earliest_date():
    data = b"Email,Create Date\neve@example.com,\neve@example.com,20/3/2025\neve@example.com,1/2/2025\nnone,"
    file = parse_contacts(data, ParseOptions())
    assert list(file.known_since.values()) == [datetime(2025, 2, 1, tzinfo=UTC)]
    assert [row.line for row in file.skipped] == [5]


FRAGMENTS = st.sampled_from(
    [*'0123456789,.-/: "()$€e+TZ@\x00²٣', "2026-03-20", "12:30", "Mar", "PM", "UTC", "kr", "9" * 30]
)
NOISE = st.lists(FRAGMENTS, max_size=7).map("".join) | st.text(max_size=5)
TYPICAL_VALUES = [
    ["1", "2", ""],
    ["a@example.com", "b@example.com", ""],
    ["won", "lost", "refunded", "refund", "partially refunded", ""],
    ["10", "-4", "1,200", "0", ""],
    ["", "3", "10"],
    ["", "EUR"],
    ["2026-03-20", "3/4/26", "2026-03-21 10:00", ""],
]
ROW = st.tuples(
    *(st.integers(0, 9).flatmap(lambda n, c=c: st.sampled_from(c) if n < 9 else NOISE) for c in TYPICAL_VALUES)
)
TABLE = st.lists(ROW.map(";".join), max_size=5).map(
    lambda rows: "\n".join(["id;email;status;amount;refunded;currency;date", *rows]).encode()
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TABLE | st.tuples(st.sampled_from([b"", b"PK\x03\x04", b"\xff\xfe", CLEAN.encode()]), st.binary()).map(b"".join))
def test_any_bytes_give_valid_deals_or_a_parse_error(data):
    for parse in (build_preview, parse_contacts, parse_spend):
        with suppress(ParseError):
            parse(data, ParseOptions())
    with suppress(ParseError):
        deals = parse_sales(data, ParseOptions()).deals
        assert len({deal.id for deal in deals}) == len(deals)
        for deal in deals:
            assert deal.amount >= 0
            assert deal.at.tzinfo if deal.is_won else (deal.amount == 0 or deal.status.value == "open")


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_read_right_or_refused(offset, noise):
    data = build_workbook(Sales=[line.split(",") for line in CLEAN.splitlines()])
    with suppress(ParseError):
        assert summarize_deals(data[:offset] + noise + data[offset + len(noise) :]) == summarize_deals(CLEAN.encode())


@pytest.mark.parametrize("number_format", ["#,##0.00 [$€-407]", '"€"#,##0', "0.00 €", "[$EUR] 0"])
def test_cells_formatted_as_euros_are_not_taken_for_dollars(number_format):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, [1, "eve@example.com", "", "2026-03-20"], book.add_format({"num_format": "[$-409]@"}))
        sheet.write(1, 2, 5, book.add_format({"num_format": number_format}))
    with pytest.raises(ParseError, match=r"formatted as '(€|EUR)'.*--currency"):
        summarize_deals(file.getvalue())
    assert summarize_deals(file.getvalue(), currency="EUR")[0][2:4] == (5, "EUR")
    assert summarize_deals(file.getvalue(), columns={"currency": ""})[0][2:4] == (5, "USD")


def test_a_long_note_full_of_another_separator_is_only_a_note():
    text = CLEAN.replace("date\n", "date,note\n").replace("-20\n", "-20," + "ab;" * 60_000 + "\n")
    assert summarize_deals(text.encode()) == summarize_deals(CLEAN.encode())
