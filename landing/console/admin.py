from django.contrib import admin
from django.urls import URLPattern
from unfold.admin import ModelAdmin

from landing.campaigns.models import Campaign


@admin.register(Campaign)
class CampaignAdmin(ModelAdmin):
    """Gives campaigns their place and their usual URL names in the admin. The screens are all our own."""

    search_fields = ["name", "slug"]

    def get_urls(self) -> list[URLPattern]:
        from landing.console.campaigns.urls import urlpatterns  # Only here: every process loads this module.

        return urlpatterns
