"""Signed-in members of the team."""

from django.contrib.auth.models import User
from django.test import Client

from landing.access import roles


def signed_in(role, username=None):
    """A client, with its user as `.user`."""
    client = Client()
    client.user = User.objects.create_user(username or role.lower())
    roles.assign_role(client.user, role)
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    return client
