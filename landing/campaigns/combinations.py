"""Multivariate variants. An element is a part of the page that has options, and a combination picks one of each.

An entry of `Revision.elements` is `{"id", "label", "options": [{"key", "label", "paused", "value"}]}`. Its id is
`hero.<column>`, `form.<column>`, `<section id>.<field>`, or `<section id>.section` for a whole section. The option `a`
is the revision's own content and has no value. The value of `form.fields` lists the names of the fields to omit.

A combination is a string with one option key per element, without trailing `a`s. Within a baseline, elements and
options are only appended or paused. So a combination keeps its name and its results, and any later revision decodes it.
"""

import copy
from collections.abc import Mapping
from itertools import product, zip_longest
from typing import Any, NamedTuple

from django.utils.text import Truncator

from landing.campaigns.models import Revision

ORIGINAL = "a"
WHOLE_SECTION = "section"
FORM_FIELDS = "form.fields"
COLUMN_OWNERS = ("hero", "form")  # An id that begins with one of these names a column of Revision.
MAX_ELEMENTS = 6  # with more than one live option
MAX_STORED_ELEMENTS = 20  # with the fixed ones; it keeps an action's name within 40 characters
MAX_COMBINATIONS = 256  # live ones
MAX_LABEL_LENGTH = 80

type ElementData = dict[str, Any]


class Option(NamedTuple):
    key: str
    label: str
    is_paused: bool


class Element(NamedTuple):
    id: str
    label: str
    options: list[Option]


def get_elements(revision: Revision) -> list[Element]:
    return [
        Element(
            element["id"],
            element["label"],
            [Option(option["key"], _get_label(option), bool(option.get("paused"))) for option in element["options"]],
        )
        for element in revision.elements
    ]


def list_live_keys(element: ElementData) -> list[str]:
    return [option["key"] for option in element["options"] if not option.get("paused")]


def list_live_combinations(revision: Revision) -> list[str]:
    return ["".join(keys).rstrip(ORIGINAL) for keys in product(*map(list_live_keys, revision.elements))]


def parse_combination(action: str) -> str:
    return "".join(action.split(".")[2:])


def encode_combination(revision: Revision, keys: Mapping[str, Any]) -> str:
    """`keys` has option keys by element id. An element with no valid key there takes its first live option."""
    return "".join(
        key if _find_option(element, key := str(keys.get(element["id"]))) else list_live_keys(element)[0]
        for element in revision.elements
    ).rstrip(ORIGINAL)


def decode_combination(revision: Revision, combination: str) -> dict[str, str]:
    """Return the option key of each element, by element id."""
    ids = [element["id"] for element in revision.elements]
    return dict(zip_longest(ids, combination[: len(ids)], fillvalue=ORIGINAL))


def is_combination(revision: Revision, combination: str) -> bool:
    return encode_combination(revision, decode_combination(revision, combination)) == combination.rstrip(ORIGINAL)


def preserves_combinations(old: list[ElementData], new: list[ElementData]) -> bool:
    """Whether `new` has every element of `old` at the same position, with all its option keys."""
    return len(new) >= len(old) and all(
        before["id"] == after["id"] and all(_find_option(after, option["key"]) for option in before["options"])
        for before, after in zip(old, new, strict=False)
    )


def describe_combination(revision: Revision, combination: str) -> dict[str, str]:
    """Return the label of each chosen option, by the label of its element."""
    return {element["label"]: _get_label(option) for element, option in _list_chosen_options(revision, combination)}


def apply_combination(revision: Revision, combination: str) -> Revision:
    """Return a copy of `revision` with the content of `combination`. It must not be saved, and it makes no query."""
    if not combination:
        return revision
    page = copy.copy(revision)
    page.combination = combination
    for element, option in _list_chosen_options(revision, combination):
        if option["key"] == ORIGINAL:
            continue
        owner, _, name = element["id"].partition(".")
        if element["id"] == FORM_FIELDS:
            page.fields = _omit_fields(page.fields, option["value"])
        elif owner in COLUMN_OWNERS:
            setattr(page, name, option["value"])
            if name == "image":
                page.image_width = page.image_height = None  # The new image's name has its dimensions.
        else:
            values = option["value"] if name == WHOLE_SECTION else {name: option["value"]}
            page.sections = [section | values if section["id"] == owner else section for section in page.sections]
    return page


def _list_chosen_options(revision: Revision, combination: str) -> list[tuple[ElementData, dict[str, Any]]]:
    keys = decode_combination(revision, combination)
    return [
        (element, option) for element in revision.elements if (option := _find_option(element, keys[element["id"]]))
    ]


def _find_option(element: ElementData, key: str) -> dict[str, Any] | None:
    return next((option for option in element["options"] if option["key"] == key), None)


def _get_label(option: dict[str, Any]) -> str:
    return Truncator(option.get("label") or f"Option {option['key'].upper()}").chars(MAX_LABEL_LENGTH)


def _omit_fields(fields: list[dict[str, Any]], names: list[str]) -> list[dict[str, Any]]:
    """Renumber the steps, so that none is left empty."""
    kept = [field for field in fields if field["name"] not in names]
    steps = sorted({field.get("step", 1) for field in kept})
    return [field | {"step": steps.index(field["step"]) + 1} if "step" in field else field for field in kept]
