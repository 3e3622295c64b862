"""The tabs of a campaign's settings. Each saves its own fields and no others."""

import hashlib
import re
from datetime import timedelta
from typing import Any, ClassVar

from django import forms
from django.conf.locale import LANG_INFO
from django.contrib.auth.models import AnonymousUser, PermissionsMixin
from django.utils import timezone

from landing.campaigns import validation
from landing.campaigns.models import Campaign
from landing.campaigns.services import lock_campaign
from landing.console.campaigns.forms.campaign import CampaignForm
from landing.core.formatting import format_count
from landing.core.mail import is_mail_configured
from landing.pages.phrases import DEFAULT_CONSENT_TEXT, PHRASES, translate_phrases, translate_text
from landing.pages.third_party_tags import covers_admin_origin

CONFLICT_MESSAGE = (
    "Someone else changed these settings while you had them open. Look at theirs in another tab, "
    "or save again to replace them with yours."
)
_LANGUAGE_CODES = {  # by the English name and by the language's own
    str(info[name]).casefold(): code
    for code, info in LANG_INFO.items()
    for name in ("name", "name_local")
    if name in info
}


class SettingsForm(CampaignForm):
    title: ClassVar[str]
    permission: ClassVar[str] = "campaigns.change_campaign"
    field_permissions: ClassVar[dict[str, str]] = {}  # field name -> further permission needed to change it
    headings: ClassVar[dict[str, str]] = {}  # field name -> heading displayed above that field

    seen = forms.CharField(widget=forms.HiddenInput, required=False)
    confirmed = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, campaign: Campaign, data: Any = None, files: Any = None) -> None:
        self.before = campaign
        # Validation writes into the instance, and the rest of the screen must show what is stored.
        super().__init__(data and data.copy(), files, instance=Campaign.objects.get(pk=campaign.pk))
        self.initial["seen"] = self._compute_fingerprint()

    def restrict_to_user(self, user: PermissionsMixin | AnonymousUser) -> None:
        """Disable the fields that `user` may not change. Django ignores the posted value of a disabled field."""
        for name, permission in self.field_permissions.items():
            if not user.has_perm(permission):
                self.fields[name].disabled = True
                self.fields[name].help_text += " Only an admin can change this."

    @property
    def stored_fields(self) -> list[str]:
        return list(self._meta.fields or [])

    @property
    def rows(self) -> list[tuple[str, forms.BoundField]]:
        return [(self.headings.get(field.name, ""), field) for field in map(self.__getitem__, self._meta.fields or [])]

    def get_warning(self) -> str:
        """Describe what this save would break or erase. A non-empty warning requires a second submit."""
        return ""

    def save_if_valid(self) -> bool:
        """Return whether the settings were saved. If not, the form has errors."""
        if not self.is_valid():
            return False
        if (warning := self.get_warning()) and self.cleaned_data["confirmed"] != warning:
            return self._reject_save(f"{warning} Save again to go ahead.", confirmed=warning)
        with lock_campaign(self.before):
            if self.cleaned_data["seen"] != self._compute_fingerprint():
                return self._reject_save(CONFLICT_MESSAGE, seen=self._compute_fingerprint())
            if self.instance.slug != self.before.slug and self.before.was_published:
                return self._reject_save("The campaign has just been published, so its address is fixed.")
            self.instance.save(update_fields=self.stored_fields)
        return True

    def _reject_save(self, message: str, **hidden: str) -> bool:
        self.add_error(None, message)
        self.data.update(hidden)  # type: ignore[attr-defined]
        return False

    def _compute_fingerprint(self) -> str:
        values = [str(getattr(self.before, name)) for name in self.stored_fields]
        return hashlib.sha256(repr(values).encode()).hexdigest()


class GeneralSettingsForm(SettingsForm):
    title = "Offer and address"
    headings = {"file": "What a lead gets", "slug": "Where the page is"}

    class Meta(CampaignForm.Meta):
        fields = ["name", "time_zone", "file", "next_url", "slug", "host"]

    def __init__(self, campaign: Campaign, data: Any = None, files: Any = None) -> None:
        super().__init__(campaign, data, files)
        self.fields["slug"].disabled = campaign.was_published

    def clean_host(self) -> str:
        host = self.cleaned_data["host"] and validation.validate_campaign_host(self.cleaned_data["host"])
        if host and Campaign.objects.filter(host=host).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another campaign has this host name.")
        return str(host)

    def get_warning(self) -> str:
        warnings = []
        if self.before.host not in ("", self.instance.host):
            warnings.append(f"Ads and links that lead to {self.before.host} will stop working.")
        if self.before.file and not self.instance.file:
            warnings.append("Without a file, the download links that leads already have will stop working.")
        return " ".join(warnings) if self.before.was_published else ""


