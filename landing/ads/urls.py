from django.urls import path

from landing.ads import views
from landing.core.views import require_staff

urlpatterns = [
    path("admin/sales/ad-platforms/", require_staff(views.manage_platforms, "sales.view_sale"), name="ad-platforms"),
    path(
        "admin/sales/ad-platforms/<int:pk>/google.csv",
        require_staff(views.download_conversions, "sales.view_sale"),
        name="ad-platforms-download",
    ),
    path("conversions/<int:pk>/google.csv", views.serve_conversions, name="google-conversions"),
]
