"""`up` as an operator meets it. test_drills.py kills each of its parts, and `up` itself."""

import psutil
import pytest

from benchmarks.drills import audit
from benchmarks.drills.site import SLUG, Site
from harness.stack import wait_until
from harness.web import WebVisitor


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("launcher")) as site:
        yield site


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def get_counts_by_variant(site):
    variants = site.get_stats()["variants"]
    return {each["key"]: [each["visitors"], each["leads"], each["downloads"]] for each in variants}


def get_totals(site):
    return list(map(sum, zip(*get_counts_by_variant(site).values(), strict=True)))


@pytest.mark.slow
def test_a_backup_of_a_running_site_restores_into_an_empty_home(site, tmp_path):
    visitors = [WebVisitor(site.url).open() for _ in range(12)]
    links = [visitor.submit(f"zoë{number}@example.com") for number, visitor in enumerate(visitors[:3])]
    file = visitors[0].request("GET", links[0]).data
    wait_until(lambda: get_totals(site) == [12, 3, 1])
    site.run_command("backup", tmp_path / "backup.tar.gz")
    assert "has a database already" in site.run_command("restore", tmp_path / "backup.tar.gz", check=False).stderr

    copy = Site(tmp_path / "copy")
    copy.run_command("restore", tmp_path / "backup.tar.gz")
    for table in (
        "leads_lead",
        "leads_download",
        "rewards_visit",
        "rewards_visitaggregate",
        "campaigns_revision",
        "auth_user",
    ):
        assert copy.fetch_rows(f"SELECT * FROM {table}") == site.fetch_rows(f"SELECT * FROM {table}") != []
    with copy:
        assert get_counts_by_variant(copy) == get_counts_by_variant(site)
        visitors[0].url = visitors[-1].url = copy.url
        assert visitors[0].request("GET", links[0]).data == file
        visitors[-1].submit("late@example.com")  # a form that was open before the backup
        wait_until(lambda: get_totals(copy) == [12, 4, 1])
        wait_until(lambda: copy.run_command("rebuild", SLUG, "--check", check=False).returncode == 0)


def test_a_first_start_logs_nothing_alarming(site):
    wait_until(lambda: site.redis.exists("leadgen:weights"))
    assert "WARN" not in site.log.read_text().upper()
    assert "Redis" in (site.home / "redis/redis.log").read_text()


def test_a_second_up_on_one_home_is_refused(site):
    assert "running on" in site.run_command("up", "--port", site.port, check=False).stderr
    assert site.is_ready()


def test_a_part_whose_parent_process_dies_is_replaced_whole(site):
    parent, *children = site.list_processes("web")
    assert children
    parent.kill()
    wait_until(lambda: all(map(is_gone, children)) and site.is_ready())


def test_sigterm_stops_every_process_and_keeps_the_last_visits(site):
    processes, before = site.list_processes(), len(audit.get_counted_visitors(site))
    for _ in range(5):
        WebVisitor(site.url).open()
    assert site.stop() == 0
    wait_until(lambda: all(map(is_gone, processes)))
    site.start()
    wait_until(lambda: len(audit.get_counted_visitors(site)) == before + 5)