class PageSettingsForm(SettingsForm):
    title = "Sharing and language"
    headings = {"title": "In search results and shared links", "language": "Language and fixed words"}

    class Meta(CampaignForm.Meta):
        fields = [
            *("organisation", "title", "description", "social_image", "language"),
        ]

    def __init__(self, campaign: Campaign, data: Any = None, files: Any = None) -> None:
        super().__init__(campaign, data, files)
        for key, text in translate_phrases(campaign.language).items():
            self.fields[f"phrase-{key}"] = forms.CharField(
                label=PHRASES[key],
                required=False,
                max_length=300,
                initial=campaign.phrase_overrides.get(key),
                widget=forms.TextInput({"placeholder": text}),
            )

    @property
    def stored_fields(self) -> list[str]:
        return [*super().stored_fields, "phrase_overrides", "consent_text"]

    @property
    def phrase_fields(self) -> list[forms.BoundField]:
        return [self[f"phrase-{key}"] for key in PHRASES]

    def clean(self) -> None:
        super().clean()
        texts = {key: self.cleaned_data.get(f"phrase-{key}") for key in PHRASES}
        self.instance.phrase_overrides = {key: text for key, text in texts.items() if text}
        language = self.cleaned_data.get("language")
        if language and self.instance.consent_text == translate_text(DEFAULT_CONSENT_TEXT, self.before.language):
            self.instance.consent_text = translate_text(DEFAULT_CONSENT_TEXT, language)

    def clean_language(self) -> str:
        code: str = self.cleaned_data["language"].replace("_", "-")
        code = _LANGUAGE_CODES.get(code.casefold(), code)
        if not re.fullmatch(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8})*", code):
            raise forms.ValidationError("Please enter a language such as German, or a code such as de or pt-BR.")
        return code


class PrivacySettingsForm(SettingsForm):
    title = "Privacy"
    field_permissions = {"retention_days": "leads.delete_lead"}
    headings = {"use_cookies": "What is kept", "refuse_free_mail": "Who can sign up"}

    class Meta(CampaignForm.Meta):
        fields = [
            *("consent_text", "consent_checkbox", "privacy_url"),
            *("use_cookies", "retention_days", "refuse_free_mail", "refused_domains"),
        ]

    def clean_consent_checkbox(self) -> bool:
        if self.cleaned_data["consent_checkbox"] and self.cleaned_data.get("consent_text") == "":
            raise forms.ValidationError("Please write the consent text that people are to agree to.")
        return bool(self.cleaned_data["consent_checkbox"])

    def clean_retention_days(self) -> int | None:
        days: int | None = self.cleaned_data["retention_days"]
        if days == 0:
            raise forms.ValidationError("Please enter 1 or more, or leave this empty to keep the leads.")
        return days

    def clean_refused_domains(self) -> str:
        entries = validation.split_entries(self.cleaned_data["refused_domains"])
        domains = (validation.normalize_host_name(re.sub(r"^(\*?@|\*\.)", "", entry)) for entry in entries)
        return "\n".join(dict.fromkeys(domains))

    def get_warning(self) -> str:
        days = self.instance.retention_days
        if not days or days == self.before.retention_days:
            return ""
        expired_count = self.before.leads.filter(created_at__lt=timezone.now() - timedelta(days=days)).count()
        return (
            f"This erases {format_count(expired_count, 'lead')} for good now, "
            f"and every other lead {format_count(days, 'day')} after it arrived."
        )


class DeliverySettingsForm(SettingsForm):
    title = "Delivery"

    class Meta(CampaignForm.Meta):
        fields = ["mail_link", "double_opt_in"]

    def clean_double_opt_in(self) -> bool:
        if self.cleaned_data["double_opt_in"] and not is_mail_configured():
            raise forms.ValidationError("It needs a mail server, and none is set.")
        return bool(self.cleaned_data["double_opt_in"])


class EmbedSettingsForm(SettingsForm):
    title = "Embed"

    class Meta(CampaignForm.Meta):
        fields = ["embed_origins"]

    def clean_embed_origins(self) -> str:
        return _clean_origins(self.cleaned_data["embed_origins"], wildcard=False)


class TagSettingsForm(SettingsForm):
    title = "Tags"
    permission = "campaigns.change_tags"

    class Meta(CampaignForm.Meta):
        fields = ["analytics_tag", "conversion_tag", "tag_origins"]

    def clean_analytics_tag(self) -> str:
        return _validate_tag(self.cleaned_data["analytics_tag"])

    def clean_conversion_tag(self) -> str:
        return _validate_tag(self.cleaned_data["conversion_tag"])

    def clean_tag_origins(self) -> str:
        origins = _clean_origins(self.cleaned_data["tag_origins"], wildcard=True)
        for origin in origins.split():
            if covers_admin_origin(origin):
                raise forms.ValidationError(f"{origin} would let a tag reach this admin. List each site by name.")
        return origins


def _clean_origins(text: str, *, wildcard: bool) -> str:
    return "\n".join(
        dict.fromkeys(validation.normalize_origin(entry, wildcard=wildcard) for entry in validation.split_entries(text))
    )


def _validate_tag(tag: str) -> str:
    if tag and not (tag.startswith("<") and tag.endswith(">")):
        raise forms.ValidationError("Please paste the whole tag, from <script> to </script>.")
    for opening, closing in [("<script", "</script"), ("<!--", "-->")]:
        if tag.lower().rfind(opening) > tag.lower().rfind(closing):  # It would enclose the whole page.
            raise forms.ValidationError(f"This tag has a {opening} that is never closed.")
    return tag
