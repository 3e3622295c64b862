"""Visits and submits, and how soon they are counted."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, cycle
from statistics import median, quantiles

from redis.client import Pipeline

from benchmarks.scale.report import Report, format_duration
from benchmarks.scale.site import Site
from benchmarks.scale.sizes import LARGE, Size
from harness.stack import wait_until
from harness.web import WebVisitor
from landing.campaigns.models import Campaign, Variant
from landing.core import redis_store
from landing.leads.spam import FAST_SUBMIT_SECONDS
from landing.optimization import weights
from landing.rewards import segments, tokens, visits
from landing.rewards.models import Visit
from landing.serving import threads

PAGE_VIEWS = 200  # a second, in turn over the campaigns, while all have traffic
SUBMITS, SUBMIT_GAP = 1200, 0.02  # seconds between one's answer and the next
REWARDS = 12
BURST = 200_000  # visits

_numbers = count(1)


@contextmanager
def generate_traffic(site: Site, size: Size) -> Iterator[None]:
    stop = threading.Event()

    def open_pages() -> None:
        for slug, due in zip(cycle(size.slugs), count(time.monotonic(), 1 / PAGE_VIEWS)):
            if stop.wait(max(due - time.monotonic(), 0)):
                return
            WebVisitor(site.url, slug).open()

    thread = threading.Thread(target=open_pages)
    thread.start()
    try:
        yield
        assert thread.is_alive(), "A page view failed."
    finally:
        stop.set()
        thread.join()


def _open_pages(site: Site, slugs: list[str]) -> list[WebVisitor]:
    """People who have had the page open for a moment, each on a network of their own, so that none is held as spam."""
    visitors = [WebVisitor(site.url, slug) for slug in slugs]
    for person, number in zip(visitors, _numbers, strict=False):
        person.headers["X-Forwarded-For"] = f"10.{number // 250}.{number % 250}.1"
        person.open()
    time.sleep(FAST_SUBMIT_SECONDS)
    return visitors


def _time_submit(person: WebVisitor) -> float:
    start_time = time.perf_counter()
    assert person.post(f"new{next(_numbers)}@example.com").status == 303
    return time.perf_counter() - start_time


def measure_submits(site: Site, report: Report, state: str) -> None:
    times = []
    for person in _open_pages(site, [LARGE] * SUBMITS):
        times.append(_time_submit(person))
        time.sleep(SUBMIT_GAP)
    details = f"median {format_duration(median(times))}, slowest {format_duration(max(times))}"
    report.add_duration(f"submit p99, {state}", quantiles(times, n=100)[98], 0.05, details)


def measure_reward_latency(site: Site, size: Size, report: Report, state: str) -> None:
    """From the start of a submit until weights that count it are published, plus the web server's longest wait."""
    slugs = [random.choice(size.slugs) if number % 2 else LARGE for number in range(REWARDS)]
    times = []
    for slug, person in zip(slugs, _open_pages(site, slugs), strict=True):
        pk = Campaign.objects.get(slug=slug).pk
        leads, start_time = weights.get_snapshot(pk).leads, time.perf_counter()
        _time_submit(person)
        while weights.get_snapshot(pk).leads == leads:
            assert time.perf_counter() < start_time + 120, "The reward was never counted."
            time.sleep(0.02)
        times.append(time.perf_counter() - start_time + threads.WEIGHTS_INTERVAL_SECONDS)
        time.sleep(random.random() / 2)  # so as not to fall into step with the worker
    report.add_duration(
        f"reward to weights, the slowest, {state}", max(times), 2, f"median {format_duration(median(times))}"
    )


def measure_ingestion(site: Site, size: Size, report: Report) -> None:
    redis, backlog = redis_store.get_client(), _build_backlog(size)
    wait_until(lambda: not redis.xlen(redis_store.VISIT_STREAM))
    stored, cpu_seconds, start_time = Visit.objects.count(), site.get_cpu_seconds("worker"), time.perf_counter()
    backlog.execute()
    wait_until(lambda: not redis.xlen(redis_store.VISIT_STREAM), 600)
    rate, cpu_seconds = BURST / (time.perf_counter() - start_time), site.get_cpu_seconds("worker") - cpu_seconds
    assert Visit.objects.count() == stored + BURST
    details = f"{BURST / cpu_seconds:,.0f} for each second of the worker's CPU time"
    report.add_row("visits a second, one worker", f"{rate:,.0f}", "20,000 or more", rate >= 20_000, details)


def measure_submits_during_backlog(site: Site, size: Size, report: Report) -> None:
    visitors, times = _open_pages(site, [LARGE] * SUBMITS), []
    _build_backlog(size).execute()
    while visitors and redis_store.get_client().xlen(redis_store.VISIT_STREAM):
        times.append(_time_submit(visitors.pop()))
        time.sleep(SUBMIT_GAP)
    details = f"median {format_duration(median(times))}, of {len(times)}"
    report.add_row("the slowest submit while the worker clears a backlog", format_duration(max(times)), details=details)


def _build_backlog(size: Size) -> Pipeline:
    """Visits for the stream, as several web servers would leave them: one here could not serve pages fast enough."""
    revisions = [each.revision for each in Variant.objects.select_related("revision__variant")]
    large = Campaign.objects.get(slug=LARGE).pk
    traffic_weights = [size.campaigns - 1 if each.variant.campaign_id == large else 1 for each in revisions]
    now, pipe = time.time(), redis_store.get_client().pipeline()
    for _ in range(BURST // visits.ENTRY_SIZE):
        shown = random.choices(revisions, traffic_weights, k=visits.ENTRY_SIZE)
        parts = random.choices(segments.ALL, k=visits.ENTRY_SIZE)
        events = [
            visits.VisitEvent(
                each.variant.campaign_id, each.pk, each.action, tokens.generate_visitor_id(now), part, 1 / 3, now
            )
            for each, part in zip(shown, parts, strict=True)
        ]
        pipe.xadd(redis_store.VISIT_STREAM, visits.encode_stream_entry(events))
    return pipe
