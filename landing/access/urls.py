from django.contrib import admin
from django.urls import path

from landing.access.views import account, sign_in, team
from landing.core.views import require_staff

urlpatterns = [
    path("password_reset/", sign_in.request_password_reset, name="admin_password_reset"),
    path("password_reset/<uidb64>/<token>/", sign_in.SetPasswordView.as_view(), name="set-password"),
    path("account/verify/", admin.site.admin_view(account.verify_code), name="verify-code"),
    path("account/two-factor/", admin.site.admin_view(account.manage_two_factor), name="two-factor"),
    path("auth/user/<int:pk>/link/", require_staff(team.show_password_link, "auth.change_user"), name="password-link"),
    path(
        "auth/user/<int:pk>/reset-two-factor/",
        require_staff(team.reset_two_factor, "auth.change_user"),
        name="reset-two-factor",
    ),
    path(
        "auth/require-two-factor/",
        require_staff(team.set_two_factor_requirement, "auth.change_user"),
        name="require-two-factor",
    ),
    path("activity/", require_staff(team.list_activity, "auditlog.view_logentry"), name="activity"),
]
