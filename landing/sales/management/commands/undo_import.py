from typing import Any

from django.core.management.base import CommandError, CommandParser

from landing.core import commands
from landing.sales import rollback


class Command(commands.Command):
    help = "Take back an import of sales or contacts. The deals that it corrected are as they were before."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", type=int, help="as the import printed it, and as the admin lists it")

    def handle(self, number: int, **options: Any) -> None:
        try:
            self.stdout.write(rollback.undo_import(number))
        except rollback.UndoError as error:
            raise CommandError(error) from error
