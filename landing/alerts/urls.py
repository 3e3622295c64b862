from django.urls import path

from landing.alerts import views
from landing.core.views import require_staff

urlpatterns = [path("delivery/alerts/", require_staff(views.manage_alerts, "delivery.view_destination"), name="alerts")]
