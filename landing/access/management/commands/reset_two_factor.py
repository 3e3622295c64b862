from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import CommandError, CommandParser

from landing.access import sessions, two_factor
from landing.core.commands import Command as Base


class Command(Base):
    help = "Switch off a user's two-factor sign-in, when their phone and recovery codes are lost."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, username: str, **options: Any) -> None:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise CommandError(f"There is no user {username!r}.")
        two_factor.reset_user(user)
        sessions.delete_user_sessions(user)
        self.stdout.write(f"{username} can sign in with their password alone, and set up a new authenticator app.")
