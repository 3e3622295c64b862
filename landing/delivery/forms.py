from typing import Any

from django import forms
from django.db import transaction

from landing.campaigns.models import Campaign
from landing.delivery import lead_fields, services
from landing.delivery.models import Destination
from landing.rewards.segments import SOURCE_NAMES

MAX_CONDITIONS = 4
_CONDITION_PARTS = ("field", "operator", "value")


class DestinationForm(forms.Form):
    """The fields of every destination, with those of its transport's form."""

    name = forms.CharField(max_length=200, help_text="Shown in the log and on each campaign.")
    is_active = forms.BooleanField(label="Switched on", required=False)
    campaigns = forms.ModelMultipleChoiceField(
        Campaign.objects.filter(is_deleting=False).order_by("name"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    sources = forms.MultipleChoiceField(
        label="Latest source", choices=SOURCE_NAMES, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, destination: Destination, data: Any = None, campaign_id: str | None = None) -> None:
        """`campaign_id` is selected initially for a new destination."""
        super().__init__(data, label_suffix="")
        self.destination, transport = destination, destination.transport
        self.initial = {
            "name": destination.name,
            "is_active": destination.is_active,
            "campaigns": list(destination.campaigns.all()) if destination.pk else [campaign_id],
            "sources": destination.filters.get("sources", []),
            **destination.config,
        }
        self._transport_fields = transport.form_class().fields
        self.fields |= self._transport_fields
        for name in transport.secret_fields:
            if destination.pk:
                self.fields[name].required = False
                self.fields[name].widget.attrs["placeholder"] = "Stored. Enter a new one to replace it."
            self.fields[name].widget.attrs["autocomplete"] = "off"

        conditions = destination.filters.get("conditions", [])
        # A stored key stays available after its question is removed from the forms.
        stored_keys = [*destination.field_mapping, *(condition["field"] for condition in conditions)]
        labels = lead_fields.get_field_labels()
        labels |= {key: key.partition(".")[2] for key in stored_keys if key not in labels}
        operators = {name: label for name, (label, _) in lead_fields.OPERATORS.items()}
        for index in range(MAX_CONDITIONS):
            self.fields |= {
                f"field_{index}": forms.ChoiceField(label="Field", choices={"": "—"} | labels, required=False),
                f"operator_{index}": forms.ChoiceField(label="Condition", choices=operators, required=False),
                f"value_{index}": forms.CharField(label="Value", max_length=200, required=False),
            }
        for index, condition in enumerate(conditions):
            self.initial |= {f"{part}_{index}": condition[part] for part in _CONDITION_PARTS}
        self._mapping_keys = list(labels) if transport.supports_field_mapping else []
        for key in self._mapping_keys:
            self.fields[f"map_{key}"] = forms.CharField(label=labels[key], max_length=100, required=False)
            self.initial[f"map_{key}"] = destination.field_mapping.get(key)

    @property
    def main_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("name", *self._transport_fields)]

    @property
    def condition_rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{part}_{index}"] for part in _CONDITION_PARTS] for index in range(MAX_CONDITIONS)]

    @property
    def mapping_fields(self) -> list[forms.BoundField]:
        return [self[f"map_{key}"] for key in self._mapping_keys]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Destination.objects.filter(name=name).exclude(pk=self.destination.pk).exists():
            raise forms.ValidationError("Another destination has this name.")
        return name

    def clean(self) -> dict[str, Any]:
        values, conditions = self.cleaned_data, []
        for index in range(MAX_CONDITIONS):
            field, operator, value = (values.get(f"{part}_{index}") or "" for part in _CONDITION_PARTS)
            if not field:
                if value:
                    self.add_error(f"field_{index}", "Choose a field, or clear the value.")
            elif operator in ("greater", "less") and lead_fields.parse_first_number(value) is None:
                self.add_error(f"value_{index}", "Enter a number.")
            elif not value and operator != "filled":
                self.add_error(f"value_{index}", "Enter a value.")
            else:
                conditions.append({"field": field, "operator": operator or "equals", "value": value})
        field_mapping: dict[str, str] = {}
        for key in self._mapping_keys:
            if (target := values.get(f"map_{key}")) in field_mapping.values():
                self.add_error(f"map_{key}", "Another field has this name.")
            elif target:
                field_mapping[key] = target
        filters = {"sources": values.get("sources"), "conditions": conditions}
        return values | {"filters": {k: v for k, v in filters.items() if v}, "field_mapping": field_mapping}

    @transaction.atomic
    def save(self) -> Destination:
        values, destination = self.cleaned_data, self.destination
        if destination.pk:  # The secrets or the state may have changed since the form was loaded.
            destination = Destination.objects.select_for_update(no_key=True).get(pk=destination.pk)
        secret_fields = destination.transport.secret_fields
        destination.name, destination.paused_until = values["name"], None
        destination.filters, destination.field_mapping = values["filters"], values["field_mapping"]
        destination.config = {name: values[name] for name in self._transport_fields if name not in secret_fields}
        destination.secrets |= {name: values[name] for name in secret_fields if values[name]}
        destination.save()
        destination.campaigns.set(values["campaigns"])
        if values["is_active"] != destination.is_active:
            services.set_destination_active(destination, values["is_active"])
        return destination
