"""Form fields that the campaign's and the variant's forms share."""

from collections.abc import Mapping
from functools import cache
from pathlib import PurePath
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.core import signing
from django.core.files.storage import default_storage
from django.core.validators import URLValidator

from landing.campaigns import uploads


class MultilineField(forms.CharField):
    """Normalizes CRLF to LF, since browsers count a line break as one character of `maxlength`."""

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return super().widget_attrs(widget) | {"rows": 4}


class HttpUrlField(forms.URLField):
    default_validators = [URLValidator(schemes=["http", "https"])]

    def __init__(self, **options: Any) -> None:
        options |= {
            "assume_scheme": "https",
            "widget": forms.TextInput({"inputmode": "url", "placeholder": "https://"}),
        }
        super().__init__(**options)


@cache
def list_time_zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones() - {"localtime", "Factory"})]


class UploadInput(forms.FileInput):
    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> tuple[Any, str]:
        return files.get(name), data.get(f"{name}_kept", "")


class BoundUploadField(forms.BoundField):
    field: UploadField

    @property
    def stored(self) -> dict[str, str]:
        return self.field.describe_file(self.field.storage_name if self.form.is_bound else str(self.initial or ""))


class UploadField(forms.Field):
    """Stores a valid file immediately, and carries its name in a signed hidden input.

    Browsers clear a file input when a form is redisplayed with errors; the hidden input survives that.
    """

    def __init__(self, purpose: str, label: str = "", help_text: str = "") -> None:
        self.purpose, self.kind, self.storage_name = purpose, uploads.UPLOAD_KINDS[purpose], ""
        self._signer = signing.Signer(salt=f"upload:{purpose}")
        attrs = {
            "accept": self.kind.accept,
            "data-limit": self.kind.max_megabytes * uploads.MEGABYTE,
            "data-too-large": self.kind.too_large_message,
        }
        super().__init__(required=False, label=label, help_text=help_text, widget=UploadInput(attrs))

    def get_bound_field(self, form: forms.BaseForm, field_name: str) -> BoundUploadField:
        return BoundUploadField(form, self, field_name)

    def describe_file(self, name: str) -> dict[str, str]:
        if not name:
            return {}
        display = {"url": f"/{name}"} if name.startswith("images/") else {"filename": PurePath(name).name}
        return {"token": self._signer.sign(name), **display}

    def clean(self, value: tuple[Any, str]) -> str:
        upload, token = value
        try:
            self.storage_name = self._signer.unsign(token) if token else ""
        except signing.BadSignature:
            self.storage_name = ""
        if upload is not None:
            self.storage_name = uploads.store_upload(self.purpose, upload).name
        elif token and not (self.storage_name and default_storage.exists(self.storage_name)):
            self.storage_name = ""
            raise forms.ValidationError("This file is no longer on the server. Please choose it again.")
        return self.storage_name
