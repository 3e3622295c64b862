"""The variant editor's form. It never changes a revision: it makes the next one."""

import copy
from typing import Any

from django import forms
from django.template import TemplateDoesNotExist, TemplateSyntaxError

from landing.campaigns import naming
from landing.campaigns.combinations import ElementData, preserves_combinations
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Revision, Variant
from landing.campaigns.services import add_variant, lock_campaign
from landing.console.campaigns.forms.builder import FormBuilderField
from landing.console.campaigns.forms.design import DesignForm, LibraryImageField, RecordListField
from landing.console.campaigns.forms.elements import clean_elements
from landing.console.campaigns.forms.fields import MultilineField
from landing.pages import layouts, rendering
from landing.pages.sections.rendering import BrokenSectionError
from landing.pages.sections.validation import SectionData, clean_sections

CONTENT_FIELDS = [field.name for field in Revision._meta.fields if field.editable and not field.primary_key]
JSON_FIELDS = ("fields", "sections", "thanks_sections", "elements")
MARKDOWN_HELP = "Select some words and press a button, or write Markdown."
FIX, IDEA = "fix", "idea"


class VariantForm(DesignForm):
    instance: Revision

    name = forms.CharField(label="Variant name", max_length=100, help_text="Only your team sees it. Say what it tests.")
    layout = forms.ChoiceField(widget=forms.RadioSelect)
    image = LibraryImageField("Image", "A cover, photo or screenshot.")
    favicon = LibraryImageField("Favicon")  # Only the brand sets it.
    sections = RecordListField()
    thanks_sections = RecordListField()
    elements = RecordListField()
    change = forms.ChoiceField(choices=[(FIX, FIX), (IDEA, IDEA)], required=False)
    seen = forms.CharField(widget=forms.HiddenInput, required=False)  # the variant's state when the editor opened

    class Meta:
        model = Revision
        fields = CONTENT_FIELDS
        field_classes = dict.fromkeys(["subheadline", "text", "thanks_text"], MultilineField)
        widgets = {"subheadline": forms.Textarea}
        labels = {
            "eyebrow": "Line above the headline",
            "subheadline": "Line below the headline",
            "form_heading": "Heading above the form",
            "button": "Button text",
            "thanks_headline": "Thank-you headline",
            "thanks_text": "Thank-you text",
        }
        help_texts = {
            "headline": "{utm_term:title|Your words} shows the ad’s keyword, or else your words.",
            "text": MARKDOWN_HELP,
            "thanks_text": MARKDOWN_HELP,
            "image_alt": "Read aloud to people who cannot see it.",
        }

    def __init__(self, start: Revision, data: Any = None, files: Any = None) -> None:
        """`start` is the revision whose content the editor opens with. Its variant is unsaved if it is a new one."""
        self.variant = variant = start.variant
        self._start = start
        initial = {
            "name": variant.name or naming.get_next_variant_name(variant.campaign),
            "seen": _get_version(variant),
        }
        super().__init__(data and data.copy(), files, instance=copy.copy(start), initial=initial)
        self.layouts = layouts.list_layouts()
        self.fields["layout"] = forms.ChoiceField(choices=[(name, name) for name in self.layouts])
        self.fields["fields"] = self._builder = FormBuilderField(self.instance.fields)

    def add_prefix(self, field_name: str) -> str:
        """An input named "elements" would shadow the DOM's `form.elements`."""
        return "tested_elements" if field_name == "elements" else field_name

    @property
    def requires_change_kind(self) -> bool:
        return self.variant.status != Variant.Status.DRAFT

    def clean_name(self) -> str:
        return naming.validate_variant_name(self.variant, self.cleaned_data["name"])

    def clean_sections(self) -> list[SectionData]:
        return clean_sections(self.cleaned_data["sections"], self.value_errors, stored=self._start.sections)

    def clean_thanks_sections(self) -> list[SectionData]:
        sections, stored = self.cleaned_data["thanks_sections"], self._start.thanks_sections
        return clean_sections(sections, self.value_errors, stored=stored, is_thank_you_page=True)

    @property
    def locked_elements(self) -> list[ElementData]:
        """The elements that may have results, and so can be paused but not removed."""
        return self.variant.revision.elements if self.requires_change_kind and self.variant.revision else []

    def clean(self) -> None:
        if "elements" in self.cleaned_data:
            values = {name: self.cleaned_data[name] for name in CONTENT_FIELDS if name in self.cleaned_data}
            page = Revision(**values | {"fields": self._builder.build_draft(self["fields"].data)})
            posted, locked = self.cleaned_data["elements"], self.locked_elements
            self.cleaned_data["elements"] = clean_elements(posted, page, self.fields, locked, self.value_errors)
        super().clean()

    def build_draft(self) -> Revision:
        """Return an unsaved revision with every valid value, for the preview."""
        self.is_valid()
        self.instance.fields = self._builder.build_draft(self["fields"].data)
        if self.instance.image.name != self._start.image.name:
            self.instance.update_image_dimensions()
        return self.instance

    def save_if_valid(self, author: str) -> Variant | None:
        """Return the variant, or None if the form has errors."""
        if not self.is_valid():
            return None
        revision, name = self.build_draft(), self.cleaned_data["name"]
        revision.author = author
        try:
            rendering.render_landing_page(revision, "", is_draft=True)
            rendering.render_thank_you_page(revision, is_draft=True)
        except BrokenSectionError as error:
            self.add_error(None, str(error))
            return None
        except (TemplateSyntaxError, TemplateDoesNotExist) as error:
            self.add_error("layout", f"This layout’s template is broken, so visitors would get no page: {error}")
            return None
        try:
            if self.variant.pk is None:
                return add_variant(self.variant.campaign, name, revision)
            with lock_campaign(self.variant.campaign, self.variant):
                self._save_changes(revision, name)
        except InvalidTransitionError as error:
            self.add_error(None, str(error))
            return None
        return self.variant

    def _save_changes(self, revision: Revision, name: str) -> None:
        variant, newest = self.variant, self.variant.revision
        edited = newest is None or _get_content(revision) != _get_content(newest)
        if (edited or name != variant.name) and self.cleaned_data["seen"] != _get_version(variant):
            self.data["seen"] = _get_version(variant)  # type: ignore[index]
            raise InvalidTransitionError(
                f"Someone else saved {variant.name} while you were editing. Your edits are still here. "
                "Look at theirs under Revisions, or save again to replace it with yours."
            )
        if edited:
            if self.requires_change_kind and newest and not preserves_combinations(newest.elements, revision.elements):
                raise InvalidTransitionError(f"{variant.name} has just changed. Your edits are still here: save again.")
            if self.requires_change_kind and not self.cleaned_data["change"]:
                raise InvalidTransitionError("Is this a small fix or a new idea? Choose one beside the Save button.")
            variant.add_revision(
                revision, reset_baseline=self.requires_change_kind and self.cleaned_data["change"] == IDEA
            )
        if name != variant.name:
            variant.name = name
            if not self.requires_change_kind:  # Once it has been live, other systems know it by its key.
                variant.key = naming.make_variant_key(variant)
            variant.save(update_fields=["name", "key"])


def _get_version(variant: Variant) -> str:
    return f"{variant.revision_id}:{variant.name}"


def _get_content(revision: Revision) -> list[Any]:
    texts = [str(getattr(revision, name)).strip() for name in CONTENT_FIELDS if name not in JSON_FIELDS]
    return [
        *texts,
        revision.elements,
        [clean_sections(stored, {}, stored=stored) for stored in (revision.sections, revision.thanks_sections)],
        [{"required": False} | field for field in revision.fields],
    ]
