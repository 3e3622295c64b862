"""The Celery app. Each Django app's tasks.py schedules its own tasks with `periodic_task`."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps

from celery import Celery, current_task
from celery.schedules import schedule
from django.db import close_old_connections

from landing.core import clock

MIN_SWEEP_SECONDS = 60  # A task with this interval or more is a sweep: it deletes by age, and can skip a run.

app = Celery("leadgen")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def periodic_task(seconds: float) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Register a function as a Celery task, named by its dotted path, that runs every `seconds`."""

    def register_task(function: Callable[[], None]) -> Callable[[], None]:
        @wraps(function)
        def run_task() -> None:
            if current_task and not current_task.request.called_directly:
                close_old_connections()  # as before a web request
            if seconds < MIN_SWEEP_SECONDS or not clock.is_system_clock_ahead():
                function()

        task: Callable[[], None] = app.task(run_task)
        interval = schedule(seconds, nowfun=_get_monotonic_datetime)
        name = f"{function.__module__}.{function.__name__}"
        # `expires` keeps a worker that was down from repeating every run that it missed.
        app.add_periodic_task(interval, app.signature(name), name=name, expires=max(seconds, 30))
        return task

    return register_task


def _get_monotonic_datetime() -> datetime:
    """The scheduler uses only differences. On the system clock, a step back would stop it for as long."""
    return datetime.fromtimestamp(time.monotonic(), UTC)
