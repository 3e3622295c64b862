from datetime import datetime
from typing import Any

from django.core.files.images import get_image_dimensions
from django.db import models, transaction
from django.urls import reverse

from landing.campaigns import image_names, upload_paths
from landing.campaigns.models.campaign import Campaign
from landing.campaigns.models.design import Design
from landing.campaigns.models.external import TrackedName, UploadedPage, normalize_page_url


def get_default_fields() -> list[dict[str, Any]]:
    return [{"name": "email", "label": "Work email", "kind": "email", "required": True}]


class Variant(models.Model):
    """One of the pages that compete. Its content is its newest revision."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        LIVE = "live"
        PAUSED = "paused"
        ARCHIVED = "archived"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="variants")
    key = models.SlugField(max_length=60)
    name = models.CharField(max_length=100)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    paused_by_promotion = models.BooleanField(default=False)  # Undoing the promotion resumes it.
    resumed_by_promotion = models.BooleanField(default=False)  # Undoing the promotion pauses it.
    revision = models.OneToOneField("Revision", models.SET_NULL, null=True, editable=False, related_name="current_of")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="one_variant_per_key")]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        super().save(**options)
        self.campaign.bump_cache_version()

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_variant_change", args=[self.campaign_id, self.pk])

    @transaction.atomic
    def add_revision(self, revision: Revision, *, reset_baseline: bool) -> Revision:
        """Save a copy of `revision` as the current one. With `reset_baseline` its results start from zero."""
        previous = Variant.objects.select_for_update().get(pk=self.pk).revision
        revision.pk, revision._state.adding = None, True
        revision.variant = self
        revision.number = previous.number + 1 if previous else 1
        revision.baseline_number = previous.baseline_number if previous and not reset_baseline else revision.number
        revision.save()
        self.revision = revision
        self.save(update_fields=["revision"])
        return revision


class Revision(Design):
    """One version of a variant's content. It is immutable, so old results and open forms remain valid."""

    variant = models.ForeignKey(Variant, models.CASCADE, related_name="revisions", editable=False)
    number = models.PositiveIntegerField(editable=False)
    # The latest revision saved as a "new idea". Results are aggregated by variant and baseline.
    baseline_number = models.PositiveIntegerField(editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    author = models.CharField(max_length=150, blank=True, editable=False)

    # The hero, which is the first section. Its fields are columns, since layouts and the API read them by name.
    layout = models.CharField(max_length=60, default="split")
    eyebrow = models.CharField(max_length=80, blank=True)
    headline = models.CharField(max_length=200)
    subheadline = models.CharField(max_length=400, blank=True)
    text = models.TextField(max_length=10_000, blank=True)  # Markdown
    image = models.FileField(upload_to=upload_paths.build_image_path, blank=True)
    image_width = models.PositiveIntegerField(null=True, editable=False)
    image_height = models.PositiveIntegerField(null=True, editable=False)
    image_alt = models.CharField("image description", max_length=200, blank=True)
    # The sections below the hero. Each is {"id", "type", "hidden", <field>: <value>}; see landing.pages.sections.
    # An id is unique in the revision, and stays the same in later revisions and in clones.
    sections = models.JSONField(default=list, blank=True)

    form_heading = models.CharField(max_length=120, blank=True)
    # Each is {"name", "label", "kind", "required"}, with "choices" for a choice. landing.pages.forms has the kinds.
    fields = models.JSONField(default=get_default_fields)
    button = models.CharField(max_length=60, default="Get it now")
    thanks_headline = models.CharField(max_length=200, default="Thank you")
    thanks_text = models.TextField(max_length=10_000, blank=True)  # Markdown
    thanks_sections = models.JSONField(default=list, blank=True)
    elements = models.JSONField(default=list, blank=True)  # those with alternatives; see landing.campaigns.combinations

    combination = ""  # Not stored: `apply_combination` sets it on the copy that it returns.

    # A page that was made elsewhere has one of these two, and uses only the form and thank-you fields above.
    uploaded_page = models.ForeignKey(UploadedPage, models.PROTECT, null=True, editable=False, related_name="revisions")
    url = models.CharField(max_length=500, blank=True, editable=False)
    # For an upload {"forms", "origins", "allows_scripts", "position"}; for a URL {"thanks_url"}.
    external = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["variant", "number"], name="one_revision_per_number")]

    def __str__(self) -> str:
        return f"{self.variant}, revision {self.number}"

    @property
    def is_external(self) -> bool:
        return bool(self.url or self.uploaded_page_id)

    def get_form_fields(self, form_index: str) -> list[dict[str, Any]]:
        """Return the fields of one form of an uploaded page, or else `fields`, which covers all its forms."""
        fields: list[dict[str, Any]] = self.external.get("forms", {}).get(form_index, self.fields)
        return fields

    def get_tag_seen_at(self, url: str = "") -> datetime | None:
        """Return when the script tag last reported from `url`, by default this revision's."""
        names = TrackedName.objects.filter(campaign=self.variant.campaign_id, kind=TrackedName.Kind.URL)
        return names.filter(name=normalize_page_url(url or self.url)).values_list("seen_at", flat=True).first()

    def update_image_dimensions(self) -> None:
        """Record the image's dimensions, so that the page reserves its space while it loads."""
        name = self.image.name or ""
        dimensions: tuple[int | None, int | None] | None = image_names.get_dimensions(name)
        if not dimensions and name and not name.startswith("assets/"):
            dimensions = get_image_dimensions(self.image)
        self.image_width, self.image_height = dimensions or (None, None)

    @property
    def action(self) -> str:
        """The name under which this revision's results are counted, and by which the learner knows it."""
        return build_action_name(self.variant_id, self.baseline_number, self.combination)


def build_action_name(variant_id: int, baseline_number: int, combination: str = "") -> str:
    return f"{variant_id}.{baseline_number}.{combination}" if combination else f"{variant_id}.{baseline_number}"
