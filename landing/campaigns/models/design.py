from typing import Any

from django.db import models

from landing.campaigns import upload_paths


class Design(models.Model):
    """The appearance that a revision copies from the brand, and may then change."""

    class Corners(models.TextChoices):
        SQUARE = "square"
        SOFT = "", "Soft"
        ROUND = "round"

    logo = models.FileField(upload_to=upload_paths.build_image_path, blank=True)
    favicon = models.FileField(upload_to=upload_paths.build_image_path, blank=True)
    accent = models.CharField(max_length=7, default="#4f46e5")
    background = models.CharField(max_length=7, default="#ffffff")
    # A bundled font's key, or an uploaded family's storage names separated by spaces. Empty: the layout's own font.
    heading_font = models.CharField(max_length=1200, blank=True)
    body_font = models.CharField(max_length=1200, blank=True)
    corners = models.CharField(max_length=10, choices=Corners, blank=True)

    class Meta:
        abstract = True

    def get_design(self) -> dict[str, Any]:
        return {field.name: str(getattr(self, field.name) or "") for field in Design._meta.fields}


class Brand(Design):
    """The defaults of new campaigns and variants. There is at most one row."""

    SINGLETON_PK = 1

    organisation = models.CharField(max_length=100, blank=True)
    footer_links = models.JSONField(default=list, blank=True)  # Each is {"label", "url"}.
    consent_text = models.TextField(max_length=2000, blank=True)
    privacy_url = models.URLField(max_length=500, blank=True)

    def __str__(self) -> str:
        return self.organisation or "Brand"

    def get_campaign_defaults(self) -> dict[str, str]:
        values = {name: getattr(self, name) for name in ("organisation", "consent_text", "privacy_url")}
        return {name: value for name, value in values.items() if value}
