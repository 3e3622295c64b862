"""The faults. Each holds for as long as it is entered, and leaves the recovery to the product."""

import resource
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import psutil
import psycopg

from benchmarks.drills.site import Site
from harness.stack import wait_until
from landing.core import redis_store

Fault = Callable[[Site], AbstractContextManager[None]]


@contextmanager
def _suspend_process(process: psutil.Process) -> Iterator[None]:
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def kill_roles(*roles: str) -> Fault:
    @contextmanager
    def inject_fault(site: Site) -> Iterator[None]:
        with _suspend_process(psutil.Process(site.process.pid)):  # Or `up` would end the outage within a second.
            site.kill_roles(*roles)
            yield

    return inject_fault


def suspend_redis(site: Site) -> AbstractContextManager[None]:
    return _suspend_process(site.list_processes("redis")[0])


@contextmanager
def flush_redis(site: Site) -> Iterator[None]:
    site.redis.flushall()
    yield


@contextmanager
def flush_redis_backlog(site: Site) -> Iterator[None]:
    """The worst moment to empty Redis: when it holds many visits, some of whose leads are stored already."""
    with kill_roles("worker")(site):
        yield
        site.redis.flushall()


@contextmanager
def duplicate_tasks(site: Site) -> Iterator[None]:
    """Repeat every message to a worker and every batch of visits, with a second set of workers to race the first."""
    seen: set[str] = set()
    ended = threading.Event()

    def repeat_commands() -> None:
        with site.redis.monitor() as monitor:
            while not ended.is_set():  # The schedule keeps commands coming.
                command = monitor.next_command()["command"]
                if (
                    command.startswith(("LPUSH ", "RPUSH ", f"XADD {redis_store.VISIT_STREAM} "))
                    and command not in seen
                ):
                    seen.add(command)
                    site.redis.execute_command(*command.split(" ", 4 if command.startswith("XADD") else 2))

    with ExitStack() as stack:
        for role in ("worker", "chores"):
            stack.callback(stack.enter_context(site.spawn_command("run", role)).terminate)
        (repeater := threading.Thread(target=repeat_commands, daemon=True)).start()
        stack.callback(repeater.join)
        stack.callback(ended.set)
        yield
    assert {command.split()[1] for command in seen} >= {"counting", "chores", redis_store.VISIT_STREAM}, (
        "Nothing was doubled."
    )


@contextmanager
def lock_database(site: Site) -> Iterator[None]:
    with site.connect_database() as database:
        if site.postgres_url:
            tables = database.execute("SELECT string_agg(tablename, ', ') FROM pg_tables WHERE schemaname = 'public'")
            statement = f"BEGIN; LOCK TABLE {tables.fetchone()[0]} IN EXCLUSIVE MODE NOWAIT"
            wait_until(lambda: _try_lock_tables(database, statement))
        else:
            database.execute("BEGIN EXCLUSIVE")
        yield


def _try_lock_tables(database: psycopg.Connection, statement: str) -> bool:
    """All at once or none, since waiting for one table while holding another would deadlock with the site."""
    try:
        database.execute(statement)
    except psycopg.errors.LockNotAvailable:
        database.execute("ROLLBACK")
        return False
    return True


@contextmanager
def drop_connections(site: Site) -> Iterator[None]:
    """As a restart or a failover of PostgreSQL does."""
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    assert site.fetch_rows(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
    yield


@contextmanager
def fill_disk(site: Site) -> Iterator[None]:
    """A file-size limit of nothing fails every write of the site's processes, and leaves the machine's disk alone."""
    up = psutil.Process(site.process.pid)
    soft_limit, hard = up.rlimit(resource.RLIMIT_FSIZE)

    def set_size_limit(size: int) -> None:
        up.rlimit(resource.RLIMIT_FSIZE, (size, hard))
        for process in site.list_processes():
            with suppress(psutil.NoSuchProcess):
                process.rlimit(resource.RLIMIT_FSIZE, (size, hard))

    set_size_limit(0)
    try:
        yield
    finally:
        set_size_limit(soft_limit)


@contextmanager
def kill_launcher(site: Site) -> Iterator[None]:
    site.process.kill()
    site.process.wait()
    try:
        yield
    finally:
        site.restart_launcher()
