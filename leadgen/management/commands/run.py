from typing import Any

from django.core.management.base import CommandParser

from landing.core.commands import Command as Base
from leadgen.launcher import roles


class Command(Base):
    help = "Run one role in the foreground. Any number of each may run, on any number of machines."

    def add_arguments(self, parser: CommandParser) -> None:
        choice = parser.add_subparsers(dest="role", required=True)
        roles.add_web_arguments(choice.add_parser("web", help="the pages, the admin and the API"))
        choice.add_parser("worker", help="the Celery worker that counts visits and rewards, and publishes weights")
        choice.add_parser("chores", help="the Celery worker that sends mail and webhooks, and sweeps")
        choice.add_parser("scheduler", help="Celery's schedule, which keeps both workers going")
        choice.add_parser("jobs", help="the RQ worker, for imports, exports, simulations and rebuilds")

    def handle(self, role: str, **options: Any) -> None:
        if role == "web":
            roles.run_web(options["host"], options["port"], options["web_workers"])
        else:
            roles.BACKGROUND_ROLES[role]()
