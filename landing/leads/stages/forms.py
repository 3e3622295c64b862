from typing import Any

from django import forms

from landing.campaigns.models import Campaign, Revision
from landing.leads.models import StageRule
from landing.leads.stages import rules

MAX_RULES = 100  # of one campaign


def get_field_specs(campaign: Campaign) -> dict[str, dict[str, Any]]:
    """Return the latest spec of each form field in any revision, by name, with the choices of all revisions."""
    specs: dict[str, dict[str, Any]] = {}
    for fields in Revision.objects.filter(variant__campaign=campaign).values_list("fields", flat=True):
        for spec in fields:
            choices = [*specs.get(spec["name"], {}).get("choices", []), *spec.get("choices", [])]
            choices = ["Yes", "No"] if spec["kind"] == "checkbox" else list(dict.fromkeys(choices))
            specs[spec["name"]] = spec | {"choices": choices}
    return specs


class StageRuleForm(forms.Form):
    field = forms.ChoiceField(label="If the answer to")
    operator = forms.ChoiceField(label="Condition", choices=StageRule.Operator)
    value = forms.CharField(max_length=2000, help_text="A number, or answers with ; between them.")
    stage = forms.ChoiceField(label="Then the lead is", choices=StageRule._meta.get_field("stage").choices or ())

    def __init__(self, campaign: Campaign, data: Any = None) -> None:
        super().__init__(data)
        self.campaign, self.specs = campaign, get_field_specs(campaign)
        choices = [(name, spec["label"]) for name, spec in self.specs.items()]
        self.fields["field"] = forms.ChoiceField(label=self.fields["field"].label, choices=choices)

    def clean(self) -> None:
        if self.errors:
            return
        operator, value = self.cleaned_data["operator"], self.cleaned_data["value"]
        choices = self.specs[self.cleaned_data["field"]]["choices"]
        if self.campaign.stage_rules.count() >= MAX_RULES:
            self.add_error("value", f"A campaign can have {MAX_RULES} rules. Delete one first.")
        elif operator in rules.NUMERIC_OPERATORS:
            if not (bounds := rules.parse_range(value)) or bounds[0] != bounds[1]:
                self.add_error("value", "Enter one number, such as 50.")
        elif not (values := rules.split_values(value)):
            self.add_error("value", "Enter an answer.")
        elif choices and operator != StageRule.Operator.CONTAINS and values - rules.split_values(";".join(choices)):
            self.add_error("value", f"Use this field's choices: {'; '.join(choices)}")
