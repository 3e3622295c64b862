"""The forms of variants whose page was made elsewhere. Like the editor's, each save makes the next revision."""

import copy
import re
from abc import abstractmethod
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.models import User

from landing.campaigns import naming, services
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Revision, Variant
from landing.campaigns.models.external import normalize_page_url
from landing.console.campaigns.forms import fields
from landing.pages.forms import RESERVED_NAMES
from landing.pages.uploaded import archive
from landing.pages.uploaded import services as uploads
from landing.pages.uploaded.detection import Spec
from landing.pages.uploaded.rendering import OWN_FORM

CONFLICT_MESSAGE = "Someone else has saved this variant meanwhile. Save again to replace their changes."

_COLUMN_NAME = re.compile(r"\w{1,60}", re.ASCII)
_TEXT_FIELDS = ("button", "thanks_headline", "thanks_text")


class ExternalVariantForm(forms.Form):
    name = forms.CharField(label="Variant name", max_length=100, help_text="Only your team sees it.")
    seen = forms.CharField(widget=forms.HiddenInput, required=False)  # the current revision when the screen opened

    def __init__(self, start: Revision, user: User, data: Any = None, files: Any = None) -> None:
        self.start, self.variant, self.user = start, start.variant, user
        name = self.variant.name or naming.get_next_variant_name(self.variant.campaign)
        super().__init__(data and data.copy(), files, initial={"name": name, "seen": self.variant.revision_id})

    def clean_name(self) -> str:
        return naming.validate_variant_name(self.variant, self.cleaned_data["name"])

    @abstractmethod
    def update_revision(self, revision: Revision) -> bool:
        """Apply the cleaned data, and return whether the variant's results must start from zero."""

    def save_if_valid(self) -> Variant | None:
        if not self.is_valid():
            return None
        try:
            return self._save_revision()
        except forms.ValidationError as error:
            self.add_error(None, error)
        except InvalidTransitionError as error:
            self.add_error(None, str(error))
        return None

    def _save_revision(self) -> Variant:
        revision, variant, name = copy.copy(self.start), self.variant, self.cleaned_data["name"]
        revision.author = self.user.get_username()
        is_new_idea = self.update_revision(revision)
        if variant.pk is None:
            return services.add_variant(variant.campaign, name, revision)
        with services.lock_campaign(variant.campaign, variant):
            if self.cleaned_data["seen"] != str(variant.revision_id):
                self.data["seen"] = variant.revision_id  # type: ignore[index]
                raise InvalidTransitionError(CONFLICT_MESSAGE)
            content = ("uploaded_page_id", "url", "external", *_TEXT_FIELDS)
            if any(getattr(revision, field) != getattr(variant.revision, field) for field in content):
                variant.add_revision(revision, reset_baseline=is_new_idea and variant.status != Variant.Status.DRAFT)
            variant.name = name
            variant.save(update_fields=["name"])
        return variant


class UrlVariantForm(ExternalVariantForm):
    url = fields.HttpUrlField(
        label="Page address", max_length=500, help_text="Visitors are sent here with their UTM tags."
    )
    thanks_url = fields.HttpUrlField(
        label="Thank-you address",
        max_length=500,
        required=False,
        help_text="Optional. Reaching it counts as a conversion.",
    )

    def __init__(self, start: Revision, user: User, data: Any = None, files: Any = None) -> None:
        super().__init__(start, user, data, files)
        self.initial = dict(self.initial) | {"url": start.url, "thanks_url": start.external.get("thanks_url")}

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"]
        campaign = self.variant.campaign
        own_urls = (campaign.url, f"{settings.SITE_URL}/{campaign.slug}/")
        if normalize_page_url(url) in map(normalize_page_url, own_urls):
            raise forms.ValidationError("This is the campaign's own address, which would redirect to itself.")
        if self.variant.status == Variant.Status.LIVE and normalize_page_url(url) != normalize_page_url(self.start.url):
            raise forms.ValidationError("Pause the variant first, so that the tag can be checked on the new page.")
        return url

    def clean_thanks_url(self) -> str:
        url: str = self.cleaned_data["thanks_url"]
        if url and normalize_page_url(url) == normalize_page_url(self.cleaned_data.get("url", "")):
            raise forms.ValidationError("Its path must differ from the page's, or every visitor would count.")
        return url

    def update_revision(self, revision: Revision) -> bool:
        revision.url = self.cleaned_data["url"]
        revision.headline = normalize_page_url(revision.url)[:200]
        revision.external = {"thanks_url": self.cleaned_data["thanks_url"]}
        return bool(revision.url != self.start.url)


class PageUploadForm(ExternalVariantForm):
    file = forms.FileField(
        label="HTML file or zip",
        widget=forms.FileInput({"accept": ".html,.htm,.zip"}),
        help_text=f"Zip the page with its styles and images. Up to {archive.MAX_UPLOAD_BYTES // archive.MEGABYTE} MB.",
    )
    entry = forms.CharField(
        label="Page in the zip", max_length=300, required=False, help_text="Only if it is not index.html."
    )
    is_new_idea = forms.BooleanField(label="This is a new idea: count its results from zero", required=False)

    def __init__(self, start: Revision, user: User, data: Any = None, files: Any = None) -> None:
        super().__init__(start, user, data, files)
        if self.variant.status == Variant.Status.DRAFT:
            del self.fields["is_new_idea"]

    def update_revision(self, revision: Revision) -> bool:
        file = self.cleaned_data["file"]
        page = uploads.store_page(file, file.name, self.cleaned_data["entry"])
        allows_scripts = self.user.has_perm("campaigns.change_tags")
        uploads.apply_page(
            revision, page, origins=self.start.external.get("origins", []), allows_scripts=allows_scripts
        )
        return bool(self.cleaned_data.get("is_new_idea"))


