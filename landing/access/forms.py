"""A user has one role. Django's groups, permissions and staff flags stay out of sight."""

import re
from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminRadioSelectWidget, UnfoldAdminTextInputWidget

from landing.access import roles

_CHOICES = [(role, role) for role in (roles.VIEWER, roles.EDITOR, roles.ADMIN)]
_HELP = (
    "A viewer sees campaigns and their results, but no personal data.<br>"
    "An editor also runs campaigns, and works with leads, deliveries and sales.<br>"
    "An admin also manages users, API keys and tags, and erases people."
)


def _build_role_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=_CHOICES, initial=roles.VIEWER, help_text=_HELP, widget=UnfoldAdminRadioSelectWidget
    )


class NewUserForm(UserCreationForm):  # type: ignore[type-arg]
    """With no password, the user gets an invitation. With no username, their email address is one."""

    role = _build_role_field()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in ("password1", "password2"):
            self.fields[name].widget = UnfoldAdminPasswordWidget({"autocomplete": "new-password"})
        for name in ("username", "password1", "password2"):
            self.fields[name].required = False
        self.fields["username"].help_text = "Leave it empty to use their email address."
        self.fields["username"].widget.attrs.pop("autofocus", None)
        self.fields["password1"].help_text = "Leave it empty to invite them: they get a link, and choose their own."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        self.cleaned_data["username"] = self.cleaned_data["username"] or self.data.get("email", "").strip().lower()
        if not self.cleaned_data["username"]:
            raise forms.ValidationError("Enter an email address or a username.")
        return super().clean_username()

    def clean(self) -> dict[str, Any]:
        self.instance.username = self.cleaned_data.get("username", "")
        super().clean()
        if bool(self.cleaned_data.get("password1")) != bool(self.cleaned_data.get("password2")) and not self.errors:
            self.add_error("password2", "Enter the password twice, or leave both fields empty.")
        return self.cleaned_data

    def set_password_and_save(self, user: User, password_field_name: str = "password1", commit: bool = True) -> User:
        user.set_password(self.cleaned_data[password_field_name] or None)
        if commit:
            user.save()
        return user


class UserForm(forms.ModelForm):  # type: ignore[type-arg]
    role = _build_role_field()

    class Meta:
        model = User
        fields = ["username", "first_name", "last_name", "email", "is_active"]
        labels = {"is_active": "Can sign in"}
        help_texts = {"is_active": "Switch this off when someone leaves. It also ends their sessions."}

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["role"] = roles.get_role(self.instance)

    def clean(self) -> dict[str, Any]:
        super().clean()
        chosen = self.cleaned_data
        stays = chosen.get("role", roles.ADMIN) == roles.ADMIN and chosen.get("is_active", True)
        if not stays and roles.is_last_admin(self.instance):
            raise forms.ValidationError("This is the only admin. Please make someone else an admin first.")
        return chosen


class ForgottenPasswordForm(forms.Form):
    account = forms.CharField(label="Username or email address", max_length=254, widget=UnfoldAdminTextInputWidget)


class ChoosePasswordForm(SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, user: User | None, *args: Any, **options: Any) -> None:
        super().__init__(user, *args, **options)
        self.had_password = user is not None and user.has_usable_password()
        for field in self.fields.values():
            field.widget, field.help_text = UnfoldAdminPasswordWidget({"autocomplete": "new-password"}), ""
        self.fields["new_password1"].help_text = "At least 12 characters, and not a common password."


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=40, widget=UnfoldAdminTextInputWidget({"autocomplete": "one-time-code", "autofocus": True})
    )

    def clean_code(self) -> str:
        return re.sub(r"[\s-]", "", self.cleaned_data["code"]).lower()


class ConfirmPasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password", strip=False, widget=UnfoldAdminPasswordWidget({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
