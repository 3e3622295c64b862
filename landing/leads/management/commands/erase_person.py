from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.core.commands import Command as Base
from landing.leads import privacy


class Command(Base):
    help = "Erase one person from all campaigns, for good. The anonymous counts stay."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", type=privacy.parse_email_address)
        parser.add_argument("--yes", action="store_true", help="do it; without this, only say what there is")

    def handle(self, email: str, yes: bool, **options: Any) -> None:
        record_counts = privacy.count_person_records(email)
        found = ", ".join(f"{name}: {count:,}" for name, count in record_counts.items()) or "nothing"
        if not yes:
            raise CommandError(f"Found {found}. Nothing was erased: add --yes to do it.")
        privacy.erase_person(email)
        self.stdout.write(f"Erased {found}.")
