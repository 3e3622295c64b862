"""Finds what is left of a template's placeholder text, which is in square brackets."""

import re
from collections.abc import Iterator
from typing import Any

from landing.campaigns.models import Revision

_PLACEHOLDER = re.compile(r"(?<![\\\]])\[[^\[\]\n]{2,}\](?![(\[:]\S)")  # but no Markdown link or escaped bracket
_HERO_COLUMNS = ("eyebrow", "headline", "subheadline", "text", "form_heading", "button")
MISSING_VIDEO = "a video with no URL"


def find_placeholders(revision: Revision) -> dict[str, list[str]]:
    """Return them by section id, or under "hero" and "thanks". Hidden sections are skipped."""
    found = {
        "hero": list(_iterate_placeholders([getattr(revision, name) for name in _HERO_COLUMNS])),
        "thanks": list(_iterate_placeholders([revision.thanks_headline, revision.thanks_text])),
    }
    for section in (*revision.sections, *revision.thanks_sections):
        if not section.get("hidden"):
            found[section["id"]] = list(_iterate_placeholders(section))
            if section.get("video_url") == "":
                found[section["id"]].append(MISSING_VIDEO)
    for element in revision.elements:
        values = [option.get("value") for option in element["options"] if not option.get("paused")]
        found.setdefault(element["id"].partition(".")[0], []).extend(_iterate_placeholders(values))
    return {key: placeholders for key, placeholders in found.items() if placeholders}


def _iterate_placeholders(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from _PLACEHOLDER.findall(value)
    elif isinstance(value, list) or (isinstance(value, dict) and not value.get("hidden")):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _iterate_placeholders(child)
