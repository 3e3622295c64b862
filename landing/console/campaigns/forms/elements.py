"""Turns the editor's JSON into `Revision.elements`."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from string import ascii_lowercase
from typing import Any, NamedTuple

from django import forms

from landing.campaigns import naming
from landing.campaigns.combinations import (
    FORM_FIELDS,
    MAX_COMBINATIONS,
    MAX_ELEMENTS,
    MAX_STORED_ELEMENTS,
    ORIGINAL,
    WHOLE_SECTION,
    ElementData,
    list_live_keys,
)
from landing.campaigns.models import Revision
from landing.pages.keywords import fill_fallbacks
from landing.pages.sections.base import Section
from landing.pages.sections.fields import Choice, Errors, Image, Items, clean_values
from landing.pages.sections.registry import list_section_types

# The columns that can have alternatives: the editor's control for each, by element id.
COLUMN_CONTROLS = {
    "hero.eyebrow": "text",
    "hero.headline": "text",
    "hero.subheadline": "textarea",
    "hero.text": "markdown",
    "hero.image": "image",
    "form.form_heading": "text",
    "form.button": "text",
}


class Target(NamedTuple):
    """A part of the page that can be an element."""

    label: str
    original: Any
    clean: Callable[[Any, str, Errors], Any]  # like Field.clean
    describe: Callable[[Any], str]  # an option's label from its value; empty for "Option B"


def clean_elements(
    posted: list[dict[str, Any]],
    page: Revision,
    column_fields: Mapping[str, forms.Field],
    locked: list[ElementData],
    errors: Errors,
) -> list[ElementData]:
    """Return the elements of `page`, and add to `errors`, under "elements" for a limit.

    `locked` are the elements that have results. They keep their positions, and an option of theirs that is missing
    from `posted` is paused.
    """
    targets = _list_targets(page, column_fields) if posted or locked else {}
    posted_by_id = {str(element.get("id")): element for element in posted}
    locked_by_id = {element["id"]: element for element in locked}
    elements: list[ElementData] = []
    for element_id in locked_by_id | posted_by_id:
        stored = locked_by_id.get(element_id)
        if target := targets.get(element_id):
            options = _clean_options(element_id, posted_by_id.get(element_id, {}), stored, target, errors)
            label = naming.find_unused_name(target.label, [element["label"] for element in elements], " ")
            if len(options) > 1:
                elements.append({"id": element_id, "label": label, "options": options})
        elif stored:  # Its section was removed, so its options no longer differ.
            kept = list_live_keys(stored)[0]
            elements.append(
                stored | {"options": [_set_paused(each, each["key"] != kept) for each in stored["options"]]}
            )
    _check_limits(elements, errors)
    # While no option is added, paused or resumed, a promotion can still be undone.
    if locked and _list_states(elements) == _list_states(locked):
        for element, stored_element in zip(elements, locked, strict=True):
            element["options"] = [
                old | new for old, new in zip(stored_element["options"], element["options"], strict=True)
            ]
    return elements[:MAX_STORED_ELEMENTS]


def _clean_options(
    element_id: str, posted: dict[str, Any], stored: ElementData | None, target: Target, errors: Errors
) -> list[dict[str, Any]]:
    options = {ORIGINAL: {"key": ORIGINAL, "paused": False}}
    options |= {each["key"]: _set_paused(each, True) for each in stored["options"][1:]} if stored else {}
    posted_options = posted.get("options")
    for option in posted_options[: len(ascii_lowercase)] if isinstance(posted_options, list) else []:
        if isinstance(option, dict) and (key := option.get("key")) in list(ascii_lowercase):
            options[key] = {"key": key, "paused": bool(option.get("paused"))}
            if key != ORIGINAL:
                # A paused option is not shown, so it does not hold up a save.
                option_errors = {} if options[key]["paused"] else errors
                options[key]["value"] = target.clean(option.get("value"), f"{element_id}.{key}", option_errors)
    live_values: list[Any] = []
    for key, option in sorted(options.items()):
        value = option.get("value", target.original)
        option["label"] = target.describe(value)[:200]
        if not option["paused"]:
            if value in live_values:
                errors.setdefault(f"{element_id}.{key}", "This is the same as another option. Change or remove it.")
            live_values.append(value)
    if not live_values:
        errors[element_id] = "At least one option must be live."
        options[ORIGINAL]["paused"] = False
    return [option for _, option in sorted(options.items())]


def _set_paused(option: dict[str, Any], is_paused: bool) -> dict[str, Any]:
    return {name: option[name] for name in ("key", "label", "value") if name in option} | {"paused": is_paused}


def _list_states(elements: list[ElementData]) -> list[tuple[str, str, bool]]:
    return [(each["id"], option["key"], bool(option.get("paused"))) for each in elements for option in each["options"]]


def _check_limits(elements: list[ElementData], errors: Errors) -> None:
    counts = [count for element in elements if (count := len(list_live_keys(element))) > 1]
    if len(counts) > MAX_ELEMENTS:
        errors["elements"] = f"This variant tests {len(counts)} elements. The limit is {MAX_ELEMENTS}."
    elif math.prod(counts) > MAX_COMBINATIONS:
        errors["elements"] = f"This variant has {math.prod(counts):,} combinations. The limit is {MAX_COMBINATIONS}."
    elif len(elements) > MAX_STORED_ELEMENTS:
        errors["elements"] = (
            f"A variant can have tested {MAX_STORED_ELEMENTS} elements. Clone it, and remove the old ones there."
        )
    ids = {element["id"] for element in elements if list_live_keys(element) != [ORIGINAL]}
    for element_id in ids:
        whole_id = f"{element_id.partition('.')[0]}.{WHOLE_SECTION}"
        if element_id != whole_id and whole_id in ids:
            errors[whole_id] = "Test either the whole section or its fields, not both at once."


def _list_targets(page: Revision, column_fields: Mapping[str, forms.Field]) -> dict[str, Target]:
    targets = {FORM_FIELDS: _build_form_target(page)}
    for element_id, control in COLUMN_CONTROLS.items():
        name = element_id.partition(".")[2]
        field, describe = column_fields[name], _describe_image if control == "image" else _describe_text
        targets[element_id] = Target(
            str(field.label), str(getattr(page, name)), partial(_clean_column, field), describe
        )
    section_types, type_names = list_section_types(), [section["type"] for section in page.sections]
    for section in page.sections:
        if section_type := section_types.get(section["type"]):
            targets |= _list_section_targets(section, section_type)
            if section_type.is_unique and type_names.count(section["type"]) > 1:  # A combination could show two.
                del targets[f"{section['id']}.{WHOLE_SECTION}"]
    return targets


def _list_section_targets(section: dict[str, Any], section_type: Section) -> dict[str, Target]:
    def clean_section(value: Any, path: str, errors: Errors) -> dict[str, Any]:
        values = value if isinstance(value, dict) else {}
        return clean_values(section_type.all_fields, values, path, errors) | {"hidden": bool(values.get("hidden"))}

    whole = Target(
        f"{section_type.label} section",
        clean_section(section, "", {}),
        clean_section,
        lambda value: "Hidden" if value["hidden"] else "",
    )
    targets = {f"{section['id']}.{WHOLE_SECTION}": whole}
    for name, field in section_type.all_fields.items():
        if not isinstance(field, Items | Choice):
            describe = _describe_image if isinstance(field, Image) else _describe_text
            label = f"{section_type.label}: {field.label.lower()}"
            targets[f"{section['id']}.{name}"] = Target(label, section.get(name, ""), field.clean, describe)
    return targets


def _build_form_target(page: Revision) -> Target:
    labels = {field["name"]: field["label"] for field in page.fields if field["name"] != "email"}

    def clean_names(value: Any, path: str, errors: Errors) -> list[str]:
        return [name for name in labels if isinstance(value, list) and name in value]

    def describe_names(names: list[str]) -> str:
        return f"Without {', '.join(labels.get(name, name) for name in names)}" if names else "All fields"

    return Target("Form", [], clean_names, describe_names)


def _clean_column(field: forms.Field, value: Any, path: str, errors: Errors) -> str:
    try:
        text = str(field.clean(value if isinstance(value, str) else ""))
        text.encode()  # JSON can hold half of a surrogate pair.
    except forms.ValidationError as error:
        errors[path] = error.messages[0]
    except UnicodeError:
        errors[path] = "This has a character that cannot be stored. Please type it again."
    else:
        return text
    return ""


def _describe_text(text: str) -> str:
    return " ".join(fill_fallbacks(text).split()) or "(empty)"


def _describe_image(name: str) -> str:
    return "" if name else "No image"
