from typing import Any

from landing.core.commands import Command as Base
from landing.operations.bootstrap import prepare_database


class Command(Base):
    help = "Migrate the database, and the first time make the admin and the demo campaign. `up` does this itself."

    def handle(self, **options: Any) -> None:
        self.stdout.write(prepare_database() or "The database is up to date.")
