"""Requests to run a periodic task ahead of its schedule. A background thread sends them, so no request waits."""

import time

lazy from landing.core.celery import app

MIN_INTERVAL_SECONDS = 2  # between requests for one task, so that a stream of submits does not occupy a core

_scheduled_tasks: set[str] = set()
_next_times: dict[str, float] = {}  # by task name, on the monotonic clock


def schedule_task(name: str) -> None:
    """Run the periodic task `name` now. Call it after the commit that gives the task its work."""
    _scheduled_tasks.add(name)


def pop_scheduled_tasks() -> list[str]:
    """A task that was returned less than MIN_INTERVAL_SECONDS ago stays scheduled."""
    now = time.monotonic()
    names = [name for name in _scheduled_tasks.copy() if _next_times.get(name, now) <= now]
    _scheduled_tasks.difference_update(names)
    _next_times.update(dict.fromkeys(names, now + MIN_INTERVAL_SECONDS))
    return names


def send_tasks(names: list[str]) -> None:
    for name in names:
        app.send_task(name, expires=30)
