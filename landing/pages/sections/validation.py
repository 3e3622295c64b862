"""Turns the editor's JSON into `Revision.sections`."""

import re
import secrets
from typing import Any

from landing.pages.sections.fields import Errors, Items, clean_values
from landing.pages.sections.registry import list_section_types

MAX_SECTIONS = 50  # on a page, not counting the hero
RESERVED_IDS = ("hero", "form", "thanks")  # of the parts of a revision that are columns

type SectionData = dict[str, Any]

_ID_PATTERN = re.compile(r"[a-z0-9-]{1,20}")


def generate_section_id() -> str:
    return secrets.token_hex(4)


def clean_sections(
    sections: list[SectionData], errors: Errors, *, stored: list[SectionData], is_thank_you_page: bool = False
) -> list[SectionData]:
    """Return the normalized `sections`, with any footer last, and add the invalid values to `errors`.

    A section whose type is no longer installed keeps the content that it has in `stored`.
    """
    section_types, stored_by_id = list_section_types(), {section["id"]: section for section in stored}
    cleaned: dict[str, SectionData] = {}
    visible_types = set()
    for section in sections[:MAX_SECTIONS]:
        section_id, name = str(section.get("id", "")), str(section.get("type"))
        if not _ID_PATTERN.fullmatch(section_id) or section_id in (*RESERVED_IDS, *cleaned):
            section_id = generate_section_id()
        header = {"id": section_id, "type": name, "hidden": bool(section.get("hidden"))}
        section_type = section_types.get(name)
        if section_type is None:
            if stored_by_id.get(section_id, {}).get("type") == name:
                cleaned[section_id] = stored_by_id[section_id] | header
            else:
                errors[section_id] = "This type of section is not installed."
            continue
        if is_thank_you_page and not section_type.allows_thank_you_page:
            errors[section_id] = "The thank-you page cannot have this section."
            continue
        if not header["hidden"]:
            if section_type.is_unique and name in visible_types:
                errors[section_id] = "A page can show only one section of this type. Hide or remove one."
                header["hidden"] = True
            visible_types.add(name)
        values = clean_values(section_type.all_fields, section, section_id, errors)
        if is_thank_you_page:
            _require_button_url(values, section_id, errors)
            for key, field in section_type.fields.items():
                for index, item in enumerate(values[key] if isinstance(field, Items) else []):
                    _require_button_url(item, f"{section_id}.{key}.{index}", errors)
        cleaned[section_id] = values | header
    if len(sections) > MAX_SECTIONS:
        errors[str(sections[-1].get("id"))] = f"A page can have {MAX_SECTIONS} sections. Please remove some."
    return sorted(cleaned.values(), key=lambda section: section["type"] == "footer")


def _require_button_url(values: dict[str, Any], path: str, errors: Errors) -> None:
    if values.get("button") and values.get("url") == "":
        errors.setdefault(f"{path}.url", "The thank-you page has no form, so this button needs a link.")
