from typing import Any

from django import forms
from django.db import transaction

from landing.campaigns.models import Brand, Campaign
from landing.console.campaigns.forms.design import DesignForm, RecordListField
from landing.console.campaigns.forms.fields import HttpUrlField, MultilineField, UploadField
from landing.console.campaigns.forms.labels import SETTING_LABELS
from landing.pages.brand import apply_brand
from landing.pages.sections.builtin import FOOTER_LINKS


class BrandForm(DesignForm):
    instance: Brand

    favicon = UploadField("favicon", "Favicon", "The square icon in the browser’s tab.")
    footer_links = RecordListField()
    campaigns = forms.ModelMultipleChoiceField(
        Campaign.objects.exclude(status=Campaign.Status.ARCHIVED),
        label="Also apply to these campaigns",
        help_text="Their variants get this design and these links, as a small fix that keeps the results.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )

    class Meta:
        model = Brand
        fields = [field.name for field in Brand._meta.fields if not field.primary_key]
        field_classes = {"consent_text": MultilineField, "privacy_url": HttpUrlField}
        labels = {"organisation": "Company name", "privacy_url": "Privacy policy"}
        help_texts = {name: SETTING_LABELS[name][1] for name in ("organisation", "consent_text", "privacy_url")}

    def __init__(self, data: Any = None, files: Any = None) -> None:
        super().__init__(
            data,
            files,
            instance=Brand.objects.first() or Brand(pk=Brand.SINGLETON_PK, heading_font="inter", body_font="inter"),
        )

    def clean_footer_links(self) -> list[dict[str, Any]]:
        links = FOOTER_LINKS.clean(self.cleaned_data["footer_links"], "footer_links", self.value_errors)
        for index, link in enumerate(links):
            if link["label"] and not link["url"]:
                self.value_errors.setdefault(f"footer_links.{index}.url", "Please enter where this link leads.")
        return [link for link in links if link["url"]]

    @transaction.atomic
    def save_and_apply(self, author: str) -> None:
        brand = self.save()
        for campaign in self.cleaned_data["campaigns"]:
            apply_brand(brand, campaign, author, previous=self.brand)
