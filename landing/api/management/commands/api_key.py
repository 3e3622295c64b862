from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from landing.api.models import Key, Scope
from landing.campaigns.commands import get_campaign_by_slug
from landing.core import terminal
from landing.core.commands import Command as Base


class Command(Base):
    help = "Make, list or revoke API keys."

    def add_arguments(self, parser: CommandParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="make a key and print it, this once")
        create.add_argument("name", help="who uses it")
        create.add_argument("--scope", action="extend", nargs="+", required=True, choices=Scope.values)
        create.add_argument("--campaign", action="extend", nargs="+", help="only for these; by default, for all")
        verbs.add_parser("list", help="list the keys, without their secrets")
        verbs.add_parser("revoke", help="stop a key for good").add_argument("key", help="its beginning, from `list`")

    def handle(self, verb: str, **options: Any) -> None:
        if verb == "create":
            self.stdout.write(_create_key(options["name"], options["scope"], options["campaign"] or []))
        elif verb == "revoke":
            found = Key.objects.filter(prefix="_".join(options["key"].split("_")[:2]))
            if not found.exists():
                raise CommandError("No key begins like that. `api_key list` shows the beginnings.")
            found.revoke()
            self.stdout.write(f"{found.get()} is revoked.")
        else:
            rows = [_format_row(key) for key in Key.objects.prefetch_related("campaigns")]
            self.stdout.write(
                terminal.format_table(("key", "name", "scopes", "campaigns", "last used", "status"), rows)
            )


def _create_key(name: str, scopes: list[str], slugs: list[str]) -> str:
    key = Key(name=name, scopes=[scope for scope in Scope.values if scope in scopes])
    try:
        key.clean_fields(exclude=["prefix", "digest"])
        return key.issue_secret(map(get_campaign_by_slug, slugs))
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error


def _format_row(key: Key) -> list[str]:
    status = "revoked" if key.revoked_at else "active"
    return [key.prefix, key.name, ",".join(key.scopes), key.reach, str(key.last_used_on or "never"), status]
