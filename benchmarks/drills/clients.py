"""Drills in which the fault is other clients. They use a second campaign, while the steady traffic goes on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import urllib3

from benchmarks.drills.site import SECOND_SLUG, Site
from harness.slow_clients import hold_downloads, hold_posts
from harness.stack import wait_until
from harness.web import DESKTOP, WebVisitor

SLOW_CLIENT_COUNT = 200
MAX_BURST_SHARE = 0.05  # of a burst's requests that may count as visitors
UNLISTED_PROXY, BURST_ADDRESS = "198.51.100.1", "203.0.113.99"


@contextmanager
def hold_slow_clients(site: Site) -> Iterator[None]:
    path = WebVisitor(site.url, SECOND_SLUG).open().submit("slow@example.com")
    with (
        hold_downloads(site.port, path, SLOW_CLIENT_COUNT),
        hold_posts(site.port, f"/{SECOND_SLUG}/", SLOW_CLIENT_COUNT),
    ):
        yield


@contextmanager
def submit_through_proxies(site: Site, person_count: int = 450) -> Iterator[None]:
    """`person_count` people submit through a proxy on loopback, and as many through one that is not listed."""

    def submit_form(number: int) -> None:
        visitor = WebVisitor(site.url, SECOND_SLUG)
        address = f"198.18.{number // 250}.{number % 250 + 1}"
        visitor.headers["X-Forwarded-For"] = f"{address}, {UNLISTED_PROXY}" if number % 2 else address
        assert visitor.open().post(f"spike{number}@example.com").status == 303

    with ThreadPoolExecutor(2) as executor:
        list(executor.map(submit_form, range(2 * person_count)))
    statuses = site.fetch_rows("SELECT status, count(*) FROM leads_lead WHERE email LIKE 'spike%' GROUP BY status")
    assert statuses == [("accepted", 2 * person_count)], f"The spike's leads are {statuses}."
    yield


@contextmanager
def send_cookieless_burst(site: Site, request_count: int = 10_000) -> Iterator[None]:
    def count_visitors() -> int:
        return sum(variant["visitors"] for variant in site.get_stats(SECOND_SLUG)["variants"])

    baseline, headers = count_visitors(), {"User-Agent": DESKTOP, "X-Forwarded-For": BURST_ADDRESS}
    with urllib3.HTTPConnectionPool("127.0.0.1", site.port, timeout=60) as pool:
        for _ in range(request_count):
            assert pool.request("GET", f"/{SECOND_SLUG}/", headers=headers).status == 200
    yield
    site.wait_for_workers()
    wait_until(lambda: count_visitors() - baseline <= MAX_BURST_SHARE * request_count)
