"""The kinds of form field. A field's spec is one entry of `Revision.fields`."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from django import forms
from django.core.validators import RegexValidator
from email_validator import EmailNotValidError, validate_email
lazy from babel import Locale, UnknownLocaleError
lazy from phonenumbers import SUPPORTED_REGIONS

from landing.core import emails
from landing.pages.phrases import PHRASES, fill_phrase

FIELD_KINDS = {
    "text": "Text",
    "long_text": "Long text",
    "email": "Email",
    "phone": "Phone",
    "number": "Number",
    "choice": "Dropdown",
    "radio": "Radio buttons",
    "multiple": "Multiple choice",
    "checkbox": "Checkbox",
    "country": "Country",
    "hidden": "Hidden",
}
KINDS_WITH_CHOICES = ("choice", "radio", "multiple")
CHOICE_SEPARATOR = "; "  # between the choices of one answer
MAX_ANSWER_LENGTH = 500  # characters
MAX_LONG_ANSWER_LENGTH = 5000
MAX_CACHED_FIELDS = 1000

_AUTOCOMPLETE = {
    "name": "name",
    "first_name": "given-name",
    "last_name": "family-name",
    "company": "organization",
    "job_title": "organization-title",
    "country": "country-name",
}
# JSON can carry half of a surrogate pair, which no database, mail or export can hold.
_NO_SURROGATES = RegexValidator(r"[\ud800-\udfff]", code="null_characters_not_allowed", inverse_match=True)
_IS_BOUNDED = RegexValidator(r"\A-?\d{1,15}(\.\d{1,15})?\Z")  # no exponent, which could expand to any length


class EmailField(forms.CharField):
    """Takes international addresses too. Browsers refuse those in `type=email`, so it is a text input."""

    default_error_messages = {"invalid": PHRASES["invalid_email"]}

    def __init__(self, **options: Any) -> None:
        attrs = {"inputmode": "email", "autocomplete": "email", "autocapitalize": "none", "spellcheck": "false"}
        super().__init__(max_length=254, widget=forms.TextInput(attrs | {"dir": "ltr"}), **options)

    def to_python(self, value: Any) -> str:
        return emails.clean_email_text(super().to_python(value) or "")

    def clean(self, value: Any) -> str:
        address: str = super().clean(value)
        if address:
            try:
                validate_email(address, check_deliverability=False, test_environment=True)
            except EmailNotValidError as error:
                raise forms.ValidationError(self.error_messages["invalid"]) from error
        return address


class LongTextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Browsers count a line break as one character, and send two."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class HiddenField(forms.CharField):
    """Never invalid, since a visitor could not correct it."""

    widget = forms.HiddenInput

    def to_python(self, value: Any) -> str:
        return re.sub(r"[\0\ud800-\udfff]", "", super().to_python(value) or "")[:MAX_ANSWER_LENGTH]


class FieldCache:
    """The fields of one set of phrases. Building them would take a fifth of a submit. No form may change one."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._fields: dict[str, forms.Field] = {}

    def get_field(self, spec: Mapping[str, Any], phrases: Mapping[str, str]) -> forms.Field:
        key = repr((spec, type(spec["label"])))  # The label of the consent box is HTML.
        if (field := self._fields.get(key)) is None:
            if len(self._fields) >= MAX_CACHED_FIELDS:
                self._fields.clear()
            field = self._fields[key] = build_field(spec, phrases, self._language)
        return field


@lru_cache(maxsize=32)
def get_field_cache(language: str, phrase_overrides: frozendict[str, str]) -> FieldCache:
    return FieldCache(language)


def build_field(spec: Mapping[str, Any], phrases: Mapping[str, str], language: str) -> forms.Field:
    kind, choices = spec["kind"], [(choice, choice) for choice in spec.get("choices", ())]
    max_length = {"long_text": MAX_LONG_ANSWER_LENGTH, "email": 254, "phone": 50}.get(kind, MAX_ANSWER_LENGTH)
    messages = {
        "required": phrases["checkbox_required" if kind == "checkbox" else "required"],
        "invalid": phrases.get(f"invalid_{kind}", phrases["invalid_character"]),
        "null_characters_not_allowed": phrases["invalid_character"],
        "invalid_choice": phrases["invalid_choice"],
        "invalid_list": phrases["invalid_choice"],
        "max_length": fill_phrase(phrases["too_long"], limit=max_length),
    }
    # Django applies the % operator to some messages, so an override gets a look-alike sign.
    messages = {code: message.replace("%", "％") for code, message in messages.items()}
    options: dict[str, Any] = {
        "label": spec["label"],
        "required": spec.get("required", False),
        "error_messages": messages,
    }
    text_options: dict[str, Any] = options | {"max_length": max_length, "validators": [_NO_SURROGATES]}
    match kind:
        case "email":
            return EmailField(**options)
        case "phone":
            text_options["validators"].append(RegexValidator(r"(\d\D*){5}"))
            return forms.CharField(widget=forms.TelInput({"autocomplete": "tel", "dir": "ltr"}), **text_options)
        case "number":
            return forms.DecimalField(widget=forms.NumberInput({"step": "any"}), validators=[_IS_BOUNDED], **options)
        case "long_text":
            return LongTextField(widget=forms.Textarea({"rows": 4}), **text_options)
        case "choice":
            return forms.ChoiceField(choices=[("", "—"), *choices], **options)
        case "country":
            widget = forms.Select({"autocomplete": "country-name"})
            return forms.ChoiceField(choices=[("", "—"), *list_countries(language)], widget=widget, **options)
        case "radio":
            return forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **options)
        case "multiple":
            return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **options)
        case "checkbox":
            return forms.BooleanField(**options)
        case "hidden":
            return HiddenField(label=spec["label"], required=False, initial=spec.get("default", ""))
    attrs = {"autocomplete": _AUTOCOMPLETE[spec["name"]]} if spec["name"] in _AUTOCOMPLETE else {}
    return forms.CharField(widget=forms.TextInput(attrs), **text_options)


@cache
def get_country_codes() -> dict[str, str]:
    """Return ISO 3166 codes by English name, which is what a country field stores."""
    names = Locale("en").territories
    return {names[code]: code for code in SUPPORTED_REGIONS}


@cache
def list_countries(language: str) -> list[tuple[str, str]]:
    """Return pairs of each country's English name and its name in `language`, sorted by the latter."""
    try:
        names = Locale.parse(language.partition("-")[0]).territories
    except UnknownLocaleError, ValueError:
        names = Locale("en").territories
    countries = [(english_name, names.get(code, english_name)) for english_name, code in get_country_codes().items()]
    return sorted(countries, key=lambda country: unicodedata.normalize("NFKD", country[1]).casefold())
