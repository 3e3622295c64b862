"""The settings tab for a campaign's goal and learner."""

from typing import Any

from django import forms

from landing.campaigns.models import Campaign
from landing.console.campaigns.forms.campaign import CampaignForm
from landing.console.campaigns.forms.labels import SETTING_LABELS
from landing.console.campaigns.forms.settings import SettingsForm
lazy from learner import LEARNERS, create_learner

MAX_REWARD = 1_000_000
MAX_ATTRIBUTION_DAYS = 3650
BASIC_LEARNERS = {"interval_estimate": "Earn most", "equal_split": "Even split"}


def _build_number_field(field_class: type[forms.IntegerField], name: str, minimum: int, maximum: int) -> forms.Field:
    label, help_text = SETTING_LABELS[name]
    return field_class(label=label, help_text=help_text, min_value=minimum, max_value=maximum)


class Learning(SettingsForm):
    title = "Learning"
    headings = {"submit_reward": "Rewards", "attribution_days": "Sales"}

    submit_reward = _build_number_field(forms.FloatField, "submit_reward", 0, MAX_REWARD)
    download_reward = _build_number_field(forms.FloatField, "download_reward", 0, MAX_REWARD)
    attribution_days = _build_number_field(forms.IntegerField, "attribution_days", 1, MAX_ATTRIBUTION_DAYS)

    class Meta(CampaignForm.Meta):
        fields = ["goal", "learner", "submit_reward", "download_reward", "attribution_days", "match_domain"]

    def __init__(self, campaign: Campaign, data: Any = None, files: Any = None) -> None:
        super().__init__(campaign, data, files)
        label, help_text = SETTING_LABELS["learner"]
        advanced = [(name, learner.title) for name, learner in LEARNERS.items() if name not in BASIC_LEARNERS]
        choices: list[tuple[str, Any]] = [*BASIC_LEARNERS.items(), ("Advanced", advanced)]
        self.fields["learner"] = forms.ChoiceField(label=label, help_text=help_text, choices=choices)
        for name, learner in LEARNERS.items():
            for parameter, definition in learner.parameters.items():
                self.fields[f"{name}-{parameter}"] = forms.CharField(
                    label=parameter.replace("_", " ").capitalize(),
                    help_text=f"{definition.description} Leave it empty, or enter {definition.constraint}.",
                    required=False,
                    max_length=100,
                    initial=campaign.learner_parameters.get(parameter) if name == campaign.learner else None,
                    widget=forms.TextInput({"placeholder": definition.default, "data-learner": name}),
                )

    @property
    def stored_fields(self) -> list[str]:
        return [*super().stored_fields, "learner_parameters"]

    @property
    def parameters(self) -> list[forms.BoundField]:
        return [field for field in self if "data-learner" in field.field.widget.attrs]

    def clean(self) -> None:
        super().clean()
        values = self.cleaned_data
        if values.get("submit_reward") == 0 and not (self.before.file and values.get("download_reward")):
            self.add_error("submit_reward", "With no reward to earn, no variant could win.")
        if name := values.get("learner"):
            prefix = f"{name}-"
            entered = {
                key.removeprefix(prefix): text for key, text in values.items() if key.startswith(prefix) and text
            }
            try:
                parsed = create_learner(name, ["a", "b"], **entered).settings
            except ValueError as error:
                self.add_error("learner", str(error))
            else:
                self.instance.learner_parameters = {parameter: parsed[parameter] for parameter in entered}
