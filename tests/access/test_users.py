from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import Group, Permission, User
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from landing.access import roles, tasks
from landing.access.forms import UserForm
from tests.support.staff import signed_in

USERS = "/admin/auth/user/"
PASSWORD = "plum gravel ninety"

pytestmark = pytest.mark.django_db


def sign_in(name, password=PASSWORD, address="192.0.2.1"):
    return Client().post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


def add(client, password=PASSWORD, **more):
    return client.post(f"{USERS}add/", {"username": "eve", "password1": password, "password2": password} | more)


def test_an_admin_adds_a_person_with_one_role_and_changes_it():
    admin = signed_in("Admin")
    assert add(admin, role="Editor", is_superuser="on").url == USERS
    eve = User.objects.get(username="eve")
    assert (roles.get_role(eve), sign_in("eve")) == ("Editor", 302)
    admin.post(f"{USERS}{eve.pk}/change/", {"username": "eve", "role": "Viewer", "is_active": "on"})
    assert [group.name for group in eve.groups.all()] == ["Viewer"]
    admin.post(f"{USERS}{eve.pk}/change/", {"username": "eve", "role": "Viewer"})
    assert sign_in("eve") == 200


@pytest.mark.parametrize("password", ["short pass", "password1234", "8301749265018"])
def test_weak_passwords_are_refused(password):
    assert "password2" in add(signed_in("Admin"), password, role="Viewer").context["adminform"].form.errors


def test_the_first_admin_loses_every_right_when_made_a_viewer():
    first = User.objects.create_superuser("first")
    signed_in("Admin").post(f"{USERS}{first.pk}/change/", {"username": "first", "role": "Viewer", "is_active": "on"})
    assert not User.objects.get(pk=first.pk).has_perm("leads.view_lead")


@pytest.mark.parametrize(("role", "new_role", "status"), [("Editor", "Admin", 403), ("Admin", "Viewer", 302)])
def test_nobody_changes_their_own_role_or_removes_themselves(role, new_role, status):
    client = signed_in(role)
    own = f"{USERS}{client.user.pk}/"
    assert client.post(f"{own}change/", {"username": "me", "role": new_role}).status_code == status
    assert client.post(f"{own}delete/", {"post": "yes"}).status_code == 403
    assert roles.get_role(User.objects.get(is_active=True)) == role


@pytest.mark.parametrize("change", [{"role": "Editor", "is_active": "on"}, {"role": "Admin"}])
def test_the_last_admin_stays_even_if_two_remove_each_other_at_once(change):
    one, other = signed_in("Admin", "one").user, signed_in("Admin", "other").user
    assert UserForm({"username": "one"} | change, instance=one).is_valid()
    roles.assign_role(other, "Viewer")
    assert "only admin" in str(UserForm({"username": "one"} | change, instance=one).errors)


def test_migrate_puts_the_roles_back_in_step():
    editor = Group.objects.get(name="Editor")
    editor.permissions.set(Permission.objects.filter(codename__in=["change_tags", "delete_lead"]))
    call_command("migrate", verbosity=0)
    granted = {permission.codename for permission in editor.permissions.all()}
    assert {"change_campaign", "add_variant", "change_lead"} <= granted
    assert not granted & {"change_tags", "delete_lead", "delete_campaign", "view_user"}


def test_guessing_locks_out_the_guesser_for_a_while_and_nobody_else():
    User.objects.create_superuser("admin", password=PASSWORD)
    guesses = [sign_in("admin", "wrong", f"2001:db8::{number + 1}") for number in range(12)]
    assert guesses == [200] * 9 + [429] * 3
    assert sign_in("admin", address="2001:db8::ff") == 429
    assert sign_in("admin") == 302
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=5, seconds=1))
    assert sign_in("admin", address="2001:db8::ff") == 302


def test_signing_in_between_guesses_buys_no_more_of_them():
    User.objects.create_user("viewer", password=PASSWORD, is_staff=True)
    for _ in range(9):
        assert (sign_in("admin", "wrong"), sign_in("viewer")) == (200, 302)
    assert sign_in("admin", "wrong") == 429


def test_failed_attempts_are_forgotten_once_they_no_longer_count():
    sign_in("old")
    sign_in("new")
    AccessAttempt.objects.filter(username="old").update(attempt_time=F("attempt_time") - timedelta(minutes=6))
    tasks.delete_expired_sessions()
    assert [attempt.username for attempt in AccessAttempt.objects.all()] == ["new"]
