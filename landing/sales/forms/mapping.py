"""The forms that map an uploaded file's columns and set its parse options."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from django import forms
from django.conf import settings

from landing.campaigns.models import Campaign
from landing.sales import parsers, services, spend
from landing.sales.models import Upload

NO_COLUMN = "none"
FIELD_LABELS = {
    "id": "Deal id",
    "email": "Email",
    "visitor_id": "Visitor id",
    "status": "Status",
    "cancelled": "Cancelled",
    "amount": "Amount",
    "refunded": "Refunded",
    "currency": "Currency",
    "date": "Date",
    "end_date": "End date",
    "utm_campaign": "Ad campaign (utm_campaign)",
    "platform": "Platform",
    "spend": "Spend",
}
PLATFORM_CHOICES = [(platform, label) for platform, (label, *_) in spend.PLATFORMS.items()]


class ListField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [item.strip() for item in super().clean(value).split(",") if item.strip()]


def _make_choice_field(label: str, choices: Mapping[str, str], default_label: str = "Automatic") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", default_label), *choices.items()])


class MappingForm(forms.Form):
    """A column is chosen by its index."""

    kind: str

    date_order = _make_choice_field(
        "Date order", {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}
    )
    time_zone = forms.CharField(
        max_length=100, initial=settings.TIME_ZONE, help_text="For dates that have none, such as Europe/Berlin."
    )

    def __init__(
        self, preview: parsers.Preview, options: parsers.ParseOptions, data: Any = None, **kwargs: Any
    ) -> None:
        """`options` are those that `preview` was built with."""
        super().__init__(data, label_suffix="", **kwargs)
        self._header, self._base_options = preview.header, replace(options, sheet=preview.sheet)
        columns = {str(index): name[:80] for index, name in enumerate(preview.header)} | {NO_COLUMN: "Use no column"}
        for name in parsers.SCHEMAS[self.kind].fields:
            detected = f"Automatic: {preview.mapping[name][:80]}" if name in preview.mapping else "None found"
            self.fields[f"column_{name}"] = _make_choice_field(FIELD_LABELS[name], columns, detected)

    def get_column_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("column_")]

    def get_setting_fields(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.startswith("column_")]

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.get_options().validate()
        except parsers.ParseError as error:
            self.add_error(error.option, error.message)

    def get_options(self) -> parsers.ParseOptions:
        columns = {
            name: "" if choice == NO_COLUMN else self._header[int(choice)]
            for name in parsers.SCHEMAS[self.kind].fields
            if (choice := self.cleaned_data[f"column_{name}"])
        }
        values = {name: value for name, value in self.cleaned_data.items() if hasattr(self._base_options, name)}
        return replace(self._base_options, columns=columns, **values)

    def get_raw_data(self) -> dict[str, str]:
        return {name: self.data.get(name, "") for name in self.fields}

    def get_job_arguments(self) -> dict[str, Any]:
        return {"options": asdict(self.get_options())}


class AmountMappingForm(MappingForm):
    currency = forms.CharField(
        label="Default currency", max_length=3, initial="USD", help_text="For amounts that have none."
    )
    decimal_mark = _make_choice_field("Decimal mark", {".": "Point: 1,200.50", ",": "Comma: 1.200,50"})


class SalesMappingForm(AmountMappingForm):
    kind = Upload.Kind.SALES
    field_order = ["currency", "source", "won", "ignored_columns", "on_conflict", "amount_unit", "decimal_mark"]

    source = forms.CharField(
        required=False,
        widget=forms.TextInput({"placeholder": "Automatic"}),
        help_text="The system whose ids these are. A deal with the same source and id is corrected.",
    )
    won = ListField(
        label="More statuses that mean won", max_length=2000, required=False, help_text="Separated by commas."
    )
    ignored_columns = ListField(
        label="Columns to ignore", max_length=2000, required=False, help_text="Their headers, separated by commas."
    )
    on_conflict = _make_choice_field(
        "If a deal may be a stored one", {"update": "Update the stored deal", "add": "Add it as a new deal"}, "Ask"
    )
    amount_unit = _make_choice_field("Amount unit", {"major": "Major: 12 is $12", "minor": "Minor: 1200 is $12"})

    def clean_source(self) -> str:
        source: str = self.cleaned_data["source"]
        try:
            return source and services.clean_source(source)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def get_job_arguments(self) -> dict[str, Any]:
        return super().get_job_arguments() | {name: self.cleaned_data[name] for name in ("source", "on_conflict")}


class ContactsMappingForm(MappingForm):
    kind = Upload.Kind.CONTACTS
    field_order = ["known_since"]

    known_since = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="For contacts with no date. Left empty, they are known from now on.",
    )

    def get_job_arguments(self) -> dict[str, Any]:
        day = self.cleaned_data["known_since"]
        return super().get_job_arguments() | {"known_since": day and day.isoformat()}


class SpendMappingForm(AmountMappingForm):
    kind = Upload.Kind.SPEND
    field_order = ["campaign", "platform", "currency"]

    time_zone = None  # type: ignore[assignment]
    campaign = forms.ModelChoiceField(Campaign.objects, help_text="The campaign that these ads lead to.")
    platform = _make_choice_field("Platform of all rows", dict(PLATFORM_CHOICES))

    def get_job_arguments(self) -> dict[str, Any]:
        values = {"campaign_id": self.cleaned_data["campaign"].pk, "platform": self.cleaned_data["platform"]}
        return super().get_job_arguments() | values


MAPPING_FORMS: dict[str, type[MappingForm]] = {
    form.kind: form for form in (SalesMappingForm, ContactsMappingForm, SpendMappingForm)
}
