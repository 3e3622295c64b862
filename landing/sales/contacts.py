"""Stores known contacts."""

from collections.abc import Mapping
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from django.db import connection

from landing.core import clock
from landing.core.bulk import insert_rows
from landing.sales.models import Contact


def find_new_contacts(known_since: Mapping[str, datetime], demo_id: int | None) -> tuple[dict[str, datetime], set[int]]:
    """Return the contacts that are not stored with as early a date, and the ids of the imports that have the others."""
    new_contacts, import_ids = dict(known_since), set()
    stored = Contact.objects.filter(address__in=known_since, demo=demo_id)
    for address, stored_since, import_id in stored.values_list("address", "known_since", "imported"):
        if stored_since <= known_since[address]:
            new_contacts.pop(address, None)
            import_ids.add(import_id)
    return new_contacts, import_ids - {None}


def insert_contacts(known_since: Mapping[str, datetime], demo_id: int | None, import_id: int | None) -> None:
    adapt = connection.ops.adapt_datetimefield_value
    rows = [(address, str(adapt(since)), demo_id, import_id) for address, since in known_since.items()]
    insert_rows(Contact, ("address", "known_since", "demo", "imported"), rows, "")


def get_default_known_since(day: date | None, time_zone: str) -> datetime:
    """Return now unless `day` is given: a CRM's list also has the contacts that a campaign generated."""
    return datetime.combine(max(day, date(1970, 1, 2)), time(), ZoneInfo(time_zone)) if day else clock.get_datetime()
