from django.urls import path

from landing.core.views import require_staff
from landing.operations import mail_setup, views

urlpatterns = [
    path("healthz", views.check_health),
    path("metrics", views.show_metrics),
    path("admin/status/", require_staff(views.show_status, "auth.view_user"), name="status"),
    path("admin/domains/", require_staff(views.show_domains, "campaigns.change_campaign"), name="domains"),
    path("admin/mail/", require_staff(mail_setup.edit_mail_server, "core.change_mailserver"), name="mail"),
    path(".tls-permission/<str:token>", views.check_tls_permission),
]
