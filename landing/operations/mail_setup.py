"""The screen on which an admin enters and tests the mail server."""

import smtplib
import socket
import ssl
from email.utils import parseaddr
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.http import HttpResponse
from django.shortcuts import redirect
from unfold import widgets

from landing.core import mail
from landing.core.models import MailServer
from landing.core.views import render_admin_page


class RecipientForm(forms.Form):
    recipient = forms.EmailField(label="Send a test email to", widget=widgets.UnfoldAdminEmailInputWidget)


class MailServerForm(forms.ModelForm):  # type: ignore[type-arg]
    port = forms.IntegerField(min_value=1, max_value=65_535, initial=587, widget=widgets.UnfoldAdminIntegerFieldWidget)

    class Meta:
        model = MailServer
        fields = ["host", "port", "security", "username", "password", "sender"]
        widgets = {
            "host": widgets.UnfoldAdminTextInputWidget({"placeholder": "smtp.example.com"}),
            "security": widgets.UnfoldAdminSelectWidget,
            "username": widgets.UnfoldAdminTextInputWidget({"autocomplete": "off"}),
            "password": widgets.UnfoldAdminPasswordWidget({"autocomplete": "new-password"}),
            "sender": widgets.UnfoldAdminTextInputWidget({"placeholder": "Acme <hello@example.com>"}),
        }

    def __init__(self, data: Any, instance: MailServer | None) -> None:
        super().__init__(data, instance=instance)
        self._saved = (self.instance.host, self.instance.username, self.instance.password)
        # Shown again after a failed test, but only what was just typed.
        self.fields["password"].widget.render_value = self.is_bound
        if self.instance.password:
            self.fields["password"].help_text = "Leave it empty to keep the saved one."

    def clean_sender(self) -> str:
        sender: str = " ".join(self.cleaned_data["sender"].split())
        validate_email(parseaddr(sender)[1])
        return sender

    def clean_password(self) -> str:
        """The saved password goes only to the server and the account that it was saved for."""
        host, username, password = self._saved
        is_same_account = (self.cleaned_data.get("host"), self.cleaned_data.get("username")) == (host, username)
        return str(self.cleaned_data["password"] or (password if is_same_account else ""))


def edit_mail_server(request: Any) -> HttpResponse:
    """Settings are saved only once a test email has been accepted."""
    saved = MailServer.objects.first()
    if "remove" in request.POST:
        MailServer.objects.all().delete()
        messages.success(request, "The mail server was removed.")
        return redirect("mail")
    data = request.POST if request.method == "POST" else None
    recipient_form = RecipientForm(data, initial={"recipient": request.user.email})
    server_form = None if settings.MAILERS else MailServerForm(data, saved)
    problem = ""
    if recipient_form.is_valid() and (server_form is None or server_form.is_valid()):
        server = server_form.instance if server_form else None
        problem = _send_test_mail(server, recipient_form.cleaned_data["recipient"])
        if not problem:
            if server:
                server.pk = server.pk or 1
                server.save()
            messages.success(request, f"{'The mail server is saved. ' if server else ''}A test email is on its way.")
            return redirect("mail")
    context = {
        "title": "Email",
        "server_form": server_form,
        "recipient_form": recipient_form,
        "problem": problem,
        "is_saved": saved is not None,
        "sender": mail.get_sender(),
    }
    return render_admin_page(request, "operations/mail.html", context)


def _send_test_mail(server: MailServer | None, recipient: str) -> str:
    """Return what went wrong, in words, or "" if `server` accepted the message."""
    sender = server.sender if server and not settings.HAS_MAIL_FROM else mail.get_sender()
    message = EmailMessage("Test email from leadgen", f"{settings.SITE_URL} can send email.", sender, [recipient])
    try:
        mail.open_mail_backend(server).send_messages([message])
    except smtplib.SMTPAuthenticationError:
        return "The server refused the username or password. Gmail and Microsoft 365 need an app password."
    except smtplib.SMTPRecipientsRefused as error:
        return f"The server refused the recipient: {error.recipients.popitem()[1][1].decode(errors='replace')}"
    except smtplib.SMTPResponseException as error:
        reason = error.smtp_error.decode(errors="replace") if isinstance(error.smtp_error, bytes) else error.smtp_error
        return f"The server refused the email: {reason}"
    except socket.gaierror, UnicodeError:
        return "There is no server with that name, or the username or password has a character that SMTP cannot send."
    except ssl.SSLCertVerificationError as error:
        return f"The server’s certificate is not valid: {error.verify_message}."
    except (OSError, ValueError) as error:
        reason = str(getattr(error, "strerror", None) or error).rstrip(".")
        return f"The server could not be reached with this port and encryption: {reason}."
    return ""
