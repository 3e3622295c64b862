"""The script tag's URLs. Those under /api/ are in routes.py, reached through middleware.py."""

from django.urls import path

from landing.api.embed import views
from landing.api.tracking import views as tracking_views
from landing.pages.embed_snippet import SCRIPT_PATH, TRACKING_SCRIPT_PATH

urlpatterns = [
    path(SCRIPT_PATH.lstrip("/"), views.serve_script),
    path("embed/<slug:slug>/", views.serve_form),
    path(TRACKING_SCRIPT_PATH.lstrip("/"), views.serve_script, {"template": "api/track.js"}),
    path("embed/<slug:slug>/track", tracking_views.track_event),
    path("embed/<slug:slug>/decide", views.assign_variant),
    path("embed/<slug:slug>/thanks/", views.restore_thank_you_page),
    path("embed/<slug:slug>/thanks/<str:link>/", views.show_thank_you_page),
]
