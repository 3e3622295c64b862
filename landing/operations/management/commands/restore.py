import tarfile
import zlib
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from landing.core.commands import Command as Base
from landing.operations.backups import restore_backup


class Command(Base):
    help = "Unpack a backup into an empty data directory."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", type=Path, metavar="FILE")

    def handle(self, source: Path, **options: Any) -> None:
        try:
            restore_backup(source)
        except (EOFError, OSError, ValueError, tarfile.TarError, zlib.error) as error:
            raise CommandError(f"Nothing was restored: {error}") from error
        self.stdout.write(f"Restored {source} into {settings.DATA_DIRECTORY}. Start it with `up`.")
