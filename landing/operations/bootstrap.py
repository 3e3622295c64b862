"""Bring the database up to date, and on a first start make the admin and the demo campaign."""

import secrets
from typing import Any

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from landing.campaigns import demo
from landing.campaigns.models import Campaign


def has_pending_migrations(database: Any) -> bool:
    executor = MigrationExecutor(database)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def apply_migrations() -> None:
    """Checks for pending migrations first, because a no-op `migrate` adds a second to startup."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:  # Serializes concurrent starts, until the connection closes.
            cursor.execute("SET lock_timeout = 0")
            cursor.execute("SELECT pg_advisory_lock(hashtext('leadgen migrate'))")
    if has_pending_migrations(connection):
        call_command("migrate", verbosity=0)


def prepare_database() -> str | None:
    """Return the sign-in instructions if the admin was just created. The password is stored only as a hash."""
    apply_migrations()
    if User.objects.exists() and Campaign.objects.exists():
        return None
    with transaction.atomic():
        if not Campaign.objects.exists():
            demo.create_demo_campaign()
        if User.objects.exists():
            return None
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser("admin", password=password)
    return (
        f"  Sign in as    admin\n  Password      {password}\n"
        "  The password is shown only now. The command `changepassword admin` sets another."
    )
