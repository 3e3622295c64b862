"""The base class of the management commands."""

from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError
from django.dispatch import Signal
from redis import RedisError

command_finished = Signal()  # with `name` and `options`, after a command has succeeded


class Command(BaseCommand):
    """Skips Django's system checks, which import the whole admin, and reports an unavailable service in one line."""

    requires_system_checks: Any = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            output = super().execute(*args, **options)
            command_finished.send(type(self), name=type(self).__module__.rpartition(".")[2], options=options)
            return output
        except RedisError as error:
            raise CommandError(
                f"Redis does not answer. Is `up` running on {settings.DATA_DIRECTORY}? ({error})"
            ) from error
        except DatabaseError as error:
            raise CommandError(
                f"The database failed. Has `up` or `migrate` run on {settings.DATA_DIRECTORY}? ({error})"
            ) from error
