"""Base form of the creation screen and the settings tabs: labels, field classes and slug validation."""

import re
from typing import Any

from django import forms
from django.conf import settings
from django.db import models

from landing.campaigns import naming, validation
from landing.campaigns.models import Brand, Campaign
from landing.console.campaigns.forms.fields import HttpUrlField, MultilineField, UploadField, list_time_zone_choices
from landing.console.campaigns.forms.labels import SETTING_LABELS
from landing.pages.phrases import DEFAULT_CONSENT_TEXT


def build_form_field(field: models.Field[Any, Any], **options: Any) -> forms.Field | None:
    label, help_text = SETTING_LABELS[field.name]
    options |= {"label": label, "help_text": help_text}
    if isinstance(field, models.FileField):
        return UploadField(field.name, label, help_text)
    if field.name == "time_zone":
        return forms.ChoiceField(choices=list_time_zone_choices, **options)
    if isinstance(field, models.URLField):
        options["form_class"] = HttpUrlField
    elif isinstance(field, models.TextField):
        options["form_class"] = MultilineField
    return field.formfield(**options)


class CampaignForm(forms.ModelForm):  # type: ignore[type-arg]
    instance: Campaign

    class Meta:
        model = Campaign
        fields: list[str] = []
        formfield_callback = build_form_field

    @property
    def site_host(self) -> str:
        return settings.SITE_URL.partition("://")[2]

    def clean_slug(self) -> str:
        if self.fields["slug"].disabled:
            return self.instance.slug
        slug: str = self.cleaned_data["slug"].lower()
        others = Campaign.objects.exclude(pk=self.instance.pk).values_list("slug", flat=True)
        taken = {slug.lower() for slug in others}
        if not slug:
            base_slug = naming.make_slug(self.cleaned_data.get("name", "")) or "campaign"
            return naming.find_unused_name(base_slug, taken | validation.RESERVED_SLUGS)
        if slug in validation.RESERVED_SLUGS:
            raise forms.ValidationError("This site uses that address itself. Please choose another.")
        if slug in taken:
            raise forms.ValidationError("Another campaign has this address.")
        if not re.search(r"[a-z0-9]", slug):
            raise forms.ValidationError("An address needs a letter or a digit.")
        return slug


class CampaignCreationForm(CampaignForm):
    class Meta(CampaignForm.Meta):
        fields = ["name", "file", "next_url", "slug", "time_zone"]

    def __init__(self, data: Any = None, files: Any = None) -> None:
        brand = Brand.objects.first() or Brand()
        defaults = {"consent_text": DEFAULT_CONSENT_TEXT} | brand.get_campaign_defaults()
        super().__init__(data, files, instance=Campaign(**defaults))
        self.fields["name"].widget.attrs["autofocus"] = True
        self.fields["slug"].required = False
        self.fields["slug"].widget.attrs["data-from"] = "id_name"
        self.fields["time_zone"].widget.attrs["data-local-zone"] = not self.is_bound
