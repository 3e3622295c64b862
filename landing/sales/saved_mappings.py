"""Saves the mapping form's data by header, and offers it for the next file with the same or a similar header."""

import hashlib
import json
from collections.abc import Mapping

from landing.sales.models import SavedColumnMapping

MIN_HEADER_SIMILARITY = 0.6  # the share of all columns that both headers have
# These describe one file. Under the same source, an unrelated file would overwrite the earlier deals.
_UNSAVED_FIELDS = ("source", "known_since", "on_conflict", "campaign", "platform")


def compute_header_digest(kind: str, header: list[str]) -> str:
    return hashlib.sha256(json.dumps([kind, header]).encode()).hexdigest()


def hash_columns(kind: str, header: list[str]) -> list[str]:
    """Names are stored as hashes, because a wrongly chosen header row can hold personal data."""
    return [compute_header_digest(kind, [name.casefold()])[:16] for name in header]


def save_mapping(header_digest: str, column_hashes: list[str], form_data: Mapping[str, str]) -> None:
    values = {name: value for name, value in form_data.items() if name not in _UNSAVED_FIELDS}
    SavedColumnMapping.objects.update_or_create(
        digest=header_digest, defaults={"column_hashes": column_hashes, "form_data": values}
    )


def find_mapping(kind: str, header: list[str], detected: Mapping[str, str]) -> dict[str, str]:
    """Return initial data for the mapping form. `detected` is the automatic mapping, from field to header."""
    if exact := SavedColumnMapping.objects.filter(digest=compute_header_digest(kind, header)).first():
        return dict(exact.form_data)
    hashes = hash_columns(kind, header)

    def get_similarity(saved: SavedColumnMapping) -> float:
        return len(set(hashes).intersection(saved.column_hashes)) / len({*hashes, *saved.column_hashes})

    saved = max(SavedColumnMapping.objects.order_by("-pk"), key=get_similarity, default=None)
    if saved is None or get_similarity(saved) < MIN_HEADER_SIMILARITY:
        return {}
    form_data = {}
    for name, value in saved.form_data.items():
        field = name.removeprefix("column_")
        if field != name and value.isdigit():
            column_hash = saved.column_hashes[int(value)]
            value = str(hashes.index(column_hash)) if column_hash in hashes else ""
        elif field != name and field in detected and hashes[header.index(detected[field])] not in saved.column_hashes:
            value = ""  # The field was disabled before this column existed.
        form_data[name] = value
    return form_data
