import time
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.urls import reverse

from landing.campaigns import upload_paths


def get_default_time_zone() -> str:
    return settings.TIME_ZONE


class Campaign(models.Model):
    """One offer, and the settings that all its variants share. Lists are stored as text, one entry per line."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        LIVE = "live"
        ARCHIVED = "archived"

    class Goal(models.TextChoices):
        LEADS = "leads"
        QUALIFIED = "qualified", "Qualified leads"
        SALES = "sales"
        REVENUE = "revenue"

    name = models.CharField(max_length=100)
    slug = models.SlugField("address", max_length=60, unique=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    host = models.CharField("own host name", max_length=253, blank=True)
    time_zone = models.CharField(max_length=60, default=get_default_time_zone)
    is_demo = models.BooleanField(default=False)  # Only a demo takes simulated visitors.
    is_deleting = models.BooleanField(default=False, editable=False)  # Partly deleted; cannot be restored.
    created_at = models.DateTimeField(auto_now_add=True)
    # Changes with the campaign or any of its variants, to invalidate other processes' caches.
    cache_version = models.BigIntegerField(default=0, editable=False)

    title = models.CharField("page title", max_length=120, blank=True)
    description = models.CharField(max_length=300, blank=True)
    social_image = models.FileField(upload_to=upload_paths.build_image_path, blank=True)
    organisation = models.CharField(max_length=100, blank=True)
    language = models.CharField(max_length=20, default="en")
    phrase_overrides = models.JSONField(default=dict, blank=True)  # by key of landing.pages.phrases.PHRASES

    file = models.FileField(upload_to=upload_paths.build_gated_file_path, max_length=255, blank=True)
    next_url = models.URLField("booking page", max_length=500, blank=True)

    goal = models.CharField(max_length=10, choices=Goal, default=Goal.LEADS)
    submit_reward = models.FloatField(default=1.0)
    download_reward = models.FloatField(default=0.25)
    learner = models.CharField(max_length=50, default="interval_estimate")
    learner_parameters = models.JSONField(default=dict, blank=True)
    attribution_days = models.PositiveSmallIntegerField(default=180)
    match_domain = models.BooleanField("match sales by company domain", default=False)

    refuse_free_mail = models.BooleanField(default=False)
    refused_domains = models.TextField(max_length=20_000, blank=True)

    consent_text = models.TextField(max_length=2000, blank=True)
    consent_checkbox = models.BooleanField(default=False)
    privacy_url = models.URLField("privacy policy", max_length=500, blank=True)
    use_cookies = models.BooleanField(default=True)
    retention_days = models.PositiveSmallIntegerField(null=True, blank=True)

    mail_link = models.BooleanField("email the download link", default=True)
    double_opt_in = models.BooleanField("double opt-in", default=False, db_default=False)
    mail_texts = models.JSONField(default=dict, blank=True)  # by kind of mail, its edited "subject" and "body"

    analytics_tag = models.TextField(max_length=10_000, blank=True)
    conversion_tag = models.TextField(max_length=10_000, blank=True)
    tag_origins = models.TextField(max_length=2000, blank=True)
    embed_origins = models.TextField(max_length=2000, blank=True)

    class Meta:
        ordering = ["-created_at"]
        permissions = [("change_tags", "Can put scripts on a campaign's pages")]
        constraints = [models.UniqueConstraint(fields=["host"], condition=~models.Q(host=""), name="one_per_host")]

    def __str__(self) -> str:
        return self.name

    def save(self, **options: Any) -> None:
        super().save(**options)
        self.bump_cache_version()

    def get_absolute_url(self) -> str:
        return reverse("admin:campaigns_campaign_change", args=[self.pk])

    def bump_cache_version(self) -> None:
        self.cache_version = time.time_ns()
        Campaign.objects.filter(pk=self.pk).update(cache_version=self.cache_version)

    @property
    def was_published(self) -> bool:
        return self.status == self.Status.LIVE or self.variants.exclude(status="draft").exists()

    @property
    def has_sales_goal(self) -> bool:
        return self.goal in (self.Goal.SALES, self.Goal.REVENUE)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def origin(self) -> str:
        return f"{urlsplit(settings.SITE_URL).scheme}://{self.host}" if self.host else settings.SITE_URL

    @property
    def url(self) -> str:
        return f"{self.origin}/" if self.host else f"{self.origin}/{self.slug}/"
