from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

admin.autodiscover()

urlpatterns = [
    path("", include("landing.operations.urls")),
    path("", include("landing.api.urls")),
    path("admin", RedirectView.as_view(url="/admin/")),
    path("admin/", include("landing.console.dashboard.urls")),
    path("admin/brand/", include("landing.console.campaigns.brand_urls")),
    path("admin/", include("landing.access.urls")),
    path("admin/", include("landing.jobs.urls")),
    path("admin/", include("landing.sales.urls")),
    path("", include("landing.ads.urls")),
    path("admin/", include("landing.alerts.urls")),
    path("admin/delivery/", include("landing.delivery.urls")),
    path("admin/", include("landing.queues.urls")),
    path("admin/", include("landing.traffic.urls")),
    path("", include("landing.serving.preview")),
    path("admin/", admin.site.urls),
    path("", include("landing.pages.urls")),
    path("", include("landing.serving.urls")),
]

handler400 = "landing.serving.errors.show_bad_request"
handler404 = "landing.serving.errors.show_not_found"
handler500 = "landing.serving.errors.show_server_error"
