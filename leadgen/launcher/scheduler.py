"""Celery's scheduler, which keeps its state in memory."""

from celery import beat


class Scheduler(beat.Scheduler):  # type: ignore[misc]
    def adjust(self, n: float, drift: float = 0) -> float:
        """By default it wakes 10 ms before each task is due, and then polls in a busy loop."""
        return n
