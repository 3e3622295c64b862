"""The periodic tasks share the machine with the pages, so each should use a small part of its interval."""

import time

from django.conf import settings

from benchmarks.scale.features.timer import Timer
from benchmarks.scale.report import format_duration
from landing.core.celery import app

MAX_SHARE_OF_INTERVAL = 0.1
MIN_REPORTED_SECONDS = 0.05


def measure_periodic_tasks(timer: Timer) -> None:
    assert not settings.MANAGED_HTTPS  # Otherwise a task would look up host names.
    app.loader.import_default_modules()
    app.finalize()
    for name, entry in app.conf.beat_schedule.items():
        times = []
        for _ in range(2):  # The first run imports modules, and may find a backlog.
            start_time = time.perf_counter()
            app.tasks[name]()
            times.append(time.perf_counter() - start_time)
        if min(times) > MIN_REPORTED_SECONDS:
            limit = MAX_SHARE_OF_INTERVAL * entry["schedule"].seconds
            timer.report.add_duration(f"task: {name.rpartition('.')[2]}", min(times), limit, format_duration(times[0]))
