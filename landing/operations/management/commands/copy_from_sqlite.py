from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import connection, connections, models, transaction

from landing.campaigns.models import Campaign
from landing.core.commands import Command as Base
from landing.operations.bootstrap import apply_migrations, has_pending_migrations

SOURCE = "sqlite"


class Command(Base):
    help = "Copy the data directory's SQLite database into the empty PostgreSQL database at DATABASE_URL."

    def handle(self, **options: Any) -> None:
        if connection.vendor != "postgresql" or not settings.SQLITE_FILE.exists():
            raise CommandError(f"This needs DATABASE_URL set to PostgreSQL, and {settings.SQLITE_FILE} to copy.")
        apply_migrations()
        if User.objects.exists() or Campaign.objects.exists():
            raise CommandError("The PostgreSQL database is in use already. Give an empty one.")
        sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": settings.SQLITE_FILE, "OPTIONS": {}}
        connections.settings[SOURCE] = connection.settings_dict | sqlite
        if has_pending_migrations(connections[SOURCE]):
            raise CommandError(
                "The SQLite database is from an older version. Run `prepare` without DATABASE_URL first."
            )

        tables = [model for model in apps.get_models(include_auto_created=True) if _has_table(model)]
        with transaction.atomic(), transaction.atomic(using=SOURCE), connection.cursor() as cursor:
            # Migrating made permissions and roles, under other ids than the ones that the copied rows point to.
            cursor.execute(f"TRUNCATE {', '.join(model._meta.db_table for model in tables)}")
            rows = sum(_copy_rows(model, cursor) for model in tables)
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
            cursor.execute("ANALYZE")
        self.stdout.write(f"Copied {rows:,} rows. {settings.SQLITE_FILE} is as it was.")


def _has_table(model: type[models.Model]) -> bool:
    return bool(model._meta.managed and not model._meta.proxy)


def _copy_rows(model: type[models.Model], cursor: Any) -> int:
    fields = model._meta.concrete_fields
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    rows = model._base_manager.using(SOURCE).order_by().values_list(*(field.attname for field in fields))
    target, count = connections["default"], 0
    with cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as copy:
        for row in rows.iterator(10_000):
            copy.write_row([field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)])
            count += 1
    return count
