"""Time the import commands on a running site, while a visitor keeps sending its form.

    python -m benchmarks.import_sales [ROWS ...]

The default is 100,000 rows and then 1,000,000. Each size gets a new site, with a lead for every second row.
With DATABASE_URL it makes its databases on that PostgreSQL server.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from itertools import count
from pathlib import Path
from statistics import median

import psutil
import xlsxwriter

from benchmarks import leads
from benchmarks.scale.report import format_duration
from harness.stack import Stack
from harness.web import WebVisitor

TARGET_SECONDS = 30  # seconds for 100,000 rows
_visitors = count()


def generate_deals(row_count: int, refunds: bool = False) -> Iterator[list[str]]:
    """Yield rows in random buyer order, as in a real file. With `refunds`, one deal in ten has one."""
    rng = random.Random(0)
    yield ["id", "email", "amount", "refunded", "date", "status"]
    for number, buyer in enumerate(rng.sample(range(row_count), row_count)):
        at = leads.START + timedelta(seconds=30 * buyer, days=rng.uniform(1, 90))
        amount, refund = f"{rng.uniform(10, 5000):.2f}", "5" if refunds and number % 10 == 0 else "0"
        yield [f"d{number}", leads.build_address(buyer), amount, refund, f"{at:%Y-%m-%d %H:%M:%S}", "Won"]


def write_file(path: Path, rows: Iterator[list[str]]) -> Path:
    if path.suffix == ".csv":
        with path.open("w") as file:
            file.writelines(",".join(row) + "\n" for row in rows)
    else:
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def submit_until_done(site: Stack, command: subprocess.Popen[bytes]) -> list[float]:
    times = []
    while command.returncode is None:
        visitor, started_at = WebVisitor(site.url).open(), time.perf_counter()
        assert visitor.post(f"visitor{next(_visitors)}@example.com").status == 303
        times.append(time.perf_counter() - started_at)
        time.sleep(0.2)
    return times


def measure_command(site: Stack, rows: int, label: str, *arguments: object, target: bool = False) -> str:
    """Print a row of the table, and return what the command printed."""
    started_at, cpu_seconds, memory = time.perf_counter(), sum(os.times()[2:4]), 0
    program = [sys.executable, "manage.py", *map(str, arguments)]
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen(program, env=site.environment, stdout=subprocess.PIPE) as command,
    ):
        submits, process = pool.submit(submit_until_done, site, command), psutil.Process(command.pid)
        while command.poll() is None:
            with suppress(psutil.Error):
                memory = max(memory, process.memory_info().rss)
            time.sleep(0.02)
        wall_seconds, cpu_seconds = time.perf_counter() - started_at, sum(os.times()[2:4]) - cpu_seconds
        output, times = command.communicate()[0].decode(), submits.result()
    assert command.returncode == 0
    target_result = (
        f"under {TARGET_SECONDS} s: {'met' if wall_seconds < TARGET_SECONDS else 'MISSED'}"
        if target and rows == 100_000
        else ""
    )
    cells = [
        f"{rows:,}",
        label,
        format_duration(wall_seconds),
        format_duration(cpu_seconds),
        f"{memory / 2**20:,.0f} MB",
    ]
    print(
        "|",
        " | ".join([*cells, f"{format_duration(median(times))}, {format_duration(max(times))}", target_result]),
        "|",
        flush=True,
    )
    return output


def run_benchmark(site: Stack, rows: int) -> None:
    site.run_python(f"from benchmarks.leads import seed_leads; seed_leads({rows // 2})")
    first, refunds = (
        write_file(site.home / "a.csv", generate_deals(rows)),
        write_file(site.home / "b.csv", generate_deals(rows, refunds=True)),
    )
    measure_command(site, rows, "dry run", "import_sales", first, "--dry-run")
    totals = json.loads(measure_command(site, rows, "import, CSV", "import_sales", first, "--json", target=True))
    assert totals["sales"] == rows and 0.49 * rows < totals["matched"] <= rows / 2, totals
    assert f"{rows:,} unchanged" in measure_command(site, rows, "the same file again", "import_sales", first)
    assert f"{rows // 10:,} corrected" in measure_command(site, rows, "with a tenth refunded", "import_sales", refunds)
    measure_command(site, rows, "undo the refunds", "undo_import", 3)
    measure_command(site, rows, "undo the import", "undo_import", 1)
    workbook = write_file(site.home / "a.xlsx", generate_deals(rows))
    assert (
        json.loads(measure_command(site, rows, "import, XLSX", "import_sales", workbook, "--json", target=True))
        == totals
    )
    assert f"{rows:,} new" in measure_command(site, rows, "as a contact list", "import_contacts", first)


def main() -> None:
    print("| rows | what | time | processor | peak memory | a submit meanwhile: median, slowest | target |")
    print("|---|---|---|---|---|---|---|")
    for rows in map(int, sys.argv[1:] or [100_000, 1_000_000]):
        with tempfile.TemporaryDirectory() as home, Stack(home) as site:
            run_benchmark(site, rows)


if __name__ == "__main__":
    main()
