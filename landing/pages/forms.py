"""The lead form, built from `Revision.fields`. A form with several steps needs no script: each step is a POST."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.safestring import SafeString

from landing.campaigns.models import Revision
from landing.core import emails
from landing.pages import consent, fields
from landing.pages.phrases import fill_phrase, get_phrases

HONEYPOT_FIELD = "leave_empty"
STEP_FIELD = "form_step"
INDEX_FIELD = "form_index"  # which of an uploaded page's forms was sent
RESERVED_NAMES = ("ticket", "consent", "consent_shown", STEP_FIELD, INDEX_FIELD, HONEYPOT_FIELD)


class LeadForm(forms.Form):
    """Holds the fields up to `step`, and shows those of that step.

    By default an unbound form is at its first step, and a bound one at the step that `data` names, or else its last.
    """

    def __init__(self, revision: Revision, data: Mapping[str, Any] | None = None, step: int | None = None) -> None:
        super().__init__(data, label_suffix="")
        self.revision, self.campaign = revision, revision.variant.campaign
        self.phrases = get_phrases(self.campaign)
        self.index = str(data.get(INDEX_FIELD, "")) if data else ""
        self.specs = {spec["name"]: spec for spec in revision.get_form_fields(self.index)}
        if self.campaign.consent_checkbox and self.campaign.consent_text:
            label = consent.render_consent_text(self.campaign)
            self.specs["consent"] = {"name": "consent", "label": label, "kind": "checkbox", "required": True}
        self.step_count = max(map(self._get_step, self.specs), default=1)
        steps = {str(number): number for number in range(1, self.step_count)}
        self.step = step or (1 if data is None else steps.get(data.get(STEP_FIELD, ""), self.step_count))
        shared_fields = fields.get_field_cache(self.campaign.language, frozendict(self.campaign.phrase_overrides))
        self.fields.update(
            (name, shared_fields.get_field(spec, self.phrases))
            for name, spec in self.specs.items()
            if self._get_step(name) <= self.step
        )

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        domain = emails.get_email_domain(email)
        if self.campaign.refuse_free_mail and emails.is_free_mail(domain):
            raise forms.ValidationError(self.phrases["free_mail"])
        refused = (emails.get_email_domain(f"@{entry}") for entry in self.campaign.refused_domains.split())
        if any(f".{domain}".endswith(f".{entry}") for entry in refused):
            raise forms.ValidationError(fill_phrase(self.phrases["refused_domain"], domain=email.rpartition("@")[2]))
        return email

    def full_clean(self) -> None:
        super().full_clean()
        if invalid := [name for name in self.fields if name in self.errors]:
            self._set_autofocus(invalid[0])

    @property
    def is_last_step(self) -> bool:
        return self.step == self.step_count

    @property
    def progress(self) -> str:
        return fill_phrase(self.phrases["step_progress"], step=self.step, count=self.step_count)

    @property
    def consent_html(self) -> SafeString:
        return consent.render_consent_text(self.campaign)

    @property
    def rows(self) -> list[tuple[forms.BoundField, bool]]:
        """The fields of this step and any earlier one with an error, each with whether the URL may prefill it."""
        return [
            (self[name], not self.is_bound and self.step == 1 and self._allows_prefill(name))
            for name in self.fields
            if self._is_shown(name)
        ]

    @property
    def earlier_answers(self) -> Iterator[SafeString]:
        """Hidden inputs that carry the answers of the earlier steps."""
        return (self[name].as_hidden({"id": False}) for name in self.fields if not self._is_shown(name))

    @property
    def answers(self) -> dict[str, str | bool]:
        values = {name: value for name, value in self.cleaned_data.items() if name not in ("email", "consent")}
        return {name: _format_answer(value) for name, value in values.items()}

    def build_next_step(self) -> LeadForm:
        """Return the unbound form of the next step. This form must be valid."""
        form = LeadForm(self.revision, step=self.step + 1)
        form.initial = self.cleaned_data
        form._set_autofocus(form.rows[0][0].name)
        return form

    def render_prefilled_widget(self, name: str, text: str) -> str:
        """Return the widget's HTML with `text` as its value, or "" if that is no valid answer."""
        field, kind = self.fields[name], self.specs[name]["kind"]
        value: Any = [choice.strip() for choice in text.split(";")] if kind == "multiple" else text
        if kind == "email":
            value = text.replace(" ", "+")  # A mail tool that does not encode its merge fields turns + into a space.
        with suppress(forms.ValidationError):
            attrs = self[name].build_widget_attrs({"id": self[name].auto_id})
            return str(field.widget.render(name, field.clean(value), attrs, self.renderer))
        return ""

    def _set_autofocus(self, name: str) -> None:
        self[name].field = self.fields[name] = copy.deepcopy(self.fields[name])  # Other forms share the original.
        self.fields[name].widget.attrs["autofocus"] = True

    def _get_step(self, name: str) -> int:
        return int(self.specs[name].get("step", 1))

    def _is_shown(self, name: str) -> bool:
        return self._get_step(name) == self.step or name in self.errors

    def _allows_prefill(self, name: str) -> bool:
        return self.specs[name]["kind"] == "hidden" or bool(self.specs[name].get("prefill"))


def _format_answer(value: Any) -> str | bool:
    if isinstance(value, list):
        return fields.CHOICE_SEPARATOR.join(dict.fromkeys(value))
    return value if isinstance(value, bool) else "" if value is None else str(value)