class UploadedPageForm(ExternalVariantForm):
    """Corrects what was found in an upload."""

    origins = forms.MultipleChoiceField(
        label="Other sites that it may load from", required=False, widget=forms.CheckboxSelectMultiple
    )
    allows_scripts = forms.BooleanField(
        label="Run the page's scripts",
        required=False,
        help_text="Like a tag, they can read what visitors type. Admins only.",
    )
    position = forms.ChoiceField(label="Add our own form", required=False)
    email_label = forms.CharField(label="Its email label", max_length=200)
    button = forms.CharField(label="Its button text", max_length=60)
    thanks_headline = forms.CharField(label="Thank-you headline", max_length=200)
    thanks_text = fields.MultilineField(
        label="Thank-you text", max_length=10_000, required=False, widget=forms.Textarea
    )

    def __init__(self, start: Revision, user: User, data: Any = None, files: Any = None) -> None:
        super().__init__(start, user, data, files)
        assert start.uploaded_page is not None
        self.findings, current = start.uploaded_page.findings, start.external
        own_fields = current["forms"].get(OWN_FORM)
        self.initial = (
            dict(self.initial)
            | {name: getattr(start, name) for name in _TEXT_FIELDS}
            | {
                "origins": current["origins"],
                "allows_scripts": current["allows_scripts"],
                "position": current["position"] if own_fields else "",
                "email_label": own_fields[0]["label"] if own_fields else "Email",
            }
        )
        positions = [(str(index), f"After “{text}”") for index, text in enumerate(self.findings["blocks"])]
        choice_fields: dict[str, Any] = self.fields
        choice_fields["position"].choices = [("", "No"), *positions, (uploads.END_POSITION, "At the end")]
        choice_fields["origins"].choices = [(origin, origin) for origin in self.findings["origins"]]
        if not user.has_perm("campaigns.change_tags"):
            self.fields["allows_scripts"].disabled = True
            self.fields["origins"].disabled = current["allows_scripts"]  # Approving a site would run its scripts.
        for form in self.findings["forms"]:
            self._add_form_fields(form["index"], form["fields"], current["forms"].get(form["index"]))

    @property
    def found_forms(self) -> list[dict[str, Any]]:
        return [
            {
                "label": form["label"],
                "use": self[f"use-{form['index']}"],
                "rows": [
                    (spec, self[f"column-{form['index']}-{number}"], self[f"required-{form['index']}-{number}"])
                    for number, spec in enumerate(form["fields"])
                ],
            }
            for form in self.findings["forms"]
        ]

    def update_revision(self, revision: Revision) -> bool:
        values = self.cleaned_data
        used = (form for form in self.findings["forms"] if values[f"use-{form['index']}"])
        page_forms = {form["index"]: self._read_form_fields(form["index"], form["fields"]) for form in used}
        if values["position"]:
            page_forms[OWN_FORM] = uploads.build_own_fields(values["email_label"])
        if not page_forms:
            raise forms.ValidationError("Use one of the page's forms, or add ours: without one it could get no lead.")
        for name in _TEXT_FIELDS:
            setattr(revision, name, values[name])
        revision.external = {name: values[name] for name in ("origins", "allows_scripts")}
        revision.external["position"] = values["position"] or self.start.external["position"]
        uploads.set_forms(revision, page_forms)
        return False

    def _add_form_fields(self, index: str, found: list[Spec], current: list[Spec] | None) -> None:
        self.fields[f"use-{index}"] = forms.BooleanField(
            label="Send this form to leadgen", required=False, initial=current is not None
        )
        by_control = {spec["controls"][0]: spec for spec in current or found}
        for number, found_spec in enumerate(found):
            spec, label = by_control.get(found_spec["controls"][0], {}), found_spec["label"]
            self.fields[f"column-{index}-{number}"] = forms.CharField(
                max_length=60,
                required=False,
                initial=spec.get("name"),
                widget=forms.TextInput({"aria-label": f"Column of {label}"}),
            )
            self.fields[f"required-{index}-{number}"] = forms.BooleanField(
                required=False,
                initial=spec.get("required"),
                widget=forms.CheckboxInput({"aria-label": f"{label} is required"}),
            )

    def _read_form_fields(self, index: str, found: list[Spec]) -> list[Spec]:
        specs: dict[str, Spec] = {}
        for number, spec in enumerate(found):
            key = f"column-{index}-{number}"
            if not (name := self.cleaned_data[key]):
                continue
            if name in specs or name in RESERVED_NAMES or not _COLUMN_NAME.fullmatch(name):
                raise forms.ValidationError({key: "Choose a name of its own, of letters, digits and underscores."})
            if name == "email" and spec["kind"] not in ("text", "email"):
                raise forms.ValidationError({key: "Only a text field can take the email address."})
            kind = "email" if name == "email" else "text" if spec["kind"] == "email" else spec["kind"]
            is_required = name == "email" or (self.cleaned_data[f"required-{index}-{number}"] and kind != "hidden")
            specs[name] = spec | {"name": name, "kind": kind, "required": is_required}
        if "email" not in specs:
            raise forms.ValidationError({f"use-{index}": "One of this form's columns must be named email."})
        return list(specs.values())
