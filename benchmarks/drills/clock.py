"""Steps of the system clock, as libfaketime shows them to the site's processes alone."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.drills.faults import Fault
from benchmarks.drills.site import Site, format_sql_time

LIBRARY = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)  # Debian's package libfaketime
CACHE_SECONDS = 1
STEP_SECONDS = CACHE_SECONDS + 1.2  # until each process has read a new offset; libfaketime counts whole seconds

# libfaketime 0.9.10 breaks clock_nanosleep on the monotonic clock, which time.sleep calls.
_SITECUSTOMIZE = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


def restart_with_fake_clock(site: Site) -> None:
    assert LIBRARY, "The clock drills need libfaketime."
    if "LD_PRELOAD" in site.environment:
        return
    (directory := site.home / "faketime").mkdir()
    (directory / "sitecustomize.py").write_text(_SITECUSTOMIZE)
    _write_offset(site, 0)
    site.stop()
    site.environment |= {
        "LD_PRELOAD": str(LIBRARY),
        "PYTHONPATH": str(directory),
        "FAKETIME_TIMESTAMP_FILE": str(directory / "offset"),
        "FAKETIME_CACHE_DURATION": str(CACHE_SECONDS),
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # That fix breaks timed waits on the monotonic clock, which the GIL uses.
    }
    site.start()
    site.wait_for_workers()


def step_clock(seconds: int, *, is_corrected: bool) -> Fault:
    @contextmanager
    def inject_fault(site: Site) -> Iterator[None]:
        _write_offset(site, seconds)
        time.sleep(STEP_SECONDS)
        assert abs(site.redis.time()[0] - time.time() - seconds) < 60, "The clock did not step."
        yield
        if is_corrected:
            _write_offset(site, 0)
            time.sleep(STEP_SECONDS)

    return inject_fault


def check_timestamps(site: Site) -> Iterator[str]:
    """A row that is dated in the future is hidden from date ranges, or never becomes due."""
    for table, condition in [
        ("rewards_visit", f"at > {time.time() + 60}"),
        ("rewards_reward", f"at > {time.time() + 60}"),
        ("leads_lead", f"created_at > {format_sql_time(60)}"),
        ("delivery_delivery", f"state = 'waiting' AND due_at > {format_sql_time(3600)}"),
    ]:
        if site.fetch_rows(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1"):
            yield f"{table} has rows that are dated in the future."


def _write_offset(site: Site, seconds: int) -> None:
    (temporary_file := site.home / "faketime/next").write_text(f"{seconds:+}")
    temporary_file.replace(site.home / "faketime/offset")
