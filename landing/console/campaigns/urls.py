"""Everything under /admin/campaigns/campaign/."""

from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path

from landing.console.campaigns.views import actions, campaigns, editor, external, settings
from landing.core.views import require_staff


def _build_route(route: str, view: Callable[..., Any], permission: str, name: str) -> URLPattern:
    return path(route, require_staff(view, f"campaigns.{permission}"), name=f"campaigns_{name}")


urlpatterns = [
    _build_route("", campaigns.list_campaigns, "view_campaign", "campaign_changelist"),
    _build_route("add/", campaigns.create_campaign, "add_campaign", "campaign_add"),
    _build_route("<int:pk>/change/", campaigns.show_campaign, "view_campaign", "campaign_change"),
    _build_route("<int:pk>/delete/", campaigns.delete_campaign, "delete_campaign", "campaign_delete"),
    _build_route("<int:pk>/settings/<slug:tab>/", settings.edit_settings, "change_campaign", "campaign_settings"),
    _build_route("<int:pk>/do/<slug:action>/", actions.run_campaign_action, "change_campaign", "campaign_action"),
    _build_route("<int:pk>/layouts/<slug:layout>/", editor.show_layout_sample, "view_campaign", "layout"),
    _build_route("<int:pk>/variants/add/", editor.create_variant, "add_variant", "variant_add"),
    _build_route("<int:pk>/variants/add/url/", external.create_url_variant, "add_variant", "variant_add_url"),
    _build_route("<int:pk>/variants/add/upload/", external.upload_page, "add_variant", "variant_add_upload"),
    _build_route(
        "<int:pk>/variants/<int:variant_pk>/upload/", external.upload_page, "change_variant", "variant_upload"
    ),
    _build_route(
        "<int:pk>/originals/<int:revision_pk>/", external.download_original, "change_variant", "revision_original"
    ),
    _build_route("<int:pk>/variants/<int:variant_pk>/", editor.edit_variant, "change_variant", "variant_change"),
    _build_route("<int:pk>/variants/<int:variant_pk>/clone/", actions.clone_variant, "add_variant", "variant_clone"),
    _build_route(
        "<int:pk>/variants/<int:variant_pk>/<slug:action>/",
        actions.run_variant_action,
        "change_variant",
        "variant_action",
    ),
    _build_route("<int:pk>/templates/", editor.choose_starter, "add_variant", "starters"),
    _build_route("<int:pk>/templates/<slug:name>/", editor.show_starter_sample, "view_campaign", "starter"),
    _build_route("<int:pk>/duplicate/", actions.copy_campaign, "add_campaign", "campaign_duplicate"),
    _build_route("<int:pk>/share/<int:variant_pk>/", campaigns.share_preview, "change_variant", "variant_share"),
]
