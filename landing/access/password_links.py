"""Invitations and password resets. Both are a link, made by Django's token generator, that sets a password once."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import EmailMessage
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from landing.core import mail


def build_password_url(user: User) -> str:
    arguments = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    return settings.SITE_URL + reverse("set-password", args=arguments)


def send_password_link(user: User) -> None:
    """Raises OSError if the mail server fails."""
    is_invitation = not user.has_usable_password()
    context = {"user": user, "url": build_password_url(user), "is_invitation": is_invitation}
    subject = "You are invited to leadgen" if is_invitation else "Set a new password for leadgen"
    body = render_to_string("access/password_link.txt", context)
    mail.open_mail_backend().send_messages([EmailMessage(subject, body, mail.get_sender(), [user.email])])
