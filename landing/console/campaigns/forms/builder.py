"""The form builder: rows of inputs in, `Revision.fields` out."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator

from landing.campaigns import naming
from landing.pages.fields import FIELD_KINDS, KINDS_WITH_CHOICES
from landing.pages.forms import RESERVED_NAMES

MAX_FIELDS = 40
MAX_STEPS = 5
MAX_CHOICES = 500
MAX_LABEL_LENGTH = 500  # characters, of a label or a choice; a checkbox's label can be a whole sentence
MIN_LABEL_SIMILARITY = 0.85  # A label that changes less is a corrected spelling, not a new question.

type Row = dict[str, Any]

_NAME_PATTERN = re.compile(r"\w{1,60}", re.ASCII)
_TEXT_INPUTS = ("name", "column", "label", "kind", "step", "default")


class FieldRowsWidget(forms.Widget):
    """Each row has a hidden input with its index; browsers submit these in document order."""

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[Row]:
        return [
            {
                **{part: data.get(f"{name}-{row}-{part}", "").strip() for part in _TEXT_INPUTS},
                **{part: f"{name}-{row}-{part}" in data for part in ("required", "prefill")},
                "choices": data.get(f"{name}-{row}-choices", "").splitlines(),
            }
            for row in data.getlist(name)  # type: ignore[attr-defined]
        ]

    def value_omitted_from_data(self, data: Mapping[str, Any], files: Any, name: str) -> bool:
        return False


class FormBuilderField(forms.Field):
    """`previous_fields` are those that the editor opened with."""

    widget = FieldRowsWidget
    kinds = FIELD_KINDS
    steps = [str(step) for step in range(1, MAX_STEPS + 1)]

    def __init__(self, previous_fields: Sequence[Row]) -> None:
        super().__init__()
        self._previous_labels = {field["name"]: field["label"] for field in previous_fields}

    def clean(self, value: list[Row]) -> list[Row]:
        if len(value) > MAX_FIELDS:
            raise forms.ValidationError(f"A form can have {MAX_FIELDS} fields.")
        if sum(row["name"] == "email" for row in value) != 1:
            raise forms.ValidationError("The form needs its email field, once.")
        columns = [row["column"] for row in value if row["column"]]
        if repeated := next((column for column in columns if columns.count(column) > 1), None):
            raise forms.ValidationError(f"Two fields have the column name “{repeated}”.")
        return _number_steps(self._assign_names([_clean_row(row) for row in value]))

    def build_draft(self, value: list[Row]) -> list[Row]:
        """Return only the valid rows, for the preview."""
        valid_rows = []
        for row in value[:MAX_FIELDS]:
            with suppress(forms.ValidationError):
                valid_rows.append(_clean_row(row))
        return _number_steps(self._assign_names(valid_rows))

    def _assign_names(self, fields: list[Row]) -> list[Row]:
        """A question keeps its name, whatever its position, because exports and CRMs know it by that name."""
        taken, unnamed = set(RESERVED_NAMES), []
        for field in sorted(fields, key=lambda field: not field["column"]):
            column = field.pop("column")
            name = column or (field["name"] if self._is_same_question(field) else "")
            if name and name not in taken:
                field["name"] = name
                taken.add(name)
            else:
                unnamed.append(field)
        for field in unnamed:
            field["name"] = naming.find_unused_name(naming.make_field_name(field["label"]), taken | {"email"}, "_")
            taken.add(field["name"])
        return fields

    def _is_same_question(self, field: Row) -> bool:
        """A field relabelled from "Company" to "Annual budget" must not fill the column `company`."""
        name, label = field["name"], field["label"]
        previous_label = self._previous_labels.get(name)
        if name == "email" or label == previous_label:
            return True
        if standard_name := naming.get_standard_field_name(label):
            return bool(re.fullmatch(rf"{standard_name}(_\d+)?", name))
        if previous_label is None or re.findall(r"\d+", label) != re.findall(r"\d+", previous_label):
            return False
        return SequenceMatcher(None, label.casefold(), previous_label.casefold()).ratio() >= MIN_LABEL_SIMILARITY


def _clean_row(row: Row) -> Row:
    if row["name"] == "email":  # It is on the first step, so that a visitor who stops there is still a lead.
        row = row | {"kind": "email", "required": True, "step": "1", "column": ""}
    label, kind, column = row["label"], row["kind"], row["column"]
    choices = list(dict.fromkeys(filter(None, map(str.strip, row["choices"]))))
    if not label:
        raise forms.ValidationError("Every field needs a label.")
    if kind not in FIELD_KINDS:
        raise forms.ValidationError(f"Please choose a type for “{label}”.")
    for text in (label, row["default"], *choices):
        ProhibitNullCharactersValidator()(text)
        if len(text) > MAX_LABEL_LENGTH:
            raise forms.ValidationError(f"“{text[:30]}…” is too long. The limit is {MAX_LABEL_LENGTH} characters.")
    if column and (not _NAME_PATTERN.fullmatch(column) or column in (*RESERVED_NAMES, "email")):
        raise forms.ValidationError(f"“{label}” needs another column name: up to 60 letters, digits and underscores.")
    if (row["step"] or "1") not in FormBuilderField.steps:
        raise forms.ValidationError(f"A form can have {MAX_STEPS} steps.")
    field = {part: row[part] for part in ("name", "column", "label", "kind", "required")}
    if kind == "hidden":
        return field | {"required": False, "default": row["default"]}
    if kind in KINDS_WITH_CHOICES:
        if not 0 < len(choices) <= MAX_CHOICES:
            raise forms.ValidationError(f"“{label}” needs from 1 to {MAX_CHOICES} choices, one a line.")
        if kind == "multiple" and any(";" in choice for choice in choices):
            raise forms.ValidationError(f"The choices of “{label}” cannot hold a semicolon, which separates them.")
        field["choices"] = choices
    if row["prefill"] and kind != "checkbox":  # A link must not tick a box for anyone.
        field["prefill"] = True
    return field | {"step": int(row["step"] or 1)}


def _number_steps(fields: list[Row]) -> list[Row]:
    """Close the gaps between step numbers. A field of the first step stores none."""
    steps = sorted({1, *(field.get("step", 1) for field in fields)})
    for field in fields:
        if step_index := steps.index(field.pop("step", 1)):
            field["step"] = step_index + 1
    return fields
