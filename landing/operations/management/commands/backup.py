import sqlite3
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from landing.core.commands import Command as Base
from landing.operations.backups import create_backup


class Command(Base):
    help = "Write the database, the files and the secret key to one archive. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("target", type=Path, metavar="FILE", help="for example leadgen.tar.gz")

    def handle(self, target: Path, **options: Any) -> None:
        if settings.HAS_EXTERNAL_DATABASE:
            raise CommandError("DATABASE_URL is set. Back that database up with its own tools, such as pg_dump.")
        try:
            create_backup(target.resolve())
        except (OSError, sqlite3.Error) as error:
            raise CommandError(f"No backup of {settings.DATA_DIRECTORY} was made: {error}") from error
        self.stdout.write(f"Backed up {settings.DATA_DIRECTORY} to {target}.")
        if settings.HAS_EXTERNAL_STORAGE:
            self.stdout.write("The uploads are in LEADGEN_STORAGE, which needs a backup of its own.")
