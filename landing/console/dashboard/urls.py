from django.contrib import admin
from django.urls import path

from landing.console.dashboard import views
from landing.core.views import require_staff

PERMISSION = "campaigns.view_campaign"

urlpatterns = [
    path("", admin.site.admin_view(views.show_overview), name="overview"),
    path("dashboard/export.csv", require_staff(views.export_overview, PERMISSION), name="overview-export"),
    path("dashboard/weekly-mail/", require_staff(views.set_weekly_mail, PERMISSION), name="weekly-mail"),
    path("dashboard/<int:pk>/", require_staff(views.show_results, PERMISSION), name="dashboard"),
    path("dashboard/<int:pk>/export.csv", require_staff(views.export_results, PERMISSION), name="dashboard-export"),
]
