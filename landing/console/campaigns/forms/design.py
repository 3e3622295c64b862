"""The design fields that the editor and the brand screen share."""

import json
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.core.validators import RegexValidator

from landing.campaigns.models import Brand
from landing.campaigns.models.design import Design
from landing.pages import fonts, images

MAX_JSON_LENGTH = 500_000  # characters of one page's sections


class ColourField(forms.CharField):
    widget = forms.ColorInput
    default_validators = [RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", "Please enter a colour such as #4f46e5.")]


class LibraryImageInput(forms.TextInput):
    """Rendered by campaigns/field.html, as a hidden input with the image's name and a button that opens the library."""


class LibraryImageField(forms.CharField):
    widget = LibraryImageInput

    def __init__(self, label: str, help_text: str = "") -> None:
        super().__init__(label=label, help_text=help_text, required=False)

    def validate(self, value: str) -> None:
        is_valid = value in images.ILLUSTRATION_NAMES or (images.is_image_name(value) and default_storage.exists(value))
        if value and not is_valid:
            raise forms.ValidationError("This image is no longer on the server. Please choose it again.")


class RecordListField(forms.Field):
    """A JSON list of objects, which a script edits in a hidden input."""

    widget = forms.HiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def prepare_value(self, value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value or [], ensure_ascii=False)

    def clean(self, value: str | None) -> list[dict[str, Any]]:
        if len(value or "") > MAX_JSON_LENGTH:
            raise forms.ValidationError(f"This page has too much text. The limit is {MAX_JSON_LENGTH:,} characters.")
        try:
            records = json.loads(value or "[]")
        except ValueError, RecursionError:
            records = None
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            raise forms.ValidationError("Part of this form could not be read. Please reload the page.")
        return records


class DesignForm(forms.ModelForm):  # type: ignore[type-arg]
    logo = LibraryImageField("Logo")
    accent = ColourField(label="Accent colour")
    background = ColourField(label="Background colour")
    corners = forms.ChoiceField(choices=Design.Corners, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.value_errors: dict[str, str] = {}  # inside a RecordListField, by dotted path
        self.brand = Brand.objects.first()
        choices = {"": "Layout’s default", **fonts.list_uploaded_fonts(), **fonts.BUNDLED_FONTS}
        for name, label in ("heading_font", "Heading font"), ("body_font", "Text font"):
            for design in filter(None, (self.instance, self.brand)):
                choices.setdefault(getattr(design, name), "Uploaded font (earlier files)")
            self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)

    def clean(self) -> None:
        super().clean()
        if self.value_errors:
            self.add_error(None, "Nothing was saved yet. Please correct what is marked in red.")
