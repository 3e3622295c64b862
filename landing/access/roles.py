"""The three roles. Each is a group of ordinary permissions, so code checks permissions and never these names."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission, User
from django.db import transaction
from django.db.models import Q

from landing.jobs.models import Job

VIEWER, EDITOR, ADMIN = "Viewer", "Editor", "Admin"

# What a role may do to every model of an app, so that a new model is covered without a change here.
_EDIT = ("view", "add", "change")
_VERBS: dict[str, dict[str, tuple[str, ...]]] = {
    VIEWER: {"campaigns": ("view",)},
    EDITOR: {"campaigns": _EDIT, "delivery": _EDIT, "leads": ("view", "change"), "sales": _EDIT},
}


def _role_has_permission(role: str, permission: Permission) -> bool:
    if role == ADMIN:
        return True
    kind = permission.content_type
    # By the whole name: "change_tags" begins like the right to change a campaign, but is the right to run scripts.
    return permission.codename in [f"{verb}_{kind.model}" for verb in _VERBS[role].get(kind.app_label, ())]


@transaction.atomic
def sync_role_permissions(**signal: Any) -> None:
    """Give each role exactly its permissions. Runs after every `migrate`."""
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)  # Django does this too, but for some apps only after this function.
    permissions = list(Permission.objects.select_related("content_type"))
    for role in (VIEWER, EDITOR, ADMIN):
        group, _ = Group.objects.get_or_create(name=role)
        group.permissions.set(permission for permission in permissions if _role_has_permission(role, permission))


def get_role(user: User) -> str:
    """The highest role that a user has, or "" if they have none."""
    if user.is_superuser:
        return ADMIN
    names = {group.name for group in user.groups.all()}
    return next((role for role in (ADMIN, EDITOR, VIEWER) if role in names), "")


def assign_role(user: User, role: str) -> None:
    """Give a user this role and nothing else."""
    if role == VIEWER and get_role(user) != VIEWER:
        Job.objects.filter(owner=user).update(owner=None)  # Their exports hold what they may no longer see.
    user.is_staff, user.is_superuser = True, user.is_superuser and role == ADMIN
    user.save(update_fields=["is_staff", "is_superuser"])
    user.user_permissions.clear()
    user.groups.set([Group.objects.get(name=role)])


@transaction.atomic
def is_last_admin(user: User) -> bool:
    """Inside a transaction the answer holds until its end, so two admins cannot remove each other at once."""
    Group.objects.select_for_update().get(name=ADMIN)
    admins = User.objects.filter(Q(is_superuser=True) | Q(groups__name=ADMIN), is_active=True, is_staff=True)
    return set(admins.values_list("pk", flat=True)) == {user.pk}
