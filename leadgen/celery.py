"""The entry point of the Celery processes. Importing `leadgen` selects the settings module."""

from landing.core.celery import app

__all__ = ["app"]
