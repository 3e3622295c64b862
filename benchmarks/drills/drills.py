"""Each drill: its fault, and what docs/faults.md allows that fault to cost."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from benchmarks.drills import clients, clock, faults, sales_import
from benchmarks.drills.site import Site


@dataclass(frozen=True)
class Drill:
    name: str
    fault: faults.Fault
    test_seconds: float = 0.5  # the fault's duration in the tests: longer than the timeout that it exercises
    stops_pages: bool = False
    loses_visits: bool = False
    stops_writes: bool = False
    needs_postgres: bool = False
    prepare: Callable[[Site], None] = lambda site: None
    check: Callable[[Site], Iterable[str]] = lambda site: ()  # what else is wrong afterwards


DRILLS = {
    "web": Drill("kill -9 the web server", faults.kill_roles("web"), stops_pages=True, loses_visits=True),
    "celery": Drill("kill -9 the Celery workers", faults.kill_roles("worker", "chores", "scheduler")),
    "redis": Drill("kill -9 Redis", faults.kill_roles("redis"), loses_visits=True),
    "freeze": Drill("freeze Redis", faults.suspend_redis, test_seconds=2.5),
    "empty": Drill("empty Redis", faults.flush_redis, loses_visits=True),
    "backlog": Drill("empty Redis while visits wait in it", faults.flush_redis_backlog, loses_visits=True),
    "twice": Drill("deliver every task twice", faults.duplicate_tasks, test_seconds=3),
    "lock": Drill("lock the database", faults.lock_database, test_seconds=4.5, stops_writes=True),
    "drop": Drill("drop every database connection", faults.drop_connections, stops_writes=True, needs_postgres=True),
    "disk": Drill("fill the disk", faults.fill_disk, test_seconds=2.5, stops_writes=True),
    "import": Drill(
        "kill -9 the RQ worker mid-import", sales_import.kill_worker_during_import, check=sales_import.check_import
    ),
    "up": Drill("kill -9 `up`, and start it again", faults.kill_launcher, stops_pages=True),
    "slow": Drill("200 slow downloads and 200 stalled submits", clients.hold_slow_clients),
    "proxy": Drill("450 people submit through each of two proxies", clients.submit_through_proxies),
    "burst": Drill("10,000 pages for one address, with no cookie", clients.send_cookieless_burst),
    # Last, because the site keeps running under libfaketime.
    "ahead": Drill(
        "the clock is a year ahead",
        clock.step_clock(365 * 86_400, is_corrected=True),
        test_seconds=2,
        prepare=clock.restart_with_fake_clock,
        check=clock.check_timestamps,
    ),
    "back": Drill(
        "the clock steps back an hour",
        clock.step_clock(-3600, is_corrected=False),
        prepare=clock.restart_with_fake_clock,
    ),
}
