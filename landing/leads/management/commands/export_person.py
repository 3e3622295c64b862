from typing import Any

from django.core.management.base import CommandParser

from landing.core.commands import Command as Base
from landing.leads import privacy


class Command(Base):
    help = "Print as JSON everything that is kept about one person, in all campaigns."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", type=privacy.parse_email_address)

    def handle(self, email: str, **options: Any) -> None:
        self.stdout.write(privacy.export_person_json(email))
