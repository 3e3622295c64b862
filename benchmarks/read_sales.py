"""CPU time to read a sales file. Run `python -m benchmarks.read_sales`."""

import io
import os
import random
from datetime import UTC, datetime, timedelta

import xlsxwriter

from landing.sales.parsers import ParseOptions, parse_sales

ISO = "%Y-%m-%d %H:%M:%S"
CASES = [  # Format, rows, date spelling, amount spelling, whether there are ids.
    ("CSV", 100_000, ISO, "{:.2f}", True),
    ("CSV", 100_000, "%m/%d/%Y %I:%M %p", "${:,.2f}", True),
    ("CSV", 100_000, "%a, %d %b %Y %H:%M:%S -0500", "${:,.2f}", False),
    ("XLSX", 100_000, ISO, "{:.2f}", True),
    ("CSV", 1_000_000, ISO, "{:.2f}", True),
]


def make_file(kind: str, row_count: int, date_format: str, amount_format: str, has_ids: bool) -> bytes:
    rng = random.Random(0)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    rows = [["id" if has_ids else "note", "email", "amount", "date", "status"]]
    for number in range(row_count):
        at = start + timedelta(seconds=rng.randrange(90_000_000))
        amount = amount_format.format(rng.randrange(10**6) / 100)
        rows.append([str(number), f"buyer{number}@example.com", amount, at.strftime(date_format), "Closed Won"])
    if kind == "CSV":
        return "\n".join(map(";".join, rows)).encode()
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def main() -> None:
    for case in CASES:
        data = make_file(*case)
        before = sum(os.times()[:4])  # With child processes, in which workbooks are opened.
        row_count = len(parse_sales(data, ParseOptions()).deals)
        print(case, f"{row_count:,} deals in {sum(os.times()[:4]) - before:.1f} s")


if __name__ == "__main__":
    main()
