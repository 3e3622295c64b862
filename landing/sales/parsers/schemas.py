"""The types of `schemas.toml`, which lists each file kind's header names and each vendor's export layout."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HeaderNames = dict[str, list[str]]  # by field, in order of preference


@dataclass(frozen=True)
class StatusOverride:
    """A column that can revoke a won status. `schemas.toml` describes the conditions."""

    headers: list[str]
    condition: str
    status: str = ""


@dataclass(frozen=True)
class Layout:
    """A vendor's export. Its header names take precedence over the schema's."""

    name: str | None = None
    markers: list[str] = field(default_factory=list)  # typical headers; a file needs two
    id_pattern: str = ""  # an id that matches counts as two markers
    title: str = ""  # a pattern for the line above the header; a match counts as one marker
    date_order: str = ""  # for dates that the column leaves ambiguous
    headers: HeaderNames = field(default_factory=dict)
    statuses: dict[str, str] = field(default_factory=dict)  # words with a vendor-specific meaning
    overrides: list[StatusOverride] = field(default_factory=list)
    is_crm: bool = False  # A deal's creation date is not its sale date, and a cancellation may be later churn.
    has_line_items: bool = False  # An order has a row for each item.
    sale_types: str = ""  # In a ledger, a pattern for the `type` of sales; other rows are skipped.
    refund_types: str = ""
    api_headers: list[str] = field(default_factory=list)  # of the vendor's API, whose amounts are in minor units


@dataclass(frozen=True)
class Schema:
    """A kind of file: sales, contacts, stages or spend."""

    fields: list[str]  # those that the user can map
    required: list[list[str]]  # each entry lists alternatives
    headers: HeaderNames
    layouts: list[Layout]
    converted_headers: HeaderNames = field(default_factory=dict)  # preferred if the file has no currency column
    overrides: list[StatusOverride] = field(default_factory=list)
    zero_decimal_currencies: list[str] = field(default_factory=list)
    is_header_optional: bool = False


def _load_overrides(table: dict[str, Any]) -> dict[str, Any]:
    return table | {"overrides": [StatusOverride(**override) for override in table.get("overrides", [])]}


def _load_schemas() -> dict[str, Schema]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    for kind in ("contacts", "stages"):
        tables[kind]["headers"]["email"][:0] = tables["sales"]["headers"]["email"]
    for table in tables.values():
        table["layouts"] = [Layout(**_load_overrides(layout)) for layout in table.get("layouts", [])]
    return {kind: Schema(**_load_overrides(table)) for kind, table in tables.items()}


SCHEMAS = _load_schemas()
