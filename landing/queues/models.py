from datetime import timedelta

from django.db import models
from django.utils import timezone


class Experiment(models.Model):
    """The last snapshot of what `serve_queues` has learned: for the dashboard, and for a Redis that was emptied."""

    name = models.TextField(unique=True)  # the Redis server, the event queue and the learner
    title = models.TextField()
    state = models.JSONField(default=dict)
    counts = models.JSONField(default=dict)
    report = models.JSONField(default=dict)
    seen_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    @property
    def is_running(self) -> bool:
        return timezone.now() - self.seen_at < timedelta(seconds=30)
