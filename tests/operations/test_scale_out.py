"""Each role alone, with a data directory of its own, sharing only PostgreSQL, Redis and the file storage."""

import json
from contextlib import ExitStack

import psycopg
import pytest

from harness import postgres
from harness.avenir import run_redis_server
from harness.stack import Stack, find_free_port, wait_until
from harness.web import WebVisitor
from landing.core import redis_store


@pytest.fixture(scope="module")
def server():
    with postgres.run_server(find_free_port()) as url:
        yield url


def get_totals(stack):
    variants = stack.get_stats()["variants"]
    return [sum(variant[name] for variant in variants) for name in ("visitors", "leads", "downloads")]


def test_two_web_servers_and_two_workers_count_exactly_though_one_is_killed_mid_batch(server, tmp_path):
    with ExitStack() as running:
        redis, database = running.enter_context(run_redis_server()), postgres.create_database(server)
        files = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": str(tmp_path)}}
        shared = {"REDIS_URL": f"redis://127.0.0.1:{redis.port}", "LEADGEN_STORAGE": json.dumps(files)}

        def create_machine(name):
            return Stack(tmp_path / name, DATABASE_URL=database, PGAPPNAME=name, **shared)

        assert "Password" in create_machine("setup").run_command("prepare").stdout
        others = {
            name: create_machine(name).spawn_command("run", name.rstrip("12"))
            for name in ("worker1", "worker2", "scheduler")
        }
        one, two = create_machine("web1"), create_machine("web2")
        for process in others.values():
            running.callback(process.kill)
        for web in (one, two):
            running.callback(web.start(command=("run", "web")).stop)

        def send_visitors(numbers):
            for number in numbers:
                visitor = WebVisitor(one.url).open()
                first, visitor.url = visitor.variant, two.url
                assert visitor.open().variant == first
                if number % 10 == 0:
                    link, visitor.url = visitor.submit(f"{number}@example.com"), one.url
                    assert visitor.request("GET", link).data.startswith(b"%PDF")

        send_visitors(range(150))
        wait_until(lambda: get_totals(one) == [150, 15, 15])

        # With the AggregateVersion rows locked, the worker that takes the next visits stops in the middle of its batch.
        with psycopg.connect(database) as blocker, psycopg.connect(database, autocommit=True) as watcher:
            blocker.execute("SELECT * FROM rewards_aggregateversion FOR UPDATE")
            send_visitors(range(151, 160))
            blocked = "SELECT application_name FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
            others[wait_until(lambda: watcher.execute(blocked).fetchone())[0]].kill()
            assert redis.xpending(redis_store.VISIT_STREAM, redis_store.VISIT_CONSUMER_GROUP)["pending"]
        send_visitors(range(160, 301))
        wait_until(lambda: get_totals(two) == [300, 30, 30])
        one.run_command("rebuild", "--check")
        assert [path.name for path in one.home.iterdir()] == ["up.log"]


@pytest.mark.slow
def test_a_site_moves_from_sqlite_to_postgres_with_its_links(server, tmp_path):
    with Stack(tmp_path, DATABASE_URL="") as old:
        visitor = WebVisitor(old.url).open()
        link = visitor.submit("zoë@example.com")
        wait_until(lambda: get_totals(old) == [1, 1, 0])
    new = Stack(tmp_path, DATABASE_URL=postgres.create_database(server))
    new.run_command("copy_from_sqlite")
    assert "in use already" in new.run_command("copy_from_sqlite", check=False).stderr
    with new:
        visitor.url = new.url
        assert visitor.request("GET", link).status == 200
        WebVisitor(new.url).open().submit("bo@example.com")
        wait_until(lambda: get_totals(new) == [2, 2, 1])
        assert "zoë@example.com" in new.run_command("export_leads", "whitepaper").stdout
