"""Notices that the workers are down. It runs in each web process, and needs neither a worker nor Redis."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from django.db import connection
from redis import RedisError

from landing.alerts import services
from landing.alerts.models import Alert
from landing.core import clock, redis_store
from landing.jobs.models import Job

logger = logging.getLogger(__name__)

ROLES = ("worker", "chores")  # those that record a heartbeat, whenever the scheduler tells them to
HEARTBEAT_SECONDS = 15
TIMEOUT_SECONDS = 180  # longer than a restart or an upgrade


def record_heartbeat(role: str) -> None:
    redis_store.get_client().hset(redis_store.HEARTBEATS, role, str(clock.get_timestamp()))


def get_heartbeats() -> dict[str, float]:
    heartbeats: Any = redis_store.get_client().hgetall(redis_store.HEARTBEATS)
    return {role: float(at) for role, at in heartbeats.items()}


class Watchdog:
    """Times the changes of each heartbeat on this process's monotonic clock, so clock steps cause no alarm."""

    def __init__(self, monotonic_now: float) -> None:
        self._started_at = self._jobs_moved_at = monotonic_now
        self._heartbeats: dict[str, float] | None = None
        self._changed_at: dict[str, float] = {}

    def check_workers(self, monotonic_now: float) -> None:
        causes = []
        if not self._read_heartbeats(monotonic_now):
            causes.append("Redis does not answer.")
        silent = [r for r in ROLES if monotonic_now - self._changed_at.get(r, self._started_at) > TIMEOUT_SECONDS]
        if not _is_job_queue_stalled():
            self._jobs_moved_at = monotonic_now
        elif monotonic_now - self._jobs_moved_at > TIMEOUT_SECONDS:
            silent.append("jobs")
        # A process that has just started must not end the alert before it has seen every heartbeat.
        if not silent and len(self._changed_at) < len(ROLES):
            return
        detail = [
            f"Not running for over {TIMEOUT_SECONDS // 60} minutes: {', '.join(silent)}.",
            *causes,
            "Pages are served and leads are stored, but deliveries, reports or jobs wait. Restart leadgen.",
        ]
        titles = "The workers are down", " ".join(detail), "The workers are running again"
        conditions = [services.Condition(Alert.Kind.WORKERS, "", *titles, "/admin/status/#workers")] if silent else []
        services.update_alerts([Alert.Kind.WORKERS], conditions, clock.get_datetime())
        if silent:
            services.send_due_notifications()

    def _read_heartbeats(self, monotonic_now: float) -> bool:
        with suppress(RedisError):
            previous, self._heartbeats = self._heartbeats, get_heartbeats()
            for role, at in self._heartbeats.items():
                if previous is not None and previous.get(role) != at:
                    self._changed_at[role] = monotonic_now
            return True
        return False


def _is_job_queue_stalled() -> bool:
    """A job that waits behind a running one is no fault."""
    return set(Job.objects.filter(state__in=Job.UNFINISHED).values_list("state", flat=True)) == {Job.State.QUEUED}


def start_watchdog() -> None:
    threading.Thread(target=_run_watchdog, name="watchdog", daemon=True).start()


def _run_watchdog() -> None:
    watchdog = Watchdog(time.monotonic())
    while True:
        time.sleep(HEARTBEAT_SECONDS)
        try:
            watchdog.check_workers(time.monotonic())
        except Exception as error:
            logger.warning("The workers could not be checked: %r", error)
        finally:
            connection.close()
