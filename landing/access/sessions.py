from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session


def delete_user_sessions(user: User) -> None:
    """The session table has no user column, but it holds only the team's sessions."""
    keys = [session.pk for session in Session.objects.all() if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=keys).delete()


def end_sessions_on_status_change(instance: User, **signal: Any) -> None:
    """Receiver of `pre_save`. Django only ignores an inactive user's sessions, so reactivation would revive them."""
    if User.objects.filter(pk=instance.pk, is_active=not instance.is_active).exists():
        delete_user_sessions(instance)
