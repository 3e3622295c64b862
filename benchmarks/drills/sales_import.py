"""The drill of the RQ worker: a sales file goes in through the admin, and the worker dies with part of it stored."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

import urllib3

from benchmarks.drills.faults import kill_roles
from benchmarks.drills.site import Site
from benchmarks.drills.traffic import TIMEOUT_SECONDS
from harness.stack import wait_until

SALE_COUNT = 6000


@contextmanager
def kill_worker_during_import(site: Site) -> Iterator[None]:
    rows = "".join(
        f"{number},visitor{number}@example.com,{number}.00,2025-06-01\n" for number in range(1, SALE_COUNT + 1)
    )
    headers = site.sign_in("admin", site.password)
    token = {"csrfmiddlewaretoken": re.search(r"csrftoken=(\w+)", headers["Cookie"])[1]}

    def post(path: str, **fields: object) -> str:
        response = urllib3.request("POST", site.url + path, fields=token | fields, headers=headers, retries=False)
        return response.headers["Location"]

    form = post("/admin/sales/upload/", file=("sales.csv", f"id,email,amount,date\n{rows}"))
    post(form, currency="USD", time_zone="UTC")
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not _count_sales(site) and time.monotonic() < deadline:
        time.sleep(0.01)
    with kill_roles("jobs")(site):
        assert 0 < _count_sales(site) < SALE_COUNT, "The worker was not in the middle of the import."
        yield


def check_import(site: Site) -> Iterator[str]:
    ended = wait_until(
        lambda: site.fetch_rows("SELECT state, attempts FROM jobs_job WHERE state IN ('done', 'failed')"), 300
    )
    if ended != [("done", 2)]:
        yield f"The job's state and attempts are {ended}."
    if _count_sales(site) != SALE_COUNT:
        yield f"{_count_sales(site)} sales are stored of a file of {SALE_COUNT}."


def _count_sales(site: Site) -> int:
    return site.fetch_rows("SELECT count(*) FROM sales_sale")[0][0]
