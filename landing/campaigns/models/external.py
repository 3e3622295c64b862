"""What variants need whose page was made elsewhere: an uploaded page, or a URL on another site."""

import secrets
from urllib.parse import unquote, urlsplit

from django.db import models

from landing.campaigns.models.campaign import Campaign


def generate_page_key() -> str:
    return secrets.token_hex(12)


class UploadedPage(models.Model):
    """One upload. It never changes, so its assets are cached as immutable."""

    key = models.CharField(max_length=24, unique=True, default=generate_page_key)
    filename = models.CharField(max_length=200)
    entry = models.CharField(max_length=300)  # the page's path in the archive
    html = models.TextField()  # with its references resolved, and its forms and blocks numbered
    paths = models.JSONField(default=list)  # of the stored assets, as `normalize_path` gives them
    findings = models.JSONField(default=dict)  # from landing.pages.uploaded.services
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.filename

    @property
    def asset_prefix(self) -> str:
        """Both the URL path of the assets, after a slash, and their directory in the storage."""
        return f"assets/pages/{self.key}/"

    @property
    def original_name(self) -> str:
        """The storage name of the file as it was uploaded. No public URL leads to it."""
        return f"uploaded-pages/{self.key}"


class TrackedName(models.Model):
    """A URL, form field or conversion that the script tag has reported from another site."""

    class Kind(models.TextChoices):
        URL = "url"
        FIELD = "field"
        CONVERSION = "conversion"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tracked_names", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=500)  # for a URL, from `normalize_page_url`
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "kind", "name"], name="one_tracked_name")]

    def __str__(self) -> str:
        return self.name


def normalize_page_url(url: str) -> str:
    """Return the host and path of `url`, without what sites commonly add or remove in a redirect."""
    try:
        parts = urlsplit(url)
        host = parts.netloc.lower().encode("idna").decode()
    except ValueError:
        return ""
    return (host.removeprefix("www.") + unquote(parts.path).lower().removesuffix("/index.html").rstrip("/"))[:500]
