"""The test_seconds form of each drill, one after the other on one site. Speed is judged only by the full form."""

from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import pytest

from benchmarks.drills import audit, clients, clock, runner
from benchmarks.drills.drills import DRILLS
from benchmarks.drills.site import run_site
from benchmarks.drills.traffic import VisitRecord
from landing.core import redis_store


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with run_site(tmp_path_factory.mktemp("drills")) as site:
        yield site


@pytest.fixture(scope="module")
def records():
    return []


@contextmanager
def kill_and_expire_heartbeat(site):
    with DRILLS["import"].fault(site):
        site.redis.pexpire(redis_store.get_progress_key(1), 1)  # instead of waiting 15 seconds
        yield


SHORTER_FAULTS = {
    "import": kill_and_expire_heartbeat,
    "proxy": partial(clients.submit_through_proxies, person_count=80),
    "burst": partial(clients.send_cookieless_burst, request_count=1200),
}


SLOW_DRILLS = {"celery", "backlog", "disk", "up", "burst", "ahead", "back"}
CASES = [
    pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW_DRILLS))
    for name, drill in DRILLS.items()
    if not drill.needs_postgres
]


@pytest.mark.parametrize("name", CASES)
def test_drill(site, records, name):
    drill = replace(DRILLS[name], fault=SHORTER_FAULTS.get(name, DRILLS[name].fault))
    if drill.prepare is clock.restart_with_fake_clock and not clock.LIBRARY:
        pytest.skip("libfaketime is not installed.")
    outcome = runner.run_drill(site, drill, records, seconds=drill.test_seconds, baseline_seconds=0.2, rate=20)
    assert outcome.problems == []
    assert any(entry.thanked for entry in outcome.records)
    assert outcome.lost or name != "backlog"
    assert any(entry.refusals for entry in outcome.records) or not drill.stops_writes


def test_totals_agree_with_the_records_of_all_drills(site, records):
    assert records
    assert list(audit.check_totals(site, records)) == []


def test_the_audit_finds_a_missing_lead_and_a_wrong_count(site, records):
    with site.connect_database() as database:
        database.execute("UPDATE rewards_visitaggregate SET count = count + 1")
    problems = " ".join(audit.check_totals(site, [*records, VisitRecord(-1, 0, thanked=True)]))
    assert "1 thanked leads are missing" in problems
    assert "rebuild --check failed" in problems
