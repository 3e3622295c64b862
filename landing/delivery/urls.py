from django.urls import path

from landing.core.views import require_staff
from landing.delivery.views import destinations, mail_editor

_CHANGE = "delivery.change_destination"

urlpatterns = [
    path(
        "destinations/", require_staff(destinations.list_destinations, "delivery.view_destination"), name="destinations"
    ),
    path("destinations/add/<slug:kind>/", require_staff(destinations.add_destination, _CHANGE), name="destination-add"),
    path("destinations/<int:pk>/", require_staff(destinations.edit_destination, _CHANGE), name="destination-edit"),
    path("destinations/<int:pk>/action/", require_staff(destinations.run_action, _CHANGE), name="destination-action"),
    path(
        "destinations/<int:pk>/campaigns/<int:campaign_id>/",
        require_staff(destinations.attach_destination, _CHANGE),
        name="destination-attach",
    ),
    path(
        "mail/<int:campaign_id>/<slug:kind>/",
        require_staff(mail_editor.edit_mail, "campaigns.change_campaign"),
        name="mail-editor",
    ),
]
