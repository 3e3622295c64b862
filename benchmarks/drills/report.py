"""Run the drills at full length, and print their table."""

from collections.abc import Sequence

from benchmarks.drills import audit
from benchmarks.drills.drills import Drill
from benchmarks.drills.runner import run_drill
from benchmarks.drills.site import Site
from benchmarks.drills.traffic import VisitRecord
from harness.stack import wait_until
from landing.delivery.dispatcher import LEASE_DURATION

MAX_PAGE_SECONDS = 0.25  # seconds that a page may take while Redis or the workers are down
BASELINE_SECONDS = 3  # seconds of traffic before each fault, and after the recovery

HEADINGS = ("fault", "pages", "not served", "slowest", "thanked", "refused", "visits lost", "recovery", "result")


def run_drills(site: Site, drills: Sequence[Drill], seconds: float, rate: float) -> list[str]:
    print(f"{rate:g} visitors a second; each fault lasts {seconds:g} s.\n")
    print(f"| {' | '.join(HEADINGS)} |\n{'|---' * len(HEADINGS)}|", flush=True)
    records: list[VisitRecord] = []
    problems = []
    for drill in drills:
        outcome = run_drill(site, drill, records, seconds, BASELINE_SECONDS, rate)
        drill_records, drill_problems = outcome.records, [*outcome.problems, *audit.check_totals(site, records)]
        slowest = max(record.seconds for record in drill_records)
        if slowest > MAX_PAGE_SECONDS and not (drill.stops_pages or drill.stops_writes):
            drill_problems.append(f"A page took longer than {MAX_PAGE_SECONDS * 1000:.0f} ms.")
        cells = [
            drill.name,
            f"{len(drill_records):,}",
            f"{sum(not record.visitor for record in drill_records):,}",
            f"{slowest * 1000:,.0f} ms",
            f"{sum(record.thanked for record in drill_records):,}",
            f"{sum(record.refusals for record in drill_records):,}",
            f"{len(outcome.lost):,}",
            f"{outcome.recovery:.1f} s",
            "FAILED" if drill_problems else "passed",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
        problems += [f"{drill.name}: {problem}" for problem in drill_problems]

    thanked = {record.email for record in records if record.thanked}
    wait_until(lambda: audit.count_webhook_posts(site).keys() == thanked, LEASE_DURATION.total_seconds() + 60)
    repeats = audit.count_webhook_posts(site).total() - len(thanked)
    print(f"\nThe webhook got all {len(thanked):,} leads, {repeats} of them twice.")
    print("\n".join(problems) or "Every drill passed.")
    return problems
